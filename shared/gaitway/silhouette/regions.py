"""Names the rows of a silhouette in which the body's parts lie, and locates their mass."""

import numpy as np

from gaitway.arrays import Floats

# A stride is at most three quarters of a body's height wide.
COLUMNS = slice(8, 56)

HEAD = slice(0, 6)
HEAD_AND_NECK = slice(0, 9)
HEAD_AND_CHEST = slice(0, 22)
TORSO = slice(4, 34)
ARMS = slice(20, 40)
SHOULDERS = slice(8, 18)
KNEES = slice(41, 46)
SHINS = slice(50, 56)
SOLES = slice(60, 64)
LOWER_LEGS = slice(46, 64)


def centres(frames: Floats) -> Floats:
    """Returns each frame's centre of mass, in columns right of the middle."""
    return _column_moment(frames, 1)


def spreads(frames: Floats) -> Floats:
    """Returns the standard deviation of each frame's mass about its centre, in columns."""
    return np.sqrt(np.maximum(_column_moment(frames, 2) - _column_moment(frames, 1) ** 2, 0))


def _column_moment(frames: Floats, order: int) -> Floats:
    mass = np.ones(frames.shape[1], np.float32) @ frames
    columns = np.arange(mass.shape[1], dtype=np.float32) - (mass.shape[1] - 1) / 2
    return np.asarray(mass @ columns**order / np.maximum(mass.sum(axis=1), 1e-6))
