"""Parses regular lines in bulk: as one JSON array, in half the time that NumPy takes, if it can."""

import io
import re
from contextlib import suppress
from functools import cache, partial

import msgspec
import numpy as np
from numpy.typing import NDArray

from gaitway import limits
from gaitway.arrays import Bools, Bytes, Floats, Ints, unboxed
from gaitway.recordings.tables.dialect import Dialect, is_missing

Texts = NDArray[np.bytes_]
Columns = tuple[Floats, dict[int, Texts]]
"""The numeric ones side by side, and the others by their places."""

_NEWLINE, _SPACE, _COMMA, _MINUS, _NINE = b"\n ,-9"
_END_OF_ROW, _GAP = -7e200, -7e201
_MOST_COPIES = 32
"""Bytes that may be copied for each one that is wanted."""


def parse_in_bulk(text: bytes, dialect: Dialect) -> Columns | None:
    """None if a line has another width, or something odd where a number belongs."""
    text += b"" if text.endswith(b"\n") else b"\n"
    if b'"' in text:
        text = text.translate(None, b'"')
    if dialect.has_decimal_commas:
        text = text.replace(b",", b".")
    if re.search(rb"\d|nan|NaN", text):
        for parse in (parse_as_json, parse_with_numpy):
            with suppress(ValueError):
                return parse(text, dialect)
    return None


def parse_as_json(text: bytes, dialect: Dialect) -> Columns:
    """It refuses blank lines, and the likes of ".5"."""
    if dialect.separator != "," and b"," in text:
        raise ValueError("A comma would split a cell.")
    if dialect.separator == " " and text.endswith(b" \n"):
        text = text.replace(b" \n", b"\n")
    return _with_texts(text, dialect) if dialect.text_widths else (_all_numbers(text, dialect), {})


def parse_with_numpy(text: bytes, dialect: Dialect) -> Columns:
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
    return numbers, {column: records[str(column)].copy() for column in kinds}


def _all_numbers(text: bytes, dialect: Dialect) -> Floats:
    cells = text if dialect.separator == "," else text.replace(dialect.separator.encode(), b",")
    marked = b"[%b0]" % cells.replace(b"\n", b",%r," % _END_OF_ROW)
    values, has_gaps = _decode(marked, dialect)
    rows = values[:-1].astype(float).reshape(-1, dialect.width + 1)
    if (rows[:, -1] != _END_OF_ROW).any() or np.count_nonzero(rows == _END_OF_ROW) != len(rows):
        raise ValueError("The rows differ in width.")
    return _with_nans(rows[:, :-1]) if has_gaps else rows[:, :-1]


def _with_texts(text: bytes, dialect: Dialect) -> Columns:
    characters, before, after = _cells(text, dialect)
    texts = {
        column: _texts(characters, before[:, column] + 1, after[:, column], widest)
        for column, widest in dialect.text_widths.items()
    }
    firsts, lasts = dialect.numeric_runs
    runs = before.take(firsts, axis=1).ravel(), after.take(lasts, axis=1).ravel()
    values, has_gaps = _decode(_as_array(characters, *runs), dialect)
    numbers = values.reshape(len(before), len(dialect.numeric_columns))
    return _with_nans(numbers) if has_gaps else numbers, texts


def _cells(text: bytes, dialect: Dialect) -> tuple[Bytes, Ints, Ints]:
    """The text with a comma around every cell; and, (rows, columns), where those two stand."""
    # There is room to look as far past the last cell as past any other.
    characters = np.empty(2 * len(text) + limits.TEXT_LENGTH, np.uint8)
    lines = characters[: (len(text) + 4) // 4 * 4]
    lines[0], lines[-3:] = _NEWLINE, 0
    lines[1 : len(text) + 1] = np.frombuffer(text, np.uint8)
    is_end = lines == _NEWLINE
    rows = np.count_nonzero(is_end) - 1
    is_end |= lines == ord(dialect.separator)
    ends = _places(is_end)
    row_ends = ends[:: dialect.width]
    if len(ends) != rows * dialect.width + 1 or (lines[row_ends] != _NEWLINE).any():
        raise ValueError("The rows differ in width.")
    lines[row_ends if dialect.separator == "," else ends] = _COMMA
    return characters, ends[:-1].reshape(rows, -1), ends[1:].reshape(rows, -1)


def _places(flags: Bools) -> Ints:
    """Of those that are set. Unless a cell is short, they can be looked for four at a time."""
    fours = flags.view("<u4")
    places: Ints = (fours != 0).nonzero()[0]
    if len(places) < np.count_nonzero(flags):
        return flags.nonzero()[0]
    bits_before = np.bitwise_count(fours.take(places) - 1)
    places *= 4
    places += bits_before // 8
    return places


def _texts(characters: Bytes, starts: Ints, stops: Ints, widest: int) -> Texts:
    lengths = stops - starts
    if (width := int(lengths.max(initial=1))) > widest:
        raise ValueError("A cell is too long.")
    texts: Texts = _windows(characters, width)[starts]
    texts.view(np.uint8)[:] &= _masks(width).take(lengths, axis=0).ravel()
    return texts


def _as_array(characters: Bytes, starts: Ints, stops: Ints) -> memoryview:
    """These stretches, each of which starts with a comma, end to end and in brackets."""
    lengths = stops - starts
    places, width = lengths.cumsum(), int(lengths.max())
    if width * len(starts) > _MOST_COPIES * places[-1]:
        raise ValueError("One stretch is far longer than the others.")
    # Each is copied with some bytes too many, which the next overwrites.
    document = np.empty(places[-1] + width, np.uint8)
    _windows(document, width)[places - lengths] = _windows(characters, width)[starts]
    document[0], document[places[-1]] = b"[]"
    return document[: places[-1] + 1].data


def _windows(characters: Bytes, width: int) -> Texts:
    """So many bytes from each place on."""
    return np.ndarray(len(characters) - width + 1, f"S{width}", characters, strides=(1,))


@cache
def _masks(width: int) -> Bytes:
    """Row n keeps a cell's first n bytes."""
    return np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)


def _decode(document: bytes | memoryview, dialect: Dialect) -> tuple[Floats, bool]:
    """The numbers of a JSON array, and whether `_GAP` stands in for some."""
    try:
        values, has_gaps = msgspec.json.decode(document, type=list[float]), False
    except msgspec.DecodeError:
        values, has_gaps = msgspec.json.decode(_filled(document, dialect), type=list[float]), True
    return unboxed(values)[:, 0], has_gaps


def _filled(document: bytes | memoryview, dialect: Dialect) -> bytes:
    """With `_GAP` in each cell that is empty, or says that its value is missing."""
    cells = b"".join([b",", memoryview(document)[1:-1], b","])
    characters = np.frombuffer(cells, np.uint8)
    is_no_number = characters - np.uint8(_MINUS) > _NINE - _MINUS
    is_no_number &= characters != _SPACE
    starts = (((characters[:-1] == _COMMA) & is_no_number[1:]).nonzero()[0] + 1).tolist()
    stops = list(map(partial(cells.index, _COMMA), starts))
    for gap in set(map(cells.__getitem__, map(slice, starts, stops))):
        # Spaces only pad: such a row is short of a value, and nothing says of which.
        is_padding = dialect.separator == " " and not gap.strip()
        if is_padding or not (is_missing(gap.decode()) or gap.strip().lower() == b"nan"):
            raise ValueError("A cell is neither a plain number nor missing.")
    kept = [cells[start:stop] for start, stop in zip([1, *stops], [*starts, -1], strict=True)]
    kept[0] = b"[" + kept[0]
    kept[-1] += b"]"
    return (b"%r" % _GAP).join(kept)


def _with_nans(numbers: Floats) -> Floats:
    is_gap = numbers == _GAP
    if is_gap.all(axis=1).any():
        raise ValueError("A row without numbers may be no frame.")
    numbers = np.require(numbers, requirements="W")
    numbers[is_gap] = np.nan
    return numbers
