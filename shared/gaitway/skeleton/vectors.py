"""Vectors that change along a track, (frames, 3), and windows of time to look at them through."""

from math import sqrt

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.compiled import compiled


def length(vectors: Floats) -> Floats:
    """Along the last axis, of any shape."""
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))


@compiled("f8[:, :], f8[:, :]")
def dot(first: Floats, second: Floats) -> Floats:
    products = np.empty(len(first))
    for frame in range(len(first)):
        products[frame] = 0
        for axis in range(3):
            products[frame] += first[frame, axis] * second[frame, axis]
    return products


@compiled("f8[:, :], f8[:, :]")
def cross(first: Floats, second: Floats) -> Floats:
    products = np.empty(first.shape)
    for frame in range(len(first)):
        for axis in range(3):
            a, b = (axis + 1) % 3, (axis + 2) % 3
            products[frame, axis] = (
                first[frame, a] * second[frame, b] - first[frame, b] * second[frame, a]
            )
    return products


@compiled("f8[:, :]")
def unit(vectors: Floats) -> Floats:
    units, squares = np.empty(vectors.shape), dot(vectors, vectors)
    for frame in range(len(vectors)):
        for axis in range(3):
            units[frame, axis] = vectors[frame, axis] / max(sqrt(squares[frame]), 1e-9)
    return units


@compiled("f8[:, :], f8[:, :]")
def level(vectors: Floats, up: Floats) -> Floats:
    """What is left of each without its share along a unit vector."""
    levelled, rises = np.empty(vectors.shape), dot(vectors, up)
    for frame in range(len(vectors)):
        for axis in range(3):
            levelled[frame, axis] = vectors[frame, axis] - rises[frame] * up[frame, axis]
    return levelled


@compiled("f8[:], f8")
def windows(times_s: Floats, reach_s: float) -> Ints:
    """(frames, 2): the first and the last frame within `reach_s` of each, which is the same stretch
    at any frame rate."""
    ends = np.empty((len(times_s), 2), np.int64)
    first = last = 0
    for frame in range(len(times_s)):
        while first < frame and times_s[first] < times_s[frame] - reach_s:
            first += 1
        while last + 1 < len(times_s) and times_s[last + 1] <= times_s[frame] + reach_s:
            last += 1
        ends[frame, 0], ends[frame, 1] = first, last
    return ends


@compiled("f8[:, :], i8[:, :]")
def mean_over(values: Floats, windows: Ints) -> Floats:
    """Of any number of columns."""
    means, sums = np.empty(values.shape), np.empty(len(values) + 1)
    sums[0] = 0
    for column in range(values.shape[1]):
        for frame in range(len(values)):
            sums[frame + 1] = sums[frame] + values[frame, column]
        for frame in range(len(values)):
            start, stop = windows[frame, 0], windows[frame, 1] + 1
            means[frame, column] = (sums[stop] - sums[start]) / (stop - start)
    return means


def change_over(values: Floats, windows: Ints) -> Floats:
    """Of any shape."""
    return np.asarray(values.take(windows[:, 1], axis=0) - values.take(windows[:, 0], axis=0))
