"""Sightings as CSV."""

from collections.abc import Iterator
from datetime import datetime

from gaitway.documents.sightings import SightingFilter
from gaitway.spreadsheet import BYTE_ORDER_MARK, csv_lines
from gaitway.store import sightings
from gaitway.store.database import Database

COLUMNS = (
    *("id", "camera", "started_at", "ended_at", "late"),
    *("verdict", "subject", "subject_name", "confidence", "reason"),
    *("review", "reviewed_subject"),
)
ROWS_AT_A_TIME = 2000


def csv_chunks(database: Database, wanted: SightingFilter) -> Iterator[str]:
    """A page at a time, so that a slow download holds no connection to the database."""
    yield BYTE_ORDER_MARK + ",".join(COLUMNS) + "\r\n"
    before = None
    while True:
        with database.read() as connection:
            rows = sightings.latest_rows(connection, wanted, before, ROWS_AT_A_TIME)
        if not rows:
            return
        facts = ({**row, **row["result"]} for row in rows)
        yield csv_lines([_cell(fact[column]) for column in COLUMNS] for fact in facts)
        before = rows[-1]["started_at"], rows[-1]["id"]


def _cell(value: object) -> object:
    return value.isoformat(timespec="milliseconds") if isinstance(value, datetime) else value
