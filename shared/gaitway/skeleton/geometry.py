"""Measures lengths and angles of a body, frame by frame. Joints are (frames, 25, 3)."""

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.skeleton.vectors import length, unit


def bone_lengths_m(joints_m: Floats, bones: Ints) -> Floats:
    """Returns (frames, bones) lengths, for (bones, 2) pairs of joints."""
    return length(joints_m[:, bones[:, 1]] - joints_m[:, bones[:, 0]])


def angles_deg(joints_m: Floats, corners: Ints) -> Floats:
    """Returns (frames, corners) angles, each at the middle one of three joints."""
    one, other = (unit(joints_m[:, corners[:, end]] - joints_m[:, corners[:, 1]]) for end in (0, 2))
    return np.asarray(np.degrees(np.arccos(np.vecdot(one, other).clip(-1, 1))))


def quantiles(values: Floats, *shares: float) -> Floats:
    """Returns nearest-rank quantiles along the first axis."""
    return np.sort(values, axis=0)[[round(share * (len(values) - 1)) for share in shares]]
