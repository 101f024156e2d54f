"""Parses a table's lines: with `numpy.loadtxt`, or cell by cell where that fails."""

import io
import math
import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gaitway.recordings.tables.dialect import Dialect, check_line, is_missing, number_in, split


@dataclass
class Problems:
    """rows_skipped: how many lines were cut off, had another width or had no numbers.
    ragged_lines: the lines that have numbers, but not the table's width.
    bad_cells: for each column, where it first has a cell with digits that is no number.
    """

    rows_skipped: int = 0
    ragged_lines: list[int] = field(default_factory=list)
    bad_cells: dict[int, str] = field(default_factory=dict)


def parse_regular(text: bytes, dialect: Dialect) -> np.ndarray:
    """Returns a record for each row. Raises `ValueError` unless all rows are whole and plain."""
    if not re.search(rb"\d", text):
        raise ValueError("There are no numbers.")
    text = text.replace(b'"', b"")
    if dialect.has_decimal_commas:
        text = text.replace(b",", b".")
    try:
        records = _load(text, dialect)
    except ValueError:
        if dialect.separator == " ":
            raise
        records = _load(_nan_in_empty_cells(text, dialect.separator), dialect)
    if np.isnan([records[str(column)] for column in dialect.numeric_columns]).all(axis=0).any():
        raise ValueError("A row has no numbers.")
    return records


def _load(text: bytes, dialect: Dialect) -> np.ndarray:
    return np.loadtxt(
        io.BytesIO(text),
        dialect.record,
        delimiter=None if dialect.separator == " " else dialect.separator,
        comments=None,
        encoding="latin-1",  # This passes the bytes of text cells through unchanged.
        ndmin=1,
    )


def _nan_in_empty_cells(text: bytes, separator: str) -> bytes:
    """`numpy.loadtxt` refuses an empty cell."""
    characters = np.frombuffer(b"\n" + text + b"\n", np.uint8)
    is_separator = characters == ord(separator)
    is_edge = is_separator | (characters == ord("\n")) | (characters == ord("\r"))
    empty = np.flatnonzero(is_edge[:-1] & is_edge[1:] & (is_separator[:-1] | is_separator[1:]))
    return b"nan".join(text[start:stop] for start, stop in pairwise([0, *empty, len(text)]))


def parse_irregular(text: bytes, dialect: Dialect, first_line: int, found: Problems) -> np.ndarray:
    """Returns a record for each usable row, and notes in `found` what is wrong with the others."""
    records = []
    for line, row in enumerate(text.split(b"\n"), first_line):
        check_line(len(row))
        cells = split(row, dialect.separator)
        numbers = [number_in(cell) for cell in cells]
        if not dialect.fits(cells) and len(numbers) - numbers.count(None) >= 3:
            found.ragged_lines.append(line)
        if not dialect.fits(cells) or not any(
            numbers[column] is not None or re.match(r"\W*\d", cells[column])
            for column in dialect.numeric_columns
        ):
            found.rows_skipped += any(map(str.strip, cells))
            continue
        record: list[bytes | float] = [cell.encode() for cell in cells + [""] * dialect.padding]
        for column in dialect.numeric_columns:
            cell, number = cells[column].strip(), numbers[column]
            record[column] = math.nan if number is None else number
            if number is None and re.search(r"\d", cell) and not is_missing(cell):
                found.bad_cells.setdefault(column, f"Line {line} has {cell[:40]!r}")
        records.append(tuple(record[: dialect.width]))
    return np.array(records, dialect.record)
