"""Min-max fusion (Nambiar et al., equations 8 and 9): every cue runs from 0 to 1 before the sum."""

import numpy as np

from gaitway.arrays import Floats

NEGLIGIBLE_RANGE = 1e-6


def ranges_of(distances: Floats) -> Floats:
    """Returns (2, columns): the least and the greatest of each column."""
    return np.array([distances.min(axis=0), distances.max(axis=0)])


def scales_of(ranges: Floats) -> Floats:
    """Returns what normalising multiplies by. A column that is the same for everybody gets 0."""
    spans = ranges[1] - ranges[0]
    return np.asarray((spans > NEGLIGIBLE_RANGE) / np.maximum(spans, NEGLIGIBLE_RANGE))


def min_max(distances: Floats, ranges: Floats) -> Floats:
    return np.asarray(((distances - ranges[0]) * scales_of(ranges)).clip(0, 1))
