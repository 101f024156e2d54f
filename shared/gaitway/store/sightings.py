"""Sightings and their candidates. A sighting has the id of its live walk.

Rows name subjects by uid only, so a new name shows at once and erasure leaves no copy.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Integer,
    RowMapping,
    Table,
    Text,
    select,
    tuple_,
)

from gaitway.documents.export import Candidacy
from gaitway.documents.sightings import Sighting, SightingFilter
from gaitway.errors import NotFoundError
from gaitway.recognition.results import Candidate
from gaitway.store import live_walks
from gaitway.store.schema import Instant, in_batches, link, metadata
from gaitway.store.subjects import find_uid, subjects
from gaitway.walk import Walk

sightings = Table(
    "sightings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("camera", Text, nullable=False),
    Column("started_at", Instant, nullable=False),
    Column("ended_at", Instant, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("updated_at", Instant),
    Column("late", Boolean, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("subject_uid", Text, link("subjects.uid")),
    Column("result", JSON, nullable=False),
    Column("quality", JSON),
    Column("review", Text, nullable=False),
    Column("reviewed_subject_uid", Text, link("subjects.uid"), index=True),
    Column("reviewed_at", Instant),
    Column("passer_by", Boolean, nullable=False),
    Index(None, "started_at", "id"),
    Index(None, "camera", "started_at"),
    Index(None, "subject_uid", "started_at"),
    Index(None, "verdict", "started_at"),
    Index(None, "review", "started_at"),
    Index(None, "passer_by", "created_at"),
)
candidates = Table(
    "candidates",
    metadata,
    Column("sighting_id", Text, link("sightings.id"), primary_key=True),
    Column("rank", Integer, primary_key=True, autoincrement=False),
    Column("subject_uid", Text, link("subjects.uid"), nullable=False, index=True),
    Column("distance", Double, nullable=False),
    Column("cues", JSON, nullable=False),
)

_matched, _reviewed = subjects.alias("matched"), subjects.alias("reviewed")
_WITH_NAMES = (
    select(
        sightings,
        _matched.c.id.label("subject"),
        _matched.c.name.label("subject_name"),
        _reviewed.c.id.label("reviewed_subject"),
        _reviewed.c.name.label("reviewed_subject_name"),
    )
    .outerjoin_from(sightings, _matched, sightings.c.subject_uid == _matched.c.uid)
    .outerjoin(_reviewed, sightings.c.reviewed_subject_uid == _reviewed.c.uid)
    .order_by(sightings.c.started_at.desc(), sightings.c.id.desc())
)


def get(connection: Connection, sighting_id: str) -> Sighting:
    for sighting in by_ids(connection, [sighting_id]):
        return sighting
    raise NotFoundError(f"There is no sighting with the id {sighting_id!r}; it may have expired.")


def with_frames(connection: Connection, sighting_id: str) -> tuple[Sighting, Walk]:
    sighting = get(connection, sighting_id)
    if (walk := live_walks.frames(connection, sighting_id)) is None:
        raise NotFoundError("This sighting's frames are no longer held.")
    return sighting, walk


def by_ids(connection: Connection, ids: Sequence[str]) -> list[Sighting]:
    found = []
    for batch in in_batches(ids):
        rows = connection.execute(_WITH_NAMES.where(sightings.c.id.in_(batch))).mappings().all()
        found += _described(connection, rows)
    return found


def latest(
    connection: Connection, wanted: SightingFilter, before: tuple[datetime, str] | None, limit: int
) -> list[Sighting]:
    return _described(connection, latest_rows(connection, wanted, before, limit))


def latest_rows(
    connection: Connection, wanted: SightingFilter, before: tuple[datetime, str] | None, limit: int
) -> Sequence[RowMapping]:
    """With their subjects' names, but without candidates."""
    equal = {"camera": wanted.camera, "verdict": wanted.verdict, "review": wanted.review}
    conditions = [sightings.c[name] == value for name, value in equal.items() if value is not None]
    if wanted.subject is not None:
        if (uid := find_uid(connection, wanted.subject)) is None:
            return []
        conditions.append(_shows(uid))
    if wanted.since:
        conditions.append(sightings.c.started_at >= wanted.since)
    if wanted.until:
        conditions.append(sightings.c.started_at < wanted.until)
    if before:
        conditions.append(tuple_(sightings.c.started_at, sightings.c.id) < before)
    return connection.execute(_WITH_NAMES.where(*conditions).limit(limit)).mappings().all()


def ids_of_subject(connection: Connection, uid: str) -> Sequence[str]:
    return connection.scalars(select(sightings.c.id).where(_shows(uid))).all()


def ids_reviewed_as(connection: Connection, uid: str) -> Sequence[str]:
    """The latest first."""
    query = select(sightings.c.id).filter_by(reviewed_subject_uid=uid)
    return connection.scalars(query.order_by(sightings.c.started_at.desc())).all()


def candidacies(connection: Connection, uid: str) -> list[Candidacy]:
    rows = connection.execute(select(candidates).filter_by(subject_uid=uid)).mappings()
    return [Candidacy.model_validate(row) for row in rows]


def delete(connection: Connection, ids: Sequence[str]) -> None:
    """With their frames, candidates, events and waiting webhooks."""
    for batch in in_batches(ids):
        live_walks.delete(connection, batch)
        connection.execute(sightings.delete().where(sightings.c.id.in_(batch)))


def expire(connection: Connection, before: datetime, limit: int, *, passers_by: bool) -> int:
    old = select(sightings.c.id).filter_by(passer_by=passers_by).limit(limit)
    ids = connection.scalars(old.where(sightings.c.created_at < before)).all()
    delete(connection, ids)
    return len(ids)


def move(connection: Connection, from_uid: str, to_uid: str) -> None:
    for column in sightings.c["subject_uid", "reviewed_subject_uid"]:
        connection.execute(sightings.update().where(column == from_uid).values({column: to_uid}))
    # Where both were candidates, the better place is kept.
    both, rival = [from_uid, to_uid], candidates.alias("rival")
    outranked = select(1).where(
        rival.c.sighting_id == candidates.c.sighting_id,
        rival.c.subject_uid.in_(both),
        rival.c.rank < candidates.c.rank,
    )
    either = candidates.c.subject_uid.in_(both)
    connection.execute(candidates.delete().where(either, outranked.exists()))
    moved = candidates.update().filter_by(subject_uid=from_uid).values(subject_uid=to_uid)
    connection.execute(moved)


def _shows(uid: str) -> ColumnElement[bool]:
    return (sightings.c.subject_uid == uid) | (sightings.c.reviewed_subject_uid == uid)


def _described(connection: Connection, rows: Sequence[RowMapping]) -> list[Sighting]:
    ranked = defaultdict(list)
    for sighting_id, *candidate in connection.execute(
        select(
            candidates.c.sighting_id, *subjects.c["id", "name"], *candidates.c["distance", "cues"]
        )
        .join_from(candidates, subjects)
        .where(candidates.c.sighting_id.in_([row.id for row in rows]))
        .order_by(candidates.c.sighting_id, candidates.c.rank)
    ):
        ranked[sighting_id].append(Candidate(*candidate))
    return [Sighting(**row, **row.result, candidates=ranked[row.id]) for row in rows]
