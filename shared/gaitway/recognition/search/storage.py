"""Arrays that grow in place."""

import numpy as np
from numpy.typing import DTypeLike

from gaitway.arrays import Ints

TILE_ROWS = 4_160
"""It is no power of two, or all of a row's numbers would compete for one line of the cache."""
_LARGE_BYTES, _MAPPED_BYTES = 2**21, 2**25
"""glibc maps a block of 32 MiB by itself. It may cut a smaller one from the heap, where the whole
block takes memory, and goes on taking it once freed."""


def with_room(array: np.ndarray, length: int) -> np.ndarray:
    """Returns the array, or a longer copy. Pages that are never written take no memory."""
    if length <= len(array):
        return array
    length = max(length, 2 * len(array))
    if array.nbytes > _LARGE_BYTES and not array.dtype.hasobject:
        length = max(length, _MAPPED_BYTES // array[0].nbytes + 1)
    grown = np.zeros((length, *array.shape[1:]), array.dtype)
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
