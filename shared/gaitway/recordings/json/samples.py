"""Converts the bodies in Gaitway's frame format to rows of numbers."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from gaitway import limits
from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.skeletons.anatomy import no_body_error
from gaitway.recordings.skeletons.rows import Rows, check_frames, in_sdk_order
from gaitway.skeleton.conversion import map_order

Point = tuple[float | None, float | None, float | None]


class Sample(NamedTuple):
    """One body at one instant."""

    joints: Sequence[Point | None]
    states: Sequence[float | None] | None
    stamp: float | None
    body: str | int | None


def rows_of(layout: str, samples: Iterable[Sample]) -> Rows:
    """If every sample has an id, each id is taken as one person."""
    numbers, states, stamps = [], [], []
    ids: list[str | int | None] = []
    count = 0
    for sample in samples:
        check_frames(len(ids) + 1)
        _check_joints(sample, count := count or len(sample.joints))
        points = (point or (None, None, None) for point in sample.joints)
        numbers.append(np.fromiter(chain.from_iterable(points), float))
        states.append(np.array(sample.states or [None] * count, float))
        stamps.append(sample.stamp)
        ids.append(sample.body)
    if not ids:
        raise no_body_error()
    labels = [label(body) for body in ids]
    return Rows(
        layout,
        np.array(numbers),
        in_sdk_order(count),
        states=np.array(states),
        stamps=np.array(stamps, float),
        stamp_name="seconds",
        ids=np.array(labels) if any(labels) else None,
        ids_are_people=None not in ids,
    )


def label(body: str | int | None) -> str:
    return "" if body is None else str(body)[: limits.TEXT_LENGTH]


def _check_joints(sample: Sample, expected: int) -> None:
    map_order(count := len(sample.joints))
    if count != expected:
        raise UnreadableRecordingError(f"Frames here have {expected} or {count} joints.")
    if (states := sample.states) is not None and len(states) != count:
        raise UnreadableRecordingError(f"A body has {count} joints but {len(states)} states.")
