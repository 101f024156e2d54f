"""Arrays that grow in place."""

import numpy as np
from numpy.typing import DTypeLike

from gaitway.arrays import Ints

TILE_ROWS = 2_112
"""It is no power of two, or all of a row's numbers would compete for one line of the cache."""


def with_room(array: np.ndarray, length: int) -> np.ndarray:
    """Returns the array, or a longer copy. Pages that are never written take no memory."""
    if length <= len(array):
        return array
    grown = np.zeros((max(length, 2 * len(array)), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


class Tiles:
    """A matrix stored in tiles of rows, column by column, which is the order a kernel reads."""

    def __init__(self, columns: int, dtype: DTypeLike) -> None:
        self._tiles = np.zeros((0, columns, TILE_ROWS), dtype)

    def __setitem__(self, rows: Ints, values: np.ndarray) -> None:
        self._tiles = with_room(self._tiles, int(rows.max()) // TILE_ROWS + 1)
        self._tiles[rows // TILE_ROWS, :, rows % TILE_ROWS] = values

    def covering(self, rows: int) -> np.ndarray:
        """Returns (tiles, columns, rows of a tile) for the first so many rows."""
        return self._tiles[: -(-rows // TILE_ROWS)]
