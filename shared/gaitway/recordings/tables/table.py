"""Delimited text as columns of numbers and of text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from gaitway import limits
from gaitway.arrays import Floats
from gaitway.errors import TooLargeError, UnreadableRecordingError
from gaitway.recordings.tables.blocks import Block, parse_cell_by_cell
from gaitway.recordings.tables.bulk import Texts, parse_in_bulk
from gaitway.recordings.tables.dialect import WIDE, Dialect, check_line, sniff, split

_BLOCK_BYTES = 2**19
"""A block fits the processor's cache, and other threads get a turn between blocks."""
_SMALL_BLOCK_BYTES = 2**15
"""A block with an irregular line is cut into these, so that few lines go cell by cell."""
_MOST_JOINTS = 32


@dataclass(frozen=True, eq=False)
class Table:
    """numbers: (rows, columns), without the padding; NaN for a missing value and for text.
    oddities: for a column, where it first has a cell with digits that is no number.
    """

    dialect: Dialect
    numbers: Floats
    texts: dict[int, Texts]
    oddities: dict[int, str]
    rows_skipped: int

    @property
    def width(self) -> int:
        return int(self.numbers.shape[1])

    def column(self, index: int) -> Floats | Texts:
        return self.texts.get(index, self.numbers[:, index])

    def check_numbers(self, columns: Iterable[int]) -> None:
        """A cell that looks like a number and is none could be read in more than one way."""
        if odd := {*self.oddities, *self.texts}.intersection(columns):
            column = min(odd)
            where = self.oddities.get(column) or f"The table has {example(self.texts[column])}"
            raise UnreadableRecordingError(
                f"{where} in column {column + 1}, where a number belongs. Write a plain number,"
                " such as -1234.5, or leave the cell empty."
            )


def example(texts: Texts) -> str:
    return repr(texts[len(texts) // 2].decode(errors="replace")[:40])


def read_table(data: bytes) -> Table:
    dialect = sniff(data)
    lines = count_lines(data) + 1 - len(dialect.preamble)
    _check_size(lines, dialect)
    end = _end_of_whole_rows(data, dialect)
    growing = _Growing(dialect, lines)
    for block in _blocks(data, dialect, _before_blank_lines(data, end)):
        growing.add(block)
    return growing.table(is_cut_off=end < len(data))


class _Growing:
    """Takes each block in as it comes, so that the table's values are held only once."""

    def __init__(self, dialect: Dialect, most_rows: int) -> None:
        self.dialect = dialect
        self.numbers = np.empty((most_rows, dialect.width - dialect.padding))
        self.texts: dict[int, list[Texts]] = {
            column: [] for column in dialect.text_widths if column < self.numbers.shape[1]
        }
        self.oddities: dict[int, str] = {}
        self.ragged_lines: list[int] = []
        self.rows = self.rows_skipped = 0

    def add(self, block: Block) -> None:
        numbers = self.numbers[self.rows : self.rows + len(block.numbers)]
        if self.texts:
            numbers.T[list(self.texts)] = np.nan
            numbers.T[self.dialect.numeric_columns] = block.numbers.T
        else:
            numbers[:] = block.numbers
        for column, parts in self.texts.items():
            parts.append(block.texts[column])
        for column, (line, cell) in block.oddities.items():
            self.oddities.setdefault(column, f"Line {line} has {cell[:40]!r}")
        self.ragged_lines += block.ragged_lines
        self.rows += len(block.numbers)
        self.rows_skipped += block.rows_skipped

    def table(self, is_cut_off: bool) -> Table:
        if len(self.ragged_lines) > max(1, self.rows / 4):
            raise UnreadableRecordingError(
                f"Rows here have {self.dialect.width} values, but line {self.ragged_lines[0]} and"
                f" {len(self.ragged_lines) - 1:,} more do not. Give every row the same columns."
            )
        if not self.rows:
            raise UnreadableRecordingError("This table has no whole row of numbers.")
        texts = {column: np.concatenate(parts) for column, parts in self.texts.items()}
        skipped = self.rows_skipped + is_cut_off
        return Table(self.dialect, self.numbers[: self.rows], texts, self.oddities, skipped)


def count_lines(data: bytes, end: int | None = None) -> int:
    """The line ends before `end`; several times quicker than `bytes.count`."""
    characters = np.frombuffer(data, np.uint8)[:end]
    starts = range(0, len(characters), _BLOCK_BYTES)
    return sum(int(np.count_nonzero(characters[n : n + _BLOCK_BYTES] == 10)) for n in starts)


def _check_size(lines: int, dialect: Dialect) -> None:
    frames = (lines - 1) // (1 if dialect.width >= WIDE else _MOST_JOINTS)
    row_bytes = 8 * dialect.width + sum(dialect.text_widths.values())
    if frames > limits.FRAMES or lines * row_bytes > limits.UNPACKED_BYTES:
        raise TooLargeError(
            f"This table has {lines:,} lines of {dialect.width} columns. The limits are"
            f" {limits.FRAMES:,} frames and {limits.UNPACKED_BYTES:,} bytes of values: split it."
        )


def _end_of_whole_rows(data: bytes, dialect: Dialect) -> int:
    """Before the last line if it was cut off: short of cells, or of its last number's fraction."""
    last = data.rfind(b"\n") + 1
    check_line(len(data) - last)
    if not data[last:].strip():
        return len(data)
    if last <= dialect.start:
        return len(data)
    cells = split(data[last:], dialect.separator)
    if not dialect.fits(cells):
        return last
    had_fraction = re.search(rb"[.,]\d+\r?\n$", data[max(last - 32, 0) : last])
    return last if had_fraction and re.fullmatch(r"\s*-?\d*[.,]?", cells[-1]) else len(data)


def _before_blank_lines(data: bytes, end: int) -> int:
    """The end of the last line that has something in it. Blank ones would slow its block down."""
    tail = data[max(end - 64, 0) : end]
    return data.find(b"\n", end - len(tail) + len(tail.rstrip(b"\r\n")), end) + 1 or end


def _blocks(data: bytes, dialect: Dialect, end: int) -> Iterator[Block]:
    line, counted = 1, 0
    for span in _spans(data, dialect.start, end, _BLOCK_BYTES):
        if columns := parse_in_bulk(data[slice(*span)], dialect):
            yield Block(*columns)
            continue
        for start, stop in _spans(data, *span, _SMALL_BLOCK_BYTES):
            line, counted = line + data.count(b"\n", counted, start), start
            text = data[start:stop]
            columns = parse_in_bulk(text, dialect)
            yield Block(*columns) if columns else parse_cell_by_cell(text, dialect, line)


def _spans(data: bytes, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Of whole lines."""
    while start < end:
        stop = data.find(b"\n", start + size, end) + 1 or end
        check_line(stop - start - size)
        yield start, stop
        start = stop
