"""Where each subject was last seen. It is read from the sightings, so it expires with them."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, ScalarSelect, Select, select, tuple_

from gaitway.documents.sightings import Crossing, Direction, Presence
from gaitway.store.sightings import BASES, sightings
from gaitway.store.subjects import has_words, subjects

_last, _crossed = sightings.alias("last_seen"), sightings.alias("last_crossed")
_FACTS = {"sighting": "id", "camera": "camera", "direction": "direction", "seen_at": "ended_at"}


def latest(
    connection: Connection,
    text: str,
    direction: Direction | None,
    before: tuple[datetime, str] | None,
    limit: int,
) -> list[Presence]:
    """Lists the subjects who have a sighting, the one seen last coming first."""
    query = _everyone().where(*has_words(text)).order_by(_last.c.ended_at.desc(), _last.c.id.desc())
    if direction is not None:
        query = query.where(_crossed.c.direction == direction)
    if before is not None:
        query = query.where(tuple_(_last.c.ended_at, _last.c.id) < before)
    return [_described(row) for row in connection.execute(query.limit(limit)).mappings()]


def of_subjects(connection: Connection, uids: Collection[str]) -> list[Presence]:
    """Takes 1,000 uids at most."""
    rows = connection.execute(_everyone().where(subjects.c.uid.in_(uids)))
    return [_described(row) for row in rows.mappings()]


def _everyone() -> Select[Any]:
    return (
        select(
            subjects.c.id.label("subject"),
            subjects.c.name,
            _last.c.review,
            *(_last.c[column].label(name) for name, column in _FACTS.items()),
            *(_crossed.c[column].label(f"crossed_{name}") for name, column in _FACTS.items()),
        )
        .join_from(subjects, _last, _last.c.id == _latest_id())
        .outerjoin(_crossed, _crossed.c.id == _latest_id(sightings.c.direction.is_not(None)))
    )


def _latest_id(*conditions: ColumnElement[bool]) -> ScalarSelect[str]:
    own = select(sightings.c.id).where(sightings.c.who_uid == subjects.c.uid, *conditions)
    latest_first = own.order_by(sightings.c.started_at.desc(), sightings.c.id.desc())
    return latest_first.limit(1).correlate(subjects).scalar_subquery()


def _described(row: RowMapping) -> Presence:
    crossed = {name: row[f"crossed_{name}"] for name in _FACTS}
    crossing = Crossing(**crossed) if crossed["sighting"] else None
    return Presence(**row, basis=BASES[row.review], last_crossing=crossing)
