"""Uses human proportions to find a file's unit of length, and which columns hold its joints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.errors import UnreadableRecordingError, UnusableWalkError
from gaitway.skeleton.conversion import JointMap
from gaitway.skeleton.joints import OPPOSITES, Joint
from gaitway.skeleton.picture_points import refuse_picture_points

UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001}
SIZES_M = (0.85, 2.6)
"""A human's size, from the ankles to the middle of the head. Inches fit none of the units."""
FARTHEST = 1e8
"""Beyond this, in any unit, a coordinate is garbage."""

_SAMPLE_FRAMES = 16
# The least and the most that a bone measures, as a share of the size; well outside what any of the
# trackers gives. The last number is the bone's weight in the size.
_LEFT_HALF = [
    (Joint.SPINE_BASE, Joint.SPINE_SHOULDER, 0.15, 0.48, 0.5),
    (Joint.SPINE_SHOULDER, Joint.HEAD, 0.06, 0.26, 0.5),
    (Joint.HIP_LEFT, Joint.KNEE_LEFT, 0.16, 0.44, 0.5),
    (Joint.KNEE_LEFT, Joint.ANKLE_LEFT, 0.15, 0.38, 0.5),
    (Joint.SPINE_BASE, Joint.SPINE_MID, 0.015, 0.3, 0),
    (Joint.SPINE_MID, Joint.SPINE_SHOULDER, 0.07, 0.38, 0),
    (Joint.SPINE_SHOULDER, Joint.SHOULDER_LEFT, 0.04, 0.25, 0),
    (Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT, 0.09, 0.27, 0),
    (Joint.ELBOW_LEFT, Joint.WRIST_LEFT, 0.06, 0.25, 0),
    (Joint.WRIST_LEFT, Joint.HAND_LEFT, 0.012, 0.13, 0),
    (Joint.SPINE_BASE, Joint.HIP_LEFT, 0.015, 0.12, 0),
    (Joint.ANKLE_LEFT, Joint.FOOT_LEFT, 0.03, 0.19, 0),
]
_TABLE = np.array([*_LEFT_HALF, *((a.opposite, b.opposite, *rest) for a, b, *rest in _LEFT_HALF)])
_STARTS, _ENDS = _TABLE[:, :2].T.astype(int)
_LEAST, _MOST, _WEIGHTS = _TABLE[:, 2:].T
_LEFT_LEG = [Joint.HIP_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT]
_LEGS = np.array([_LEFT_LEG, OPPOSITES[_LEFT_LEG]])


@dataclass(frozen=True, eq=False)
class JointColumns:
    """Where the joints stand in a row of numbers. columns: (the file's joints, 3)."""

    joint_map: JointMap
    columns: Ints

    @cached_property
    def leg_columns(self) -> Ints:
        """(2, 3, 3): the columns of each side's hip, knee and ankle."""
        return np.asarray(self.columns[self.joint_map.sources[_LEGS]])

    def joints(self, numbers: Floats) -> Floats:
        """Turns (rows, columns) into (rows, 25, 3), with NaN for a joint that the file lacks."""
        return self.joint_map.joints(numbers.take(self.columns, axis=1))


def no_body_error() -> UnusableWalkError:
    return UnusableWalkError("No frame of this recording has a body in it.", "too-short")


def find_joint_columns(numbers: Floats, guesses: Sequence[JointColumns]) -> JointColumns:
    """Returns the guess whose bones make a human. Of several, it is the one with the most joints on
    the body, and then the one whose bones vary least in length. numbers: (frames, columns)."""
    sample = _sample(numbers)
    legs = sample.T[[each.leg_columns for each in guesses]]
    if not np.nan_to_num(legs[:, :, :, 1:]).any():
        raise no_body_error()
    likely = list(compress(guesses, _are_legs(legs))) or guesses[:1]
    points = np.array([_points(sample, each) for each in likely])
    lengths, spreads = _bone_lengths(points)
    sizes = _sizes(lengths)
    shares = lengths / sizes[:, None]
    is_human = ~((shares < _LEAST) | (shares > _MOST)).any(axis=1) & ~_is_flat(points, sizes)
    misfits = np.nansum(spreads, axis=1) / sizes
    ranks = {
        each: (-_count_on_body(sample, each, size), len(each.columns), misfit)
        for each, size, misfit, is_one in zip(likely, sizes, misfits, is_human, strict=True)
        if is_one and _unit_of(size)
    }
    if ranks:
        return min(ranks, key=ranks.__getitem__)
    # The steadiest bones show which columns hold the joints, whatever their scale.
    nearest = likely[int(np.argmin(np.nan_to_num(misfits + ~is_human, nan=np.inf)))]
    refuse_picture_points(nearest.joint_map.model, nearest.joints(sample))
    raise UnreadableRecordingError(
        "The joints are not named, and in the orders of the trackers that Gaitway knows their bones"
        " make no human in metres, centimetres or millimetres. Name them in a header row, as in"
        " SpineBase_X, SpineBase_Y, SpineBase_Z."
    )


def _are_legs(points: Floats) -> Bools:
    """Rules out most guesses at little cost: thighs and shanks are of much the same length.

    points: (guesses, 2, 3, 3, frames), each side's hip, knee and ankle.
    """
    points = np.where(points.any(axis=3, keepdims=True), points, np.nan)
    lengths, _ = _median_and_spread(np.linalg.norm(np.diff(points, axis=2), axis=3))
    return np.asarray(lengths.max(axis=(1, 2)) < 3 * lengths.min(axis=(1, 2)))


def _count_on_body(sample: Floats, joints: JointColumns, size: float) -> int:
    """Counts the file's joints that lie near the hip. A ZED's 34 begin as an Azure Kinect's 32 do,
    so this is what tells its heels from six other columns."""
    own = sample[:, joints.columns]
    hip = own[:, [joints.joint_map.sources[Joint.HIP_LEFT]]]
    is_near = (np.linalg.norm(own - hip, axis=2) < size) & own.any(axis=2)
    return int(np.count_nonzero(is_near.any(axis=0) & (own != own[0]).any(axis=(0, 2))))


def unit_of_length(numbers: Floats, joints: JointColumns) -> str:
    """Returns a key of `UNITS_M`, or metres if no frame has a body."""
    points = _points(_sample(numbers), joints)[None]
    refuse_picture_points(joints.joint_map.model, points[0].transpose(2, 0, 1))
    [size] = sizes = _sizes(_bone_lengths(points)[0])
    if _is_flat(points, sizes)[0]:
        raise UnusableWalkError(
            "This body is flat: one axis is constant, as in 2-D keypoints, or in another unit than"
            " the others.",
            "not-a-person",
        )
    if unit := "metres" if np.isnan(size) else _unit_of(size):
        return unit
    raise UnusableWalkError(
        f"This body measures {size:.3g} from the ankles to the head, which is no human's size in"
        " metres, centimetres or millimetres.",
        "not-a-person",
    )


def bone_difference(joints_m: Floats, first: Ints, second: Ints) -> float:
    """Measures how far bone lengths differ between two sets of frames, in multiples of their
    spread within each. joints_m: (frames, 25, 3)."""
    samples = np.array([frames[_spaced(len(frames), 64)] for frames in (first, second)])
    lengths, spreads = _bone_lengths(joints_m[samples].transpose(0, 2, 3, 1))
    noise_m = max(np.fmax(spreads, 0).sum() / 2, 0.01)
    return float(np.fmax(np.abs(lengths[0] - lengths[1]), 0).sum() / noise_m)


def _is_flat(points: Floats, sizes: Floats) -> Bools:
    """Catches what bone lengths do not: states taken for an axis, or 2,513 mm read as 2.513."""
    by_frame = np.fmax.reduce(abs(points[:, 1:] - points[:, :1]), axis=1)
    depths = np.fmax.reduce(by_frame, axis=2).min(axis=1)
    return np.asarray(depths < 0.01 * sizes)


def _unit_of(size: float) -> str | None:
    return next((name for name, m in UNITS_M.items() if SIZES_M[0] < size * m < SIZES_M[1]), None)


def _spaced(count: int, wanted: int) -> Ints:
    # The odd offsets keep a second body, on every other row, from filling the whole sample.
    places = np.arange(wanted)
    return np.asarray(np.minimum(places * count // wanted + places % 2, count - 1))


def _sample(numbers: Floats) -> Floats:
    """Returns some rows that have a body, with NaN for garbage."""
    reach = abs(numbers)
    filled = np.count_nonzero((reach > 1e-30) & (reach < FARTHEST), axis=1)
    frames = np.flatnonzero(filled >= 0.75 * filled.max())
    sample = numbers[frames[_spaced(len(frames), _SAMPLE_FRAMES)]]
    return np.where(abs(sample) < FARTHEST, sample, np.nan)


def _points(sample: Floats, joints: JointColumns) -> Floats:
    """Returns (25, 3, frames), with NaN for a lost joint."""
    points = joints.joints(sample)
    is_lost = np.asarray(~points.any(axis=2))
    is_lost[:, Joint.SPINE_BASE] = False  # It may be the origin.
    points[is_lost] = np.nan
    return points.transpose(1, 2, 0)


def _bone_lengths(points: Floats) -> tuple[Floats, Floats]:
    """Returns each bone's median length and its spread. points: (guesses, 25, 3, frames)."""
    return _median_and_spread(np.linalg.norm(points[:, _STARTS] - points[:, _ENDS], axis=2))


def _median_and_spread(lengths: Floats) -> tuple[Floats, Floats]:
    """Returns the median and the interquartile range along the last axis, without NaN."""
    lengths = np.sort(lengths)  # NaN is last.
    ranks = (lengths >= 0).sum(axis=-1, keepdims=True) * [1, 2, 3] // 4
    low, median, high = np.moveaxis(np.take_along_axis(lengths, ranks, axis=-1), -1, 0)
    return median, high - low


def _sizes(lengths: Floats) -> Floats:
    sizes = lengths[:, _WEIGHTS > 0] @ _WEIGHTS[_WEIGHTS > 0]
    return np.where(sizes > 1e-30, sizes, np.nan)
