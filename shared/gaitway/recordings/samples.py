"""From the bodies in a JSON recording, whichever tool wrote it, to rows of numbers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import iconcat
from typing import Any

import msgspec
import numpy as np

from gaitway import limits
from gaitway.arrays import Floats, as_floats
from gaitway.errors import UnreadableRecordingError, UnusableWalkError
from gaitway.recordings.rigs import sdk_rig
from gaitway.recordings.rows import Rows, check_frames, in_sdk_order

Point = tuple[float | None, float | None, float | None]

_LOST = (None, None, None)
_SAMPLES_AT_ONCE = 256
"""As Python's objects, numbers take six times the room."""


class Sample(msgspec.Struct):
    """One body at one instant."""

    points: Sequence[Point | None]
    states: Sequence[float | None] | None
    stamp: float | None
    id: str | int | None


def rows_of(layout: str, samples: Iterable[Sample], stamp_name: str) -> Rows:
    alike = _all_alike(samples)
    numbers, states, ids = [], [], []
    stamps: list[float | None] = []
    has_states = False
    while batch := list(islice(alike, _SAMPLES_AT_ONCE)):
        check_frames(len(stamps) + len(batch))
        points = _joined(each.points for each in batch)
        coordinates = _joined(points if all(points) else (point or _LOST for point in points))
        numbers.append(_as_rows(coordinates, len(batch)))
        unknown = [np.nan] * len(batch[0].points)
        states.append(_as_rows(_joined(each.states or unknown for each in batch), len(batch)))
        has_states |= any(each.states for each in batch)
        stamps += [each.stamp for each in batch]
        ids += [each.id for each in batch]
    if not stamps:
        raise UnusableWalkError("No frame of this recording has a body in it.", "too-short")
    labels = {body: label(body) for body in set(ids)}
    return Rows(
        layout,
        np.concatenate(numbers),
        in_sdk_order(len(unknown)),
        states=np.concatenate(states) if has_states else None,
        stamps=as_floats(stamps),
        stamp_name=stamp_name,
        ids=np.array([labels[body] for body in ids]) if any(labels.values()) else None,
    )


def label(body: str | int | None) -> str:
    return "" if body is None else str(body)[: limits.TEXT_LENGTH]


def _all_alike(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Each has the joints of one tracker, and a state for each or for none."""
    usual = None
    for each in samples:
        if (joints := len(each.points)) != usual:
            sdk_rig(joints)
            if usual:
                fewer, more = sorted((usual, joints))
                raise UnreadableRecordingError(f"Frames here have {fewer} or {more} joints.")
            usual = joints
        if each.states is not None and len(each.states) != joints:
            raise UnreadableRecordingError(
                f"A body has {joints} joints but {len(each.states)} states."
            )
        yield each


def _joined(parts: Iterable[Sequence[Any]]) -> list[Any]:
    """Twice as quick as `itertools.chain`."""
    return reduce(iconcat, parts, [])


def _as_rows(values: list[float | None], rows: int) -> Floats:
    return as_floats(values).reshape(rows, -1)
