"""A block of a table's lines, and the plain way to parse one, which takes any line."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from gaitway.arrays import Floats
from gaitway.recordings.tables.bulk import Texts
from gaitway.recordings.tables.dialect import Dialect, check_line, is_missing, number_in, split


@dataclass(frozen=True, eq=False)
class Block:
    """numbers: (rows, the columns that are not text).
    ragged_lines: those with numbers, but not the table's width.
    oddities: for a column, the line and the text of its first cell with digits but no number.
    """

    numbers: Floats
    texts: dict[int, Texts]
    rows_skipped: int = 0
    ragged_lines: list[int] = field(default_factory=list)
    oddities: dict[int, tuple[int, str]] = field(default_factory=dict)


def parse_cell_by_cell(text: bytes, dialect: Dialect, first_line: int) -> Block:
    rows, numbers, ragged_lines = [], [], []
    oddities: dict[int, tuple[int, str]] = {}
    without_numbers = 0
    for line, row in enumerate(text.split(b"\n"), first_line):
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
        np.array(numbers, float).reshape(len(rows), len(dialect.numeric_columns)),
        {
            column: np.array([cells[column].encode() for cells in rows], f"S{width}")
            for column, width in dialect.text_widths.items()
        },
        without_numbers + len(ragged_lines),
        ragged_lines,
        oddities,
    )
