"""Sightings as CSV."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sqlalchemy import RowMapping

from gaitway.documents.sightings import SightingFilter
from gaitway.errors import InvalidInputError
from gaitway.spreadsheet import BYTE_ORDER_MARK, csv_lines
from gaitway.store import sightings
from gaitway.store.database import Database

COLUMNS = (
    *("id", "camera", "started_at", "ended_at", "late"),
    *("verdict", "subject", "subject_name", "confidence", "reason"),
    *("review", "reviewed_subject"),
    *("who", "who_name", "who_basis", "cause"),
    *("started_local", "ended_local", "time_zone"),
    *("direction", "visitor"),
)
ROWS_AT_A_TIME = 2000


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidInputError(f"{name!r} is no time zone. Name one like Europe/Paris.") from None


def csv_chunks(database: Database, wanted: SightingFilter, zone: ZoneInfo) -> Iterator[str]:
    """Reads a page at a time, so that a slow download holds no connection to the database."""
    yield BYTE_ORDER_MARK + ",".join(COLUMNS) + "\r\n"
    before = None
    while True:
        with database.read() as connection:
            rows = sightings.latest_rows(connection, wanted, before, ROWS_AT_A_TIME)
        if not rows:
            return
        yield csv_lines(_cells(row, zone) for row in rows)
        before = rows[-1].started_at, rows[-1].id


def _cells(row: RowMapping, zone: ZoneInfo) -> list[object]:
    who = sightings.who_of(row)
    facts = {**row, **row.result, "who": row.who_id, "who_basis": who and who.basis}
    facts["time_zone"] = zone.key
    for event in ("started", "ended"):
        moment = row[f"{event}_at"]
        facts[f"{event}_at"] = moment.isoformat(timespec="milliseconds")
        # Spreadsheets read this form as a date and time, and any form with a zone as text.
        facts[f"{event}_local"] = f"{moment.astimezone(zone):%Y-%m-%d %H:%M:%S}"
    return [facts[column] for column in COLUMNS]
