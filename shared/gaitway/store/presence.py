"""Where each subject was last seen. It is read from the sightings, so it expires with them."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, ScalarSelect, func, select, tuple_

from gaitway.crossing import Direction
from gaitway.documents.sightings import Crossing, Presence
from gaitway.store.sightings import BASES, sightings
from gaitway.store.subjects import has_words, subjects

_last, _crossed = sightings.alias("last_seen"), sightings.alias("last_crossed")
_FACTS = {"sighting": "id", "camera": "camera", "direction": "direction", "seen_at": "ended_at"}
_HAS_CROSSED = sightings.c.direction.is_not(None)


def latest(
    snapshot: Connection,
    text: str,
    direction: Direction | None,
    before: tuple[datetime, str] | None,
    limit: int,
) -> list[Presence]:
    """Lists the subjects who have a sighting, in descending order of `started_at` and `subject`."""
    # An index alone gives the order, so that only the page's own sightings need be read.
    own = select(func.max(sightings.c.started_at)).where(sightings.c.who_uid == subjects.c.uid)
    started_at = own.scalar_subquery().label("started_at")
    query = select(subjects.c.uid, started_at).where(*has_words(text))
    if direction is not None:
        query = query.where(_of_latest(sightings.c.direction, _HAS_CROSSED) == direction)
    if before is not None:
        query = query.where(tuple_(started_at, subjects.c.id) < before)
    query = query.order_by(started_at.desc().nulls_last(), subjects.c.id.desc())
    uids = snapshot.scalars(query.limit(limit)).all()
    return of_subjects(snapshot, uids)


def of_subjects(connection: Connection, uids: Collection[str]) -> list[Presence]:
    """Takes about 1,000 uids at most, and gives the order of `latest`."""
    query = (
        select(
            subjects.c.id.label("subject"),
            subjects.c.name,
            *_last.c["review", "started_at"],
            *(_last.c[column].label(name) for name, column in _FACTS.items()),
            *(_crossed.c[column].label(f"crossed_{name}") for name, column in _FACTS.items()),
        )
        .join_from(subjects, _last, _last.c.id == _of_latest(sightings.c.id))
        .outerjoin(_crossed, _crossed.c.id == _of_latest(sightings.c.id, _HAS_CROSSED))
        .where(subjects.c.uid.in_(uids))
        .order_by(_last.c.started_at.desc(), subjects.c.id.desc())
    )
    return [_described(row) for row in connection.execute(query).mappings()]


def _of_latest(column: ColumnElement[Any], *conditions: ColumnElement[bool]) -> ScalarSelect[Any]:
    """Returns this column of each subject's latest sighting that meets the conditions."""
    own = select(column).where(sightings.c.who_uid == subjects.c.uid, *conditions)
    latest_first = own.order_by(sightings.c.started_at.desc(), sightings.c.id.desc())
    return latest_first.limit(1).correlate(subjects).scalar_subquery()


def _described(row: RowMapping) -> Presence:
    crossed = {name: row[f"crossed_{name}"] for name in _FACTS}
    crossing = Crossing(**crossed) if crossed["sighting"] else None
    return Presence(**row, basis=BASES[row.review], last_crossing=crossing)
