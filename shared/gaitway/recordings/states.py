"""Tracking states, however a table writes them."""

import re

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.skeleton.joints import TrackingState


def as_states(columns: list[np.ndarray]) -> Floats:
    """Columns of states, or of confidences from 0 to 1, as states."""
    values = np.column_stack([_words_as_states(column) for column in columns])
    return values if (values > 1).any() else np.ceil(values) + (values > 0.5)


def _words_as_states(values: np.ndarray) -> Floats:
    if values.dtype.kind != "S":
        return values
    words, places = np.unique(values, return_inverse=True)
    return np.array([_state_named(word.lower()) for word in words.tolist()], float)[places]


def _state_named(word: bytes) -> TrackingState:
    """Programs print an SDK's names whole, as in "TrackingState_NotTracked"."""
    if re.search(rb"(not.?|un)tracked|none|false|^\s*$", word):
        return TrackingState.NOT_TRACKED
    return TrackingState.INFERRED if re.search(rb"inferred|low", word) else TrackingState.TRACKED


def unnamed_states(numbers: Floats, xs: Ints) -> Floats | None:
    """The column beside each joint's position that holds whole numbers, and 2 for most joints."""
    stride = xs[1] - xs[0]
    for offset in (*range(3, stride), *range(3 - stride, 0)):
        if xs[0] + offset >= 0 and xs[-1] + offset < numbers.shape[1]:
            values = numbers[:, xs[0] + offset :: stride][:, : len(xs)]
            if (values == 2).any(axis=0).mean() > 0.5 and not (values % 1 > 0).any():
                return values
    return None
