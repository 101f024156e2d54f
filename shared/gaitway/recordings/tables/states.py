"""Reads tracking states, whether a table writes them as numbers, confidences or words."""

import re
from collections.abc import Container

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.skeleton.joints import TrackingState

_HIGHEST = 3
"""Azure's highest confidence level. A column that is mostly higher holds something else."""


def as_states(columns: list[np.ndarray]) -> Floats:
    """Converts columns of states, or of confidences from 0 to 1, to states."""
    values = np.column_stack([_words_as_states(column) for column in columns])
    return values if (values > 1).any() else np.ceil(values) + (values > 0.5)


def _words_as_states(values: np.ndarray) -> Floats:
    if values.dtype.kind != "S":
        return values
    words, places = np.unique(values, return_inverse=True)
    return np.array([state_named(word.lower()) for word in words], float)[places]


def state_named(word: bytes) -> TrackingState:
    """Searches within the word, since programs print names such as "TrackingState_NotTracked"."""
    if re.search(rb"(not.?|un)tracked|none|false|^\s*$", word):
        return TrackingState.NOT_TRACKED
    return TrackingState.INFERRED if re.search(rb"inferred|low", word) else TrackingState.TRACKED


def unnamed_states(numbers: Floats, xs: Ints, spare: Container[int]) -> Floats | None:
    """Finds the states beside the joints' positions: whole numbers, with a 2 for most joints.

    xs: the column of each joint's x. spare: the columns that may hold the first joint's state.
    """
    stride = xs[1] - xs[0]
    for offset in (*range(3, stride), *range(3 - stride, 0)):
        if xs[0] + offset in spare and xs[-1] + offset < numbers.shape[1]:
            values = numbers[:, xs + offset]
            is_small = (values > _HIGHEST).mean() <= 0.5
            if is_small and (values == 2).any(axis=0).mean() > 0.5 and not (values % 1 > 0).any():
                return values
    return None
