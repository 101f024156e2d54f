"""Parses regular lines in bulk: as one JSON array, in half the time that NumPy takes, if it can."""

import io
import re
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gaitway import limits
from gaitway.arrays import Bools, Bytes, Floats, Ints
from gaitway.recordings.dialect import Dialect, is_missing

Texts = NDArray[np.bytes_]
Columns = tuple[Floats, dict[int, Texts]]
"""The numeric ones side by side, and the others by their places."""

_NEWLINE, _COMMA = b"\n,"
_STARTS_A_NUMBER = np.isin(np.arange(256), list(b"0123456789- "))
_LONGEST_GAP = 16
_END_OF_ROW = -7e200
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
    if not dialect.text_widths:
        with suppress(msgspec.DecodeError):
            return _all_numbers(text, dialect), {}
    return _numbers_and_texts(text, dialect)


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
    marked = cells.replace(b"\n", b",%r," % _END_OF_ROW)
    rows = _decode(b"[%b0]" % marked)[:-1].astype(float).reshape(-1, dialect.width + 1)
    if (rows[:, -1] != _END_OF_ROW).any() or np.count_nonzero(rows == _END_OF_ROW) != len(rows):
        raise ValueError("The rows differ in width.")
    return rows[:, :-1]


def _numbers_and_texts(text: bytes, dialect: Dialect) -> Columns:
    """Cells of text, and those of missing values, are left out of the JSON."""
    cells = _Cells(text, dialect)
    texts = {
        column: cells.texts(np.s_[:, column], widest)
        for column, widest in dialect.text_widths.items()
    }
    try:
        return cells.numbers(dialect.is_numeric).reshape(cells.rows, -1), texts
    except msgspec.DecodeError:
        is_given = dialect.is_numeric & cells.start_like_numbers()
    if not is_given.any(axis=1).all():
        raise ValueError("A row without numbers may be no frame.")
    gaps = set(cells.texts(dialect.is_numeric & ~is_given, _LONGEST_GAP).tolist())
    if not gaps or not all(_is_gap(gap.decode(), dialect) for gap in gaps):
        raise ValueError("A cell is neither a plain number nor missing.")
    numbers = np.full(is_given.shape, np.nan)
    numbers[is_given] = cells.numbers(is_given)
    return numbers[:, dialect.is_numeric], texts


def _is_gap(cell: str, dialect: Dialect) -> bool:
    if dialect.separator == " " and not cell.strip():
        return False  # Spaces only pad. The row is short of a value, and nothing says of which.
    return is_missing(cell) or cell.strip().lower() == "nan"


class _Cells:
    """Where each cell of some lines lies. A comma follows each."""

    def __init__(self, text: bytes, dialect: Dialect) -> None:
        # Room to look as far past the last cell as past any other.
        self._bytes = np.empty(2 * len(text) + limits.TEXT_LENGTH, np.uint8)
        self._bytes[0], self._bytes[1 : len(text) + 1] = _NEWLINE, np.frombuffer(text, np.uint8)
        lines = self._bytes[: len(text) + 1]
        is_end = lines == _NEWLINE
        self.rows = int(np.count_nonzero(is_end)) - 1
        is_end |= lines == ord(dialect.separator)
        ends = is_end.nonzero()[0]
        row_ends = ends[:: dialect.width]
        if len(ends) != self.rows * dialect.width + 1 or (lines[row_ends] != _NEWLINE).any():
            raise ValueError("The rows differ in width.")
        lines[row_ends if dialect.separator == "," else ends] = _COMMA
        self._before = ends[:-1].reshape(self.rows, -1)
        self._after = ends[1:].reshape(self.rows, -1)

    def start_like_numbers(self) -> Bools:
        return np.asarray(_STARTS_A_NUMBER.take(self._bytes.take(self._before + 1)))

    def texts(self, which: Any, widest: int) -> Texts:
        starts = self._before[which] + 1
        lengths = self._after[which] - starts
        if (width := int(lengths.max(initial=1))) > widest:
            raise ValueError("A cell is too long.")
        texts: Texts = _windows(self._bytes, width)[starts]
        texts.view(np.uint8)[:] &= _masks(width).take(lengths, axis=0).ravel()
        return texts

    def numbers(self, is_wanted: Bools) -> Floats:
        """is_wanted: for each column, or for each cell."""
        firsts, lasts = is_wanted.copy(), is_wanted.copy()
        firsts[..., 1:] &= ~is_wanted[..., :-1]
        lasts[..., :-1] &= ~is_wanted[..., 1:]
        starts, stops = _picked(self._before, firsts), _picked(self._after, lasts)
        # Each run of wanted cells is copied with some bytes too many, which the next overwrites.
        lengths = stops - starts
        places, width = lengths.cumsum(), int(lengths.max())
        if width * len(starts) > _MOST_COPIES * places[-1]:
            raise ValueError("One run is far longer than the others.")
        document = np.empty(places[-1] + width, np.uint8)
        _windows(document, width)[places - lengths] = _windows(self._bytes, width)[starts]
        document[0], document[places[-1]] = b"[]"
        return _decode(document[: places[-1] + 1].data)


def _picked(places: Ints, which: Bools) -> Ints:
    """Row by row. which: for each column, or for each cell."""
    return places[which] if which.ndim == 2 else places.compress(which, axis=1).ravel()


def _windows(characters: Bytes, width: int) -> Texts:
    """So many bytes from each place on."""
    return np.ndarray(len(characters) - width + 1, f"S{width}", characters, strides=(1,))


@cache
def _masks(width: int) -> Bytes:
    """Row n keeps a cell's first n bytes."""
    return np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)


def _decode(document: bytes | memoryview) -> Floats:
    values = msgspec.json.decode(document, type=list[float])
    # MessagePack ends with a tag and eight bytes for each. That is the quickest way out of a list.
    packed = msgspec.msgpack.encode(values)
    return np.ndarray(len(values), ">f8", packed, len(packed) - 9 * len(values) + 1, (9,))
