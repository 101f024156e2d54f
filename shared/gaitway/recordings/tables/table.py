"""Reads delimited text into columns of numbers and columns of text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaitway import limits
from gaitway.arrays import Floats
from gaitway.errors import TooLargeError, UnreadableRecordingError
from gaitway.recordings.tables.cells import Problems, parse_irregular, parse_regular
from gaitway.recordings.tables.dialect import WIDE, Dialect, check_line, sniff, split
from gaitway.skeleton.trackers import ORDERS

Texts = NDArray[np.bytes_]

_BLOCK_BYTES = 2**18
"""A table is parsed in blocks, so that memory stays small and other threads get a turn."""


@dataclass(frozen=True, eq=False)
class Table:
    """numbers: (rows, columns), with NaN for a missing value and in the columns of text."""

    dialect: Dialect
    numbers: Floats
    texts: dict[int, Texts]
    problems: Problems

    @property
    def width(self) -> int:
        return int(self.numbers.shape[1])

    def column(self, index: int) -> Floats | Texts:
        return self.texts.get(index, self.numbers[:, index])

    def check_numbers(self, columns: Iterable[int]) -> None:
        """Refuses text in these columns, and cells such as "1.234,5" that have two readings."""
        bad_cells = self.problems.bad_cells
        if bad := {*bad_cells, *self.texts}.intersection(columns):
            column = min(bad)
            where = bad_cells.get(column) or f"The table has {example(self.texts[column])}"
            raise UnreadableRecordingError(
                f"{where} in column {column + 1}, where a number belongs. Write a plain number,"
                " such as -1234.5, or leave the cell empty."
            )


def example(texts: Texts) -> str:
    return repr(texts[len(texts) // 2].decode(errors="replace")[:40])


def read_table(data: bytes) -> Table:
    dialect = sniff(data)
    lines = data.count(b"\n") + 1 - len(dialect.preamble)
    _check_size(lines, dialect)
    end = _end_of_whole_rows(data, dialect)
    width, rows = dialect.width - dialect.padding, 0
    numbers, problems = np.full((lines, width), np.nan), Problems(rows_skipped=int(end < len(data)))
    texts = {n: np.empty(lines, dialect.record[n]) for n in dialect.text_widths if n < width}
    for records in _parse_blocks(data, end, dialect, problems):
        for n in range(width):
            texts.get(n, numbers[:, n])[rows : rows + len(records)] = records[str(n)]
        rows += len(records)
    if len(ragged := problems.ragged_lines) > max(1, rows / 4):
        raise UnreadableRecordingError(
            f"Rows here have {dialect.width} values, but line {ragged[0]} and"
            f" {len(ragged) - 1:,} more do not. Give every row the same columns."
        )
    if not rows:
        raise UnreadableRecordingError("This table has no whole row of numbers.")
    for cells in texts.values():
        cells[cells == b"nan"] = b""  # Among text too, this marks an empty cell.
    return Table(dialect, numbers[:rows], {n: cells[:rows] for n, cells in texts.items()}, problems)


def _check_size(lines: int, dialect: Dialect) -> None:
    frames = (lines - 1) // (1 if dialect.width >= WIDE else max(ORDERS))
    row_bytes = 8 * dialect.width + sum(dialect.text_widths.values())
    if frames > limits.FRAMES or lines * row_bytes > limits.UNPACKED_BYTES:
        raise TooLargeError(
            f"This table has {lines:,} lines of {dialect.width} columns. The limits are"
            f" {limits.FRAMES:,} frames and {limits.UNPACKED_BYTES:,} bytes of values: split it."
        )


def _end_of_whole_rows(data: bytes, dialect: Dialect) -> int:
    """Leaves out a last line that was cut off: one that lacks cells, or a number's fraction."""
    last = data.rfind(b"\n") + 1
    check_line(len(data) - last)
    if last <= dialect.start or not data[last:].strip():
        return len(data)
    cells = split(data[last:], dialect.separator)
    if not dialect.fits(cells):
        return last
    had_fraction = re.search(rb"[.,]\d+\r?\n$", data[max(last - 32, 0) : last])
    return last if had_fraction and re.fullmatch(r"\s*-?\d*[.,]?", cells[-1]) else len(data)


def _parse_blocks(data: bytes, end: int, dialect: Dialect, found: Problems) -> Iterator[np.ndarray]:
    start, line, counted = dialect.start, 1, 0
    while start < end:
        stop = data.find(b"\n", start + _BLOCK_BYTES, end) + 1 or end
        check_line(stop - start - _BLOCK_BYTES)
        try:
            yield parse_regular(data[start:stop], dialect)
        except ValueError:
            line, counted = line + data.count(b"\n", counted, start), start
            yield parse_irregular(data[start:stop], dialect, line, found)
        start = stop
