"""Uses human proportions to find a file's unit of length, and which columns hold its joints."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.errors import UnreadableRecordingError, UnusableWalkError
from gaitway.recordings.skeletons.joint_names import JointMap
from gaitway.skeleton.joints import Joint

UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001}
SIZES_M = (0.85, 2.6)
"""A human's size, from the ankles to the middle of the head. Inches fit none of the units."""
FARTHEST = 1e8
"""Beyond this, in any unit, a coordinate is garbage."""

_SAMPLE_FRAMES = 16
# The least and the most that a bone measures, as a share of the size; well outside what any of the
# three trackers gives. The last number is the bone's weight in the size.
_LEFT_HALF = [
    (Joint.SPINE_BASE, Joint.SPINE_SHOULDER, 0.15, 0.48, 0.5),
    (Joint.SPINE_SHOULDER, Joint.HEAD, 0.06, 0.26, 0.5),
    (Joint.HIP_LEFT, Joint.KNEE_LEFT, 0.16, 0.44, 0.5),
    (Joint.KNEE_LEFT, Joint.ANKLE_LEFT, 0.15, 0.38, 0.5),
    (Joint.SPINE_BASE, Joint.SPINE_MID, 0.015, 0.3, 0),
    (Joint.SPINE_MID, Joint.SPINE_SHOULDER, 0.07, 0.38, 0),
    (Joint.SPINE_SHOULDER, Joint.SHOULDER_LEFT, 0.04, 0.25, 0),
    (Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT, 0.09, 0.27, 0),
    (Joint.ELBOW_LEFT, Joint.WRIST_LEFT, 0.09, 0.25, 0),
    (Joint.WRIST_LEFT, Joint.HAND_LEFT, 0.012, 0.13, 0),
    (Joint.SPINE_BASE, Joint.HIP_LEFT, 0.015, 0.12, 0),
    (Joint.ANKLE_LEFT, Joint.FOOT_LEFT, 0.03, 0.19, 0),
]
_TABLE = np.array([*_LEFT_HALF, *((a.opposite, b.opposite, *rest) for a, b, *rest in _LEFT_HALF)])
_STARTS, _ENDS = _TABLE[:, :2].T.astype(int)
_LEAST, _MOST, _WEIGHTS = _TABLE[:, 2:].T


@dataclass(frozen=True, eq=False)
class JointColumns:
    """Where the joints stand in a row of numbers. columns: (the file's joints, 3)."""

    joint_map: JointMap
    columns: Ints

    @property
    def by_joint(self) -> Ints:
        """(25, 3), in the order of `Joint`. A joint that the file lacks gets arbitrary columns."""
        return self.columns[self.joint_map.sources]


def no_body_error() -> UnusableWalkError:
    return UnusableWalkError("No frame of this recording has a body in it.", "too-short")


def find_joint_columns(numbers: Floats, guesses: Sequence[JointColumns]) -> JointColumns:
    """Returns the guess with the most joints whose bones make a human, and among equals the one
    whose bones vary least in length. numbers: (frames, columns)."""
    points = _sampled_points(numbers, guesses)
    lengths, spreads = _bone_lengths(points)
    sizes = _sizes(lengths)
    if np.isnan(sizes).all() and not np.nan_to_num(points[:, Joint.HEAD, 1:]).any():
        raise no_body_error()
    shares = lengths / sizes[:, None]
    is_human = ~((shares < _LEAST) | (shares > _MOST)).any(axis=1) & ~_is_flat(points, sizes)
    misfits = np.nansum(spreads, axis=1) / sizes
    humans = [index for index, size in enumerate(sizes) if is_human[index] and _unit_of(size)]
    if not humans:
        raise UnreadableRecordingError(
            "The joints are not named, and in the order of the Kinect's SDKs their bones make no"
            " human in metres, centimetres or millimetres. Name them in a header row, as in"
            " SpineBase_X, SpineBase_Y, SpineBase_Z."
        )
    return guesses[min(humans, key=lambda i: (-len(guesses[i].columns), misfits[i]))]


def unit_of_length(numbers: Floats, joints: JointColumns) -> str:
    """Returns a key of `UNITS_M`, or metres if no frame has a body."""
    points = _sampled_points(numbers, [joints])
    [size] = sizes = _sizes(_bone_lengths(points)[0])
    if _is_flat(points, sizes)[0]:
        raise UnusableWalkError(
            "This body is flat: one axis is constant, or in another unit than the others.",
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


def _sampled_points(numbers: Floats, guesses: Sequence[JointColumns]) -> Floats:
    """Returns (guesses, 25, 3, frames) from frames that have a body, with NaN for a lost joint."""
    filled = ((abs(numbers) > 1e-30) & (abs(numbers) < FARTHEST)).sum(axis=1)
    frames = np.flatnonzero(filled >= 0.75 * filled.max())
    sample = numbers[frames[_spaced(len(frames), _SAMPLE_FRAMES)]]
    points = np.where(abs(sample) < FARTHEST, sample, np.nan).T[[each.by_joint for each in guesses]]
    is_lost = (points == 0).all(axis=2)
    is_lost[np.array([each.joint_map.sources for each in guesses]) < 0] = True
    is_lost[:, Joint.SPINE_BASE] = False  # It may be the origin.
    return np.where(is_lost[:, :, None], np.nan, points)


def _bone_lengths(points: Floats) -> tuple[Floats, Floats]:
    """Returns each bone's median length and interquartile range, over the frames that have it."""
    lengths = np.sort(np.linalg.norm(points[:, _STARTS] - points[:, _ENDS], axis=2))  # NaN is last.
    ranks = (lengths >= 0).sum(axis=2, keepdims=True) * [1, 2, 3] // 4
    low, median, high = np.take_along_axis(lengths, ranks, axis=2).transpose(2, 0, 1)
    return median, high - low


def _sizes(lengths: Floats) -> Floats:
    sizes = lengths[:, _WEIGHTS > 0] @ _WEIGHTS[_WEIGHTS > 0]
    return np.where(sizes > 1e-30, sizes, np.nan)
