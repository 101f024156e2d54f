"""How a table was saved: its separator, its width, and where its numbers begin."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitway import limits
from gaitway.errors import TooLargeError, UnreadableRecordingError

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "spaces"}
LONGEST_LINE = 64 * limits.COLUMNS
WIDE = 48
"""A table with fewer columns cannot hold a whole skeleton in a row."""
_PREAMBLE_LINES = 200
_MISSING = {"", "-", "na", "n/a", "null", "none"}
_WHOLE = re.compile(r"\s*-?(\d*|[1-9]\d?([.,]\d{3})+)\s*")


@dataclass(frozen=True)
class Dialect:
    """text_widths: room in bytes for each column that holds no numbers.
    padding: empty columns at the end of every row, counted in `width`.
    preamble: the rows above the numbers, which start at byte `start`.
    """

    separator: str
    width: int
    text_widths: dict[int, int]
    padding: int
    has_decimal_commas: bool
    preamble: list[list[str]]
    start: int

    @cached_property
    def numeric_columns(self) -> list[int]:
        return [column for column in range(self.width) if column not in self.text_widths]

    @cached_property
    def record(self) -> np.dtype:
        """The type of one row, with a field for each column, named by its number."""
        texts = {column: f"S{width}" for column, width in self.text_widths.items()}
        return np.dtype([(str(column), texts.get(column, "f8")) for column in range(self.width)])

    def fits(self, cells: list[str]) -> bool:
        """Whether a row has the table's width, but for empty cells at its end."""
        return len(cells) >= self.width - self.padding and not "".join(cells[self.width :]).strip()


def split(line: bytes, separator: str) -> list[str]:
    text = line.decode(errors="replace").rstrip("\r\n")
    if '"' in text and "\r" not in text:
        text = text.strip(" ")
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return text.split(None if separator == " " else separator)


def number_in(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def is_missing(cell: str) -> bool:
    """Tells whether a cell is empty, or says so, as "n/a" and "#DIV/0!" do."""
    return "#" in cell or cell.strip().lower() in _MISSING


def check_line(length: int) -> None:
    if length > LONGEST_LINE:
        raise TooLargeError(f"A line of this file is longer than {LONGEST_LINE:,} characters.")


def sniff(data: bytes) -> Dialect:
    """Finds the dialect from lines all over the file, so that no title or odd row decides it."""
    rows = _sample_rows(data, 5) or _sample_rows(data, 500)
    if not rows:
        raise UnreadableRecordingError(
            "This is no recording that Gaitway reads: it is not JSON, NumPy, a zip of masks or a"
            " video, and it has no rows of numbers."
        )
    (separator, width), _ = Counter((each, len(cells)) for each, cells in rows).most_common(1)[0]
    if width > limits.COLUMNS:
        raise TooLargeError(f"This table has {width:,} columns; the limit is {limits.COLUMNS:,}.")
    usual = [cells for each, cells in rows if (each, len(cells)) == (separator, width)]
    columns = list(zip(*usual, strict=True))
    padding = next(n for n, cells in enumerate(reversed(columns)) if any(map(str.strip, cells)))
    text_widths = {
        index: min(max(map(len, cells)) + 16, limits.TEXT_LENGTH)
        for index, cells in enumerate(columns)
        if index >= width - padding or _is_text(cells)
    }
    numeric = [cells for index, cells in enumerate(columns) if index not in text_widths]
    _check_thousands(numeric)
    has_commas = separator != "," and any("," in "".join(cells) for cells in numeric)
    preamble, start = _preamble(data, separator, width, len(numeric))
    return Dialect(separator, width, text_widths, padding, has_commas, preamble, start)


def _sample_rows(data: bytes, count: int) -> list[tuple[str, list[str]]]:
    """Looks at evenly spaced lines, and returns the separator and cells of those with numbers."""
    rows = []
    for middle in (len(data) * (2 * n + 1) // (2 * count) for n in range(count)):
        start = data.rfind(b"\n", 0, middle) + 1
        end = data.find(b"\n", middle) + 1 or len(data)
        check_line(end - start)
        for separator in SEPARATORS:
            if _count_numbers(cells := split(data[start:end], separator)) >= 3:
                rows.append((separator, cells))
                break
    return rows


def _count_numbers(cells: list[str]) -> int:
    return sum(number_in(cell) is not None for cell in cells)


def _is_text(cells: tuple[str, ...]) -> bool:
    for cell in cells:
        if number_in(cell):
            return len(cell) > 15 and cell.strip().isdigit()  # an id too long for a float
    return not any(number_in(cell) == 0 for cell in cells) and not all(map(is_missing, cells))


def _check_thousands(numeric: list[tuple[str, ...]]) -> None:
    """Among whole numbers such as 987, "1,040" is a thousand and forty, and not 1.04."""
    if not all(_WHOLE.fullmatch(cell) for cells in numeric for cell in cells):
        return
    marked = [cell.strip() for cells in numeric for cell in cells if re.search("[.,]", cell)]
    # A column of seconds cannot explain so many, and metres would have shown a "0.123" by now.
    if len(numeric) >= WIDE and len(marked) > 2 * len(numeric[0]):
        raise UnreadableRecordingError(
            f"Numbers such as {marked[0]!r} seem to have a thousands separator, which reads like"
            " a decimal point. Save them without it."
        )


def _preamble(data: bytes, separator: str, width: int, numeric: int) -> tuple[list[list[str]], int]:
    rows: list[list[str]] = []
    start = 0
    file = io.BytesIO(data)
    while len(rows) < _PREAMBLE_LINES and (line := file.readline(LONGEST_LINE)):
        cells = split(line, separator)
        if _starts_the_numbers(cells, width, numeric):
            break
        rows.append(cells)
        start += len(line)
    return rows, start


def _starts_the_numbers(cells: list[str], width: int, numeric: int) -> bool:
    filled = [cell for cell in cells if cell]
    if len(filled) > 9 and all(label == str(n) for n, label in enumerate(filled)):
        return False  # the header 0, 1, 2, … that pandas gives to a bare array
    # One misspelt number must not turn a short first row into a title.
    count, is_whole = _count_numbers(cells), len(filled) == len(cells) == width
    return count >= max(3, numeric // 2) or (is_whole and count >= max(1, numeric - 1))
