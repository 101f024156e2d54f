"""Sightings as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from gaitway.documents.sightings import SightingFilter
from gaitway.store import sightings
from gaitway.store.database import Database

COLUMNS = (
    "id",
    "camera",
    "started_at",
    "ended_at",
    "verdict",
    "subject",
    "subject_name",
    "confidence",
    "reason",
    "late",
    "review",
    "reviewed_subject",
)
ROWS_AT_A_TIME = 2000

_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def csv_chunks(database: Database, wanted: SightingFilter) -> Iterator[str]:
    """A page at a time, so that a slow download holds no connection to the database."""
    # Without the mark, Excel takes UTF-8 for the local code page.
    yield _BYTE_ORDER_MARK + ",".join(COLUMNS) + "\r\n"
    before = None
    while True:
        with database.read() as connection:
            rows = sightings.latest_rows(connection, wanted, before, ROWS_AT_A_TIME)
        if not rows:
            return
        facts = ({**row, **row["result"]} for row in rows)
        yield _lines([_cell(fact[column]) for column in COLUMNS] for fact in facts)
        before = rows[-1]["started_at"], rows[-1]["id"]


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # All is quoted, since a spreadsheet may split a bare cell at a semicolon or a tab.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
