"""What every skeleton reader produces: one body at one instant in each row, as the file has it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gaitway import limits
from gaitway.arrays import Floats
from gaitway.errors import TooLargeError
from gaitway.recordings.skeletons.anatomy import JointColumns
from gaitway.skeleton.conversion import map_order
from gaitway.skeleton.trackers import ORDERS, SkeletonModel

MOST_OTHER_COLUMNS = 8
"""Columns that may stand beside the joints: a time, a frame number, a body id, a floor plane."""
MOST_VALUES_OF_A_JOINT = 16


@dataclass(frozen=True, eq=False)
class Rows:
    """numbers: (rows, columns), in any unit. `joints` says which columns hold the joints.
    states: (rows, the file's joints) tracking states; Azure's confidence levels map onto them.
    stamps: (rows,) times in any unit, or frame numbers; NaN where a row has none.
    stamp_name: what the file calls them, which may name their unit.
    ids: (rows,) body ids. Unless `ids_are_people`, one id may hide several.
    model: the tracker, where the file states it; otherwise the joints tell.
    """

    layout: str
    numbers: Floats
    joints: JointColumns
    states: Floats | None = None
    stamps: Floats | None = None
    stamp_name: str = ""
    ids: np.ndarray | None = None
    ids_are_people: bool = False
    model: SkeletonModel | None = None
    floor: tuple[float, float, float, float] | None = None
    separator: str = ""
    rows_skipped: int = 0


def in_sdk_order(count: int, first: int = 0, stride: int = 3) -> JointColumns:
    xs = first + stride * np.arange(count)
    return JointColumns(map_order(count), xs[:, None] + np.arange(3))


@lru_cache(maxsize=16)
def sdk_orders(width: int) -> tuple[JointColumns, ...]:
    """Returns every way in which a row of this many values may hold a tracker's joints in order."""
    return tuple(
        in_sdk_order(count, first, stride)
        for count in ORDERS
        for stride in range(3, min(width // count, MOST_VALUES_OF_A_JOINT) + 1)
        if (spare := width - count * stride) <= MOST_OTHER_COLUMNS
        for first in range(spare + stride - 2)
    )


def check_frames(count: int) -> None:
    if count > limits.FRAMES:
        raise TooLargeError(f"This recording has more than {limits.FRAMES:,} frames: split it.")
