"""Arrays that grow and shrink in place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from gaitway.arrays import Ints
from gaitway.recognition.search.kernels import TILE_ROWS

SHORTLIST_FROM_ROWS = 2_048
"""Up to here the plain formula is as quick as a kernel."""


def with_room(array: np.ndarray, length: int) -> np.ndarray:
    """The array, or a copy four times as long. Pages that are never written take no memory."""
    if length <= len(array):
        return array
    grown = np.zeros((max(length, 4 * len(array)), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


class Numbering:
    """Subjects, numbered from 0. Newcomers get the next numbers, and the last takes a leaver's."""

    def __init__(self) -> None:
        self.subjects: list[str] = []
        self.numbers: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.subjects)

    def add(self, subjects: Sequence[str]) -> list[int]:
        """Each one's number, new or not."""
        for subject in subjects:
            if subject not in self.numbers:
                self.numbers[subject] = len(self.subjects)
                self.subjects.append(subject)
        return [self.numbers[subject] for subject in subjects]

    def remove(self, subject: str) -> tuple[int, int]:
        """Its number, and the one that the last subject had."""
        number, moved = self.numbers.pop(subject), self.subjects.pop()
        if moved != subject:
            self.subjects[number], self.numbers[moved] = moved, number
        return number, len(self.subjects)


class Tiles:
    """A matrix stored in tiles of rows, column by column, which is the order a kernel reads."""

    def __init__(self, columns: int, dtype: DTypeLike) -> None:
        self._tiles = np.zeros((0, columns, TILE_ROWS), dtype)

    def __setitem__(self, rows: Ints, values: np.ndarray) -> None:
        self._tiles = with_room(self._tiles, int(rows.max()) // TILE_ROWS + 1)
        self._tiles[rows // TILE_ROWS, :, rows % TILE_ROWS] = values

    def covering(self, rows: int) -> np.ndarray:
        """(tiles, columns, rows of a tile), for the first so many rows."""
        return self._tiles[: -(-rows // TILE_ROWS)]
