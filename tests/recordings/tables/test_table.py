"""Cells are read as they were written, whether or not an odd line stands among them."""

import numpy as np
import pytest

from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.tables.table import read_table
from tests.recordings.writers import text

WITH_AND_WITHOUT_AN_ODD_LINE = pytest.mark.parametrize("footer", [b"", b"End\n"])


@WITH_AND_WITHOUT_AN_ODD_LINE
@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("text_columns", [(), (0,), (2, 3), (1, 5)])
def test_numbers_are_exact_and_text_is_whole(separator, text_columns, footer):
    generator = np.random.default_rng(0)
    numbers = generator.normal(size=(200, 6)) * 10.0 ** generator.integers(-9, 9, (200, 6))
    rows = numbers.tolist()
    for column in text_columns:
        numbers[:, column] = np.nan
        for row in rows:
            row[column] = "é-" + "k" * generator.integers(9)
    table = read_table(text(rows, separator) + footer)
    np.testing.assert_array_equal(table.numbers, numbers)
    for column in text_columns:
        assert table.texts[column].tolist() == [row[column].encode() for row in rows]


@WITH_AND_WITHOUT_AN_ODD_LINE
@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("spellings", [[""], ["", "NaN", "nan"], ["", "null", "#N/A"]])
def test_missing_cells_stay_in_their_places(separator, ending, spellings, footer):
    generator = np.random.default_rng(0)
    numbers = generator.normal(size=(300, 9)).round(3)
    rows = numbers.astype(object)
    gaps = generator.random(rows.shape) < [0.1, 0.3, 0, 0.1, 0, 0.5, 0, 0, 0.1]
    rows[gaps] = generator.choice(spellings, gaps.sum())
    rows[:, 6] = generator.choice(["Fernando", "x", ""], len(rows), p=[0.5, 0.45, 0.05])
    numbers[gaps] = numbers[:, 6] = np.nan
    table = read_table(text(rows.tolist(), separator).replace(b"\n", ending) + footer)
    np.testing.assert_array_equal(table.numbers, numbers)
    assert table.texts[6].tolist() == [cell.encode() for cell in rows[:, 6]]


def test_a_bad_cell_far_into_a_file_is_found_by_its_line():
    rows = [["a", "b", "c", "d"], [], *([n, 0.5, 0.25, 0.125] for n in range(40_000))]
    rows[30_000][2] = "0.5-"
    table = read_table(text(rows))
    assert table.numbers[:, 0].tolist() == [*range(40_000)]
    with pytest.raises(UnreadableRecordingError, match=r"Line 30001 has '0\.5-' in column 3"):
        table.check_numbers([2])
