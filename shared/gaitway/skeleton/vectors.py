"""Vectors that change along a track, (frames, 3), and sliding windows of time over them."""

import numpy as np

from gaitway.arrays import Floats, Ints


def length(vectors: Floats) -> Floats:
    """Returns the Euclidean norm along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))


def unit(vectors: Floats) -> Floats:
    """Scales each vector to length 1. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(length(vectors), 1e-9)[..., None])


def reach(vectors: Floats) -> Floats:
    """Returns each vector's largest absolute coordinate, several times faster than `max` would."""
    x, y, z = np.abs(vectors).T
    return np.asarray(np.maximum(np.maximum(x, y), z).T)


def level(vectors: Floats, up: Floats) -> Floats:
    """Projects each vector onto the plane whose unit normal is `up`."""
    return np.asarray(vectors - np.vecdot(vectors, up)[..., None] * up)


def windows(times_s: Floats, reach_s: float) -> Ints:
    """Returns (frames, 2): the first and the last frame within `reach_s` of each frame."""
    first = times_s.searchsorted(times_s - reach_s)
    last = times_s.searchsorted(times_s + reach_s, side="right") - 1
    return np.stack([first, last], axis=1)


def mean_over(values: Floats, windows: Ints) -> Floats:
    """Returns the moving average of (frames, columns) values."""
    sums = np.zeros((len(values) + 1, values.shape[1]))
    values.cumsum(axis=0, out=sums[1:])
    starts, stops = windows[:, 0], windows[:, 1] + 1
    return np.asarray((sums[stops] - sums[starts]) / (stops - starts)[:, None])


def change_over(values: Floats, windows: Ints) -> Floats:
    """Returns the value at the last frame of each window minus that at its first."""
    return np.asarray(values[windows[:, 1]] - values[windows[:, 0]])
