"""Finds a threshold for the least few of many values, without sorting them."""

import numpy as np

_MOST_IN_A_GROUP = 128
_GROUPS_FOR_EACH_WANTED = 16


def covering_the_least(values: np.ndarray, count: int) -> float:
    """Returns a value that at least `count` of them do not exceed, or else their greatest.

    It looks only at the least of each group of values, and few of the wanted share a group.
    """
    size = min(max(len(values) // (_GROUPS_FOR_EACH_WANTED * count), 1), _MOST_IN_A_GROUP)
    least = values[: len(values) // size * size].reshape(size, -1).min(axis=0)
    last = min(count, len(least)) - 1
    return float(np.partition(least, last)[last])
