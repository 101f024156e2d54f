"""Parses a block of a table's lines, in the quickest of three ways that accepts it."""

import io
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

import msgspec
import numpy as np
from numpy.typing import NDArray

from gaitway.arrays import Bytes, Floats, Ints, as_floats
from gaitway.recordings.dialect import Dialect, check_line, is_missing, number_in, split

Texts = NDArray[np.bytes_]

_NEWLINE, _SPACE, _COMMA = b"\n ,"
_END_OF_ROW = -7e200


@dataclass(frozen=True, eq=False)
class Block:
    """numbers: (rows, the columns that are not text). Lines count from 0 within the block.
    ragged_lines: those with numbers, but not the table's width.
    oddities: for a column, the line and the text of its first cell with digits but no number.
    """

    lines: int
    numbers: Floats
    texts: dict[int, Texts]
    rows_skipped: int = 0
    ragged_lines: list[int] = field(default_factory=list)
    oddities: dict[int, tuple[int, str]] = field(default_factory=dict)


def parse_block(text: bytes, dialect: Dialect) -> Block:
    text += b"" if text.endswith(b"\n") else b"\n"
    plain = text.replace(b'"', b"") if b'"' in text else text
    if dialect.has_decimal_commas:
        plain = plain.replace(b",", b".")
    if re.search(rb"\d|nan|NaN", plain):
        for parse in (parse_as_json, parse_with_numpy):
            with suppress(ValueError):
                return parse(plain, dialect)
    return parse_cell_by_cell(text, dialect)


def parse_as_json(text: bytes, dialect: Dialect) -> Block:
    """Rewrites the block as one JSON array of numbers, which msgspec parses in half the time that
    NumPy takes. It refuses blank lines, empty cells, NaN and the likes of ".5"."""
    if dialect.separator != "," and b"," in text:
        raise ValueError("A comma would split a cell.")
    if dialect.separator == " ":
        text = text.replace(b" \n", b"\n")
    if dialect.text_widths:
        document, texts = _without_texts(text, dialect)
        numbers = _decode(document)[:-1].reshape(-1, len(dialect.numeric_columns))
        return Block(len(numbers), numbers, texts)
    cells = text if dialect.separator == "," else text.replace(dialect.separator.encode(), b",")
    marked = cells.replace(b"\n", b",%r," % _END_OF_ROW)
    rows = _decode(b"[%b0]" % marked)[:-1].reshape(-1, dialect.width + 1)
    if (rows[:, -1] != _END_OF_ROW).any() or np.count_nonzero(rows == _END_OF_ROW) != len(rows):
        raise ValueError("The rows differ in width.")
    return Block(len(rows), rows[:, :-1], {})


def _decode(document: bytes | bytearray) -> Floats:
    return as_floats(msgspec.json.decode(document, type=list[float]))


def _without_texts(text: bytes, dialect: Dialect) -> tuple[bytearray, dict[int, Texts]]:
    """The numbers, and a 0 after the last comma, as a JSON array; and the text columns."""
    room = b" " * max(dialect.text_widths.values())
    document = bytearray().join([b"[", text, b"0]", room])
    characters = np.frombuffer(document, np.uint8)
    is_newline = characters == _NEWLINE
    is_end = is_newline | (characters == ord(dialect.separator))
    ends = np.flatnonzero(is_end[: len(text) + 1]).reshape(-1, dialect.width)
    if np.count_nonzero(is_newline) != len(ends) or not is_newline[ends[:, -1]].all():
        raise ValueError("The rows differ in width.")
    characters[ends] = _COMMA
    texts = {}
    for column, widest in dialect.text_widths.items():
        before = ends[:, column - 1] if column else np.concatenate([[0], ends[:-1, -1]])
        texts[column] = _cut_out(characters, before + 1, ends[:, column], widest)
    return document, texts


def _cut_out(characters: Bytes, starts: Ints, ends: Ints, widest: int) -> Texts:
    """The cells' text. They, and the comma after each, become spaces."""
    lengths = ends - starts
    if (width := int(lengths.max()) + 1) > widest:
        raise ValueError("A cell is too long.")
    windows = np.ndarray(len(characters) - width, f"S{width}", characters.data, strides=(1,))
    cells = windows[starts].view(np.uint8).reshape(-1, width)
    masks = _masks(width)
    blank = masks.take(lengths + 1, axis=0)
    windows[starts] = ((cells & ~blank) | (blank & _SPACE)).view(windows.dtype).ravel()
    texts: Texts = (cells & masks.take(lengths, axis=0)).view(windows.dtype).ravel()
    return texts


@cache
def _masks(width: int) -> Bytes:
    """Row n keeps a cell's first n bytes."""
    return np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)


def parse_with_numpy(text: bytes, dialect: Dialect) -> Block:
    empty = dialect.separator.encode() * 2
    # A row that starts empty may be a blank one, which is no frame.
    if dialect.separator != " " and b"\n" + empty not in b"\n" + text:
        filled = f"{dialect.separator}nan{dialect.separator}".encode()
        text = text.replace(empty, filled).replace(empty, filled)
    kinds = {column: f"S{width}" for column, width in dialect.text_widths.items()}
    records = np.loadtxt(
        io.BytesIO(text),
        dtype=[(str(column), kinds.get(column, "f8")) for column in range(dialect.width)],
        delimiter=None if dialect.separator == " " else dialect.separator,
        comments=None,
        encoding="latin-1",  # hands the bytes of text cells through as they are
        ndmin=1,
    )
    numbers = np.array([records[str(column)] for column in dialect.numeric_columns]).T
    return Block(
        text.count(b"\n"), numbers, {column: records[str(column)].copy() for column in kinds}
    )


def parse_cell_by_cell(text: bytes, dialect: Dialect) -> Block:
    rows, numbers, ragged_lines = [], [], []
    oddities: dict[int, tuple[int, str]] = {}
    without_numbers = 0
    for line, row in enumerate(text.split(b"\n")):
        check_line(len(row))
        cells = split(row, dialect.separator)
        values = [number_in(cell) for cell in cells]
        if not dialect.fits(cells) and len(values) - values.count(None) >= 3:
            ragged_lines.append(line)
        elif not dialect.fits(cells) or not any(
            values[column] is not None or re.match(r"\W*\d", cells[column])
            for column in dialect.numeric_columns
        ):
            without_numbers += any(map(str.strip, cells))
        else:
            for column in dialect.numeric_columns:
                if values[column] is None:
                    values[column] = math.nan
                    if re.search(r"\d", cells[column]) and not is_missing(cells[column]):
                        oddities.setdefault(column, (line, cells[column].strip()))
            rows.append(cells + [""] * dialect.padding)
            numbers.append([values[column] for column in dialect.numeric_columns])
    return Block(
        text.count(b"\n"),
        np.array(numbers, float).reshape(len(rows), len(dialect.numeric_columns)),
        {
            column: np.array([cells[column].encode() for cells in rows], f"S{width}")
            for column, width in dialect.text_widths.items()
        },
        without_numbers + len(ragged_lines),
        ragged_lines,
        oddities,
    )
