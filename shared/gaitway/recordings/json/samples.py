"""From the bodies in a JSON recording, whichever tool wrote it, to rows of numbers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import iconcat
from typing import Any

import numpy as np

from gaitway import limits
from gaitway.arrays import Floats, as_floats, unboxed
from gaitway.errors import UnreadableRecordingError, UnusableWalkError
from gaitway.recordings.skeletons.rigs import sdk_rig
from gaitway.recordings.skeletons.rows import Rows, check_frames, in_sdk_order

Point = tuple[float | None, float | None, float | None]

_LOST = (None, None, None)
_SAMPLES_AT_ONCE = 256
"""As Python's objects, numbers take six times the room."""

Sample = tuple[Sequence[Point | None], Sequence[Any] | None, float | None, str | int | None]
"""One body at one instant: its joints, their states, the time and the body's id."""


def rows_of(
    layout: str, samples: Iterable[Sample], stamp_name: str, *, trust_ids: bool = False
) -> Rows:
    """trust_ids: if every sample has an id, each id is one person."""
    alike = _all_alike(samples)
    numbers, states = [], []
    stamps: list[float | None] = []
    ids: list[str | int | None] = []
    has_states = False
    while batch := list(islice(alike, _SAMPLES_AT_ONCE)):
        check_frames(len(stamps) + len(batch))
        skeletons, own_states, own_stamps, own_ids = zip(*batch, strict=True)
        unknown = [np.nan] * len(skeletons[0])
        numbers.append(_coordinates(_joined(skeletons)))
        states.append(_as_rows([each or unknown for each in own_states]))
        has_states |= any(own_states)
        stamps += own_stamps
        ids += own_ids
    if not stamps:
        raise UnusableWalkError("No frame of this recording has a body in it.", "too-short")
    labels = {body: label(body) for body in set(ids)}
    return Rows(
        layout,
        np.concatenate(numbers).reshape(len(stamps), -1),
        in_sdk_order(len(unknown)),
        states=np.concatenate(states) if has_states else None,
        stamps=as_floats(stamps),
        stamp_name=stamp_name,
        ids=np.array([*map(labels.get, ids)]) if any(labels.values()) else None,
        ids_are_people=trust_ids and None not in labels,
    )


def label(body: str | int | None) -> str:
    return "" if body is None else str(body)[: limits.TEXT_LENGTH]


def _all_alike(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Each has the joints of one tracker, and a state for each or for none."""
    usual = None
    for each in samples:
        joints, states = len(each[0]), each[1]
        if joints != usual:
            sdk_rig(joints)
            if usual:
                fewer, more = sorted((usual, joints))
                raise UnreadableRecordingError(f"Frames here have {fewer} or {more} joints.")
            usual = joints
        if states is not None and len(states) != joints:
            raise UnreadableRecordingError(f"A body has {joints} joints but {len(states)} states.")
        yield each


def _coordinates(points: list[Point | None]) -> Floats:
    try:
        return unboxed(points, 3).astype(float)
    except ValueError:
        return np.array([point or _LOST for point in points], float)


def _joined(parts: Iterable[Sequence[Any]]) -> list[Any]:
    """Twice as quick as `itertools.chain`."""
    return reduce(iconcat, parts, [])


def _as_rows(rows: Sequence[Sequence[float | None]]) -> Floats:
    """States are mostly small whole numbers, which `bytes` packs fastest."""
    values = _joined(rows)
    try:
        return np.frombuffer(bytes(values), np.uint8).astype(float).reshape(len(rows), -1)
    except (TypeError, ValueError):
        return as_floats(values).reshape(len(rows), -1)
