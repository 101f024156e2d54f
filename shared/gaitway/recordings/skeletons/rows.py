"""What every skeleton reader produces: one body at one instant in each row, as the file has it."""

from dataclasses import dataclass

import numpy as np

from gaitway import limits
from gaitway.arrays import Floats
from gaitway.errors import TooLargeError
from gaitway.recordings.skeletons.anatomy import JointColumns
from gaitway.recordings.skeletons.joint_names import sdk_joint_map
from gaitway.skeleton.joints import SkeletonModel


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
    return JointColumns(sdk_joint_map(count), xs[:, None] + np.arange(3))


def check_frames(count: int) -> None:
    if count > limits.FRAMES:
        raise TooLargeError(f"This recording has more than {limits.FRAMES:,} frames: split it.")
