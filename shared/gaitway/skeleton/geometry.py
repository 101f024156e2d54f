"""The lengths and angles of a body, frame by frame. Joints are (frames, 25, 3)."""

from math import acos, degrees, sqrt

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.compiled import compiled


@compiled("f8[:, :, :], i8, i8, i8")
def _squared_m2(joints_m: Floats, frame: int, start: int, end: int) -> float:
    total_m2 = 0.0
    for axis in range(3):
        total_m2 += (joints_m[frame, end, axis] - joints_m[frame, start, axis]) ** 2
    return total_m2


@compiled("f8[:, :, :], i8[:, :]")
def bone_lengths_m(joints_m: Floats, bones: Ints) -> Floats:
    """(frames, bones), for (bones, 2) pairs of joints."""
    lengths_m = np.empty((len(joints_m), len(bones)))
    for frame in range(len(joints_m)):
        for n in range(len(bones)):
            lengths_m[frame, n] = sqrt(_squared_m2(joints_m, frame, bones[n, 0], bones[n, 1]))
    return lengths_m


@compiled("f8[:, :, :], i8[:, :]")
def angles_deg(joints_m: Floats, corners: Ints) -> Floats:
    """(frames, corners): the angle at the middle joint of each three, by the law of cosines."""
    angles = np.empty((len(joints_m), len(corners)))
    for frame in range(len(joints_m)):
        for n in range(len(corners)):
            one = _squared_m2(joints_m, frame, corners[n, 0], corners[n, 1])
            other = _squared_m2(joints_m, frame, corners[n, 1], corners[n, 2])
            opposite = _squared_m2(joints_m, frame, corners[n, 0], corners[n, 2])
            cosine = (one + other - opposite) / max(2 * sqrt(one * other), 1e-18)
            angles[frame, n] = degrees(acos(max(-1.0, min(cosine, 1.0))))
    return angles


def quantiles(values: Floats, *shares: float) -> Floats:
    """Along the first axis, by the nearest rank: on a short track, far quicker than NumPy's."""
    return np.sort(values, axis=0).take([round(share * (len(values) - 1)) for share in shares], 0)
