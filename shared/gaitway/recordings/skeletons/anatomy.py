"""What the body itself says about a file: its unit of length, and where its joints are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.errors import UnreadableRecordingError, UnusableWalkError
from gaitway.recordings.skeletons.rigs import Rig
from gaitway.skeleton.joints import Joint

UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001}
SIZES_M = (0.85, 2.6)
"""From the ankles to the middle of the head. An adult in inches lies below it, as centimetres."""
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
_IN_SIZE = np.flatnonzero(_WEIGHTS)
_QUARTERS = np.array([1, 2, 3])


@dataclass(frozen=True, eq=False)
class Placement:
    """One way to find joints in rows of numbers. columns: (the file's joints, 3)."""

    rig: Rig
    columns: Ints

    @cached_property
    def by_joint(self) -> Ints:
        """(25, 3), in the order of `Joint`. One that the file lacks gets some other's columns."""
        return self.columns[self.rig.sources]


def find_humans(numbers: Floats, placements: Sequence[Placement]) -> Placement:
    """Of several guesses, the one with the most joints whose bones make a human; among equals, the
    one whose bones keep their lengths best. numbers: (frames, columns)."""
    points = _sampled_points(numbers, placements)
    lengths, spreads = _bone_lengths(points)
    sizes = _sizes(lengths)
    if np.isnan(sizes).all() and not np.nan_to_num(points[:, Joint.HEAD, 1:]).any():
        raise UnusableWalkError("No frame of this recording has a body in it.", "too-short")
    shares = lengths / sizes[:, None]
    is_human = ~((shares < _LEAST) | (shares > _MOST)).any(axis=1) & ~_is_flat(points, sizes)
    misfits = np.nansum(spreads, axis=1) / sizes
    candidates: list[int] = np.flatnonzero(is_human).tolist()
    humans = [index for index in candidates if _unit_of(sizes[index])]
    if not humans:
        raise UnreadableRecordingError(
            "The joints are not named, and in the order of the Kinect's SDKs their bones make no"
            " human in metres, centimetres or millimetres. Name them in a header row, as in"
            " SpineBase_X, SpineBase_Y, SpineBase_Z."
        )
    return placements[min(humans, key=lambda i: (-len(placements[i].columns), misfits[i]))]


def unit_of_length(numbers: Floats, placement: Placement) -> str:
    """A key of `UNITS_M`; metres where no frame has a body to tell by."""
    points = _sampled_points(numbers, [placement])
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


def build_difference(joints_m: Floats, first: Ints, second: Ints) -> float:
    """How far the bones in two sets of frames differ, in multiples of how far they vary within
    each. joints_m: (frames, 25, 3)."""
    samples = np.array([frames[_spaced(len(frames), 64)] for frames in (first, second)])
    points = np.ascontiguousarray(joints_m.take(samples, axis=0).transpose(0, 2, 3, 1))
    lengths, spreads = _bone_lengths(points)
    noise_m = max(np.fmax(spreads, 0).sum() / 2, 0.01)
    return float(np.fmax(np.abs(lengths[0] - lengths[1]), 0).sum() / noise_m)


def _is_flat(points: Floats, sizes: Floats) -> Bools:
    """A column of states taken for an axis, or 2,513 mm read as 2.513, keeps a human shape."""
    by_frame = np.fmax.reduce(abs(points[:, 1:] - points[:, :1]), axis=1)
    depths = np.fmax.reduce(by_frame, axis=2).min(axis=1)
    return np.asarray(depths < 0.01 * sizes)


def _unit_of(size: float) -> str | None:
    return next((name for name, m in UNITS_M.items() if SIZES_M[0] < size * m < SIZES_M[1]), None)


@lru_cache(maxsize=256)
def _spaced(count: int, wanted: int) -> Ints:
    # The odd offsets keep a second body, on every other row, from filling the whole sample.
    places = np.arange(wanted)
    return np.asarray(np.minimum(places * count // wanted + places % 2, count - 1))


def _sampled_points(numbers: Floats, placements: Sequence[Placement]) -> Floats:
    """(placements, 25, 3, frames) from frames that have a body; NaN for a lost joint."""
    sample = numbers.take(_spaced(len(numbers), _SAMPLE_FRAMES), axis=0)
    columns = np.array([each.by_joint for each in placements])
    is_filled = _is_filled(sample)
    if is_filled.all() and all(each.rig.is_whole for each in placements):
        return sample.T.take(columns, axis=0)
    if is_filled.sum(axis=1).min() < 0.6 * numbers.shape[1]:
        filled = _is_filled(numbers).sum(axis=1)
        frames = np.flatnonzero(filled >= 0.75 * filled.max())
        sample = numbers[frames[_spaced(len(frames), _SAMPLE_FRAMES)]]
    points = np.where(abs(sample) < FARTHEST, sample, np.nan).T.take(columns, axis=0)
    is_zero = points == 0
    is_lost = is_zero[:, :, 0] & is_zero[:, :, 1] & is_zero[:, :, 2]
    is_lost[np.array([each.rig.sources for each in placements]) < 0] = True
    is_lost[:, Joint.SPINE_BASE] = False  # it may be the origin
    return np.where(is_lost[:, :, None], np.nan, points)


def _is_filled(numbers: Floats) -> Bools:
    reach = abs(numbers)
    return (reach > 1e-30) & (reach < FARTHEST)


def _bone_lengths(points: Floats) -> tuple[Floats, Floats]:
    """Each bone's median and interquartile range over the frames that have it."""
    squares = np.square(points.take(_STARTS, axis=1) - points.take(_ENDS, axis=1))
    lengths = np.sqrt(squares[:, :, 0] + squares[:, :, 1] + squares[:, :, 2])
    lengths.sort()
    rows = lengths.reshape(-1, lengths.shape[2])
    ranks = (rows >= 0).sum(axis=1, keepdims=True) * _QUARTERS // 4
    low, median, high = rows[np.arange(len(rows)), ranks.T].reshape(3, len(points), -1)
    return median, high - low


def _sizes(lengths: Floats) -> Floats:
    sizes = lengths.take(_IN_SIZE, axis=1) @ _WEIGHTS[_IN_SIZE]
    return np.where(sizes > 1e-30, sizes, np.nan)
