"""Small vector operations over a track. Joints are (frames, 25, 3); a vector's axis is the last."""

from functools import cache

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.skeleton.joints import Bone, Joint

_ONES = np.ones(3, np.float32)


def dot(first: Floats, second: Floats) -> Floats:
    """Several times quicker than a sum over so short an axis."""
    return np.asarray((first * second) @ _ONES)


def cross(first: Floats, second: Floats) -> Floats:
    """For (frames, 3); several times quicker than NumPy's on a short track."""
    ahead, behind = [1, 2, 0], [2, 0, 1]
    return first[:, ahead] * second[:, behind] - first[:, behind] * second[:, ahead]


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]


def bone_vectors_m(joints_m: Floats, bones: tuple[Bone, ...]) -> Floats:
    starts, ends = _ends(bones)
    return np.asarray(joints_m.take(ends, axis=-2) - joints_m.take(starts, axis=-2))


def bone_lengths_m(joints_m: Floats, bones: tuple[Bone, ...]) -> Floats:
    """(frames, bones)."""
    return length(bone_vectors_m(joints_m, bones))


def angles_deg(joints_m: Floats, corners: tuple[tuple[Joint, Joint, Joint], ...]) -> Floats:
    """(frames, corners): the angle at the middle joint of each three."""
    points_m = joints_m.take(_ends(corners), axis=1)
    sides = unit(points_m[:, ::2] - points_m[:, 1:2])
    return np.asarray(np.degrees(np.arccos(dot(sides[:, 0], sides[:, 1]).clip(-1, 1))))


def quantiles(values: Floats, *shares: float) -> Floats:
    """Along the first axis, by the nearest rank: on a short track, far quicker than NumPy's."""
    return np.sort(values, axis=0)[[round(share * (len(values) - 1)) for share in shares]]


class Windows:
    """For each frame, the frames within `reach_s` of it: the same stretch at any frame rate."""

    def __init__(self, times_s: Floats, reach_s: float) -> None:
        self.starts = times_s.searchsorted(times_s - reach_s)
        self.stops = times_s.searchsorted(times_s + reach_s, side="right")

    def mean(self, values: Floats) -> Floats:
        sums = np.zeros((len(values) + 1, *values.shape[1:]))
        values.cumsum(axis=0, out=sums[1:])
        return np.asarray(((sums[self.stops] - sums[self.starts]).T / (self.stops - self.starts)).T)

    def change(self, values: Floats) -> Floats:
        return values[self.stops - 1] - values[self.starts]


@cache
def _ends(groups: tuple[tuple[Joint, ...], ...]) -> Ints:
    return np.array(groups).T
