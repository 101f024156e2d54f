"""Sightings and their candidates. A sighting has the id of its live walk.

Rows name subjects by uid only, so a new name shows at once and erasure leaves no copy.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BindParameter,
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    RowMapping,
    Table,
    Text,
    bindparam,
    exists,
    false,
    select,
    text,
    tuple_,
)

from gaitway.documents.export import Candidacy
from gaitway.documents.sightings import Basis, ReviewState, Sighting, SightingFilter, Who
from gaitway.errors import NotFoundError
from gaitway.recognition.results import Candidate
from gaitway.store import etags, events, live_walks
from gaitway.store.schema import Instant, in_batches, link, metadata
from gaitway.store.snapshots import snapshots
from gaitway.store.subjects import has_words, subjects, uid_subquery
from gaitway.store.walks import walks
from gaitway.walk import Walk

_ONLY_CROSSINGS: dict[str, Any] = dict.fromkeys(
    ["sqlite_where", "postgresql_where"], text("direction IS NOT NULL")
)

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
    Column("cause", Text),
    # `who.derive` sets these two, and `review`.
    Column("who_uid", Text),
    Column("outcome", Text, nullable=False),
    Column("direction", Text),
    Column("visitor", Text),
    Column("linking", Text),
    Column("named_later", Boolean, nullable=False, server_default=false()),
    Index(None, "started_at", "id"),
    Index(None, "camera", "started_at"),
    Index(None, "subject_uid", "started_at"),
    Index(None, "verdict", "started_at"),
    Index(None, "review", "started_at"),
    Index(None, "cause", "started_at"),
    Index(None, "who_uid", "started_at"),
    Index(None, "who_uid", "created_at"),
    Index(None, "created_at"),
    Index(None, "visitor", "started_at"),
    Index("crossings_by_direction", "direction", "started_at", **_ONLY_CROSSINGS),
    Index("crossings_by_who", "who_uid", "started_at", **_ONLY_CROSSINGS),
    Index(None, "linking", "created_at"),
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

_matched, _reviewed, _who = (subjects.alias(name) for name in ("matched", "reviewed", "walker"))
_ENROLLED_WALK = select(walks.c.id).where(
    walks.c.sighting_id == sightings.c.id, walks.c.subject_uid == sightings.c.who_uid
)
_WITH_NAMES = (
    select(
        sightings,
        _matched.c.id.label("subject"),
        _matched.c.name.label("subject_name"),
        _reviewed.c.id.label("reviewed_subject"),
        _reviewed.c.name.label("reviewed_subject_name"),
        _who.c.id.label("who_id"),
        _who.c.name.label("who_name"),
        _ENROLLED_WALK.limit(1).scalar_subquery().label("enrolled_walk"),
        exists().where(snapshots.c.walk_id == sightings.c.id).label("has_snapshot"),
    )
    .outerjoin_from(sightings, _matched, sightings.c.subject_uid == _matched.c.uid)
    .outerjoin(_reviewed, sightings.c.reviewed_subject_uid == _reviewed.c.uid)
    .outerjoin(_who, sightings.c.who_uid == _who.c.uid)
    .order_by(sightings.c.started_at.desc(), sightings.c.id.desc())
)
_IDS: BindParameter[Sequence[str]] = bindparam("ids", expanding=True)
_BY_ID = _WITH_NAMES.where(sightings.c.id.in_(_IDS))
_CANDIDATES = (
    select(candidates.c.sighting_id, *subjects.c["id", "name"], *candidates.c["distance", "cues"])
    .join_from(candidates, subjects)
    .where(candidates.c.sighting_id.in_(_IDS))
    .order_by(candidates.c.sighting_id, candidates.c.rank)
)
_PLAIN_FILTERS = ("camera", "verdict", "cause", "review", "direction", "visitor")
# The ETag ignores these fields, so that linking or an expired snapshot refuses no review.
_NOT_IN_THE_ETAG = {"visitor", "has_snapshot"}
BASES: dict[str, Basis] = {
    ReviewState.UNREVIEWED: "matched",
    ReviewState.CONFIRMED: "confirmed",
    ReviewState.WRONG: "corrected",
}


def get(connection: Connection, sighting_id: str) -> Sighting:
    for sighting in by_ids(connection, [sighting_id]):
        return sighting
    raise NotFoundError(f"There is no sighting with the id {sighting_id!r}; it may have expired.")


def lock(connection: Connection, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Returns the rows that exist, by id, and keeps others from changing them until the commit."""
    query = (
        select(sightings).where(sightings.c.id.in_(ids)).order_by(sightings.c.id).with_for_update()
    )
    return {row.id: row._asdict() for row in connection.execute(query)}


def with_frames(connection: Connection, sighting_id: str) -> tuple[Sighting, Walk]:
    sighting = get(connection, sighting_id)
    if (walk := live_walks.frames(connection, sighting_id)) is None:
        raise NotFoundError("This sighting's frames are no longer held.")
    return sighting, walk


def by_ids(connection: Connection, ids: Sequence[str]) -> list[Sighting]:
    found = []
    for batch in in_batches(ids):
        rows = connection.execute(_BY_ID, {"ids": batch}).mappings().all()
        found += _described(connection, rows)
    return found


def latest(
    connection: Connection, wanted: SightingFilter, before: tuple[datetime, str] | None, limit: int
) -> list[Sighting]:
    return _described(connection, latest_rows(connection, wanted, before, limit))


def latest_rows(
    connection: Connection, wanted: SightingFilter, before: tuple[datetime, str] | None, limit: int
) -> Sequence[RowMapping]:
    """Returns rows with their subjects' names, but without candidates."""
    equal = {name: getattr(wanted, name) for name in _PLAIN_FILTERS}
    conditions = [sightings.c[name] == value for name, value in equal.items() if value is not None]
    if wanted.subject is not None:
        conditions.append(sightings.c.who_uid == uid_subquery(wanted.subject))
    if words := has_words(wanted.q):
        conditions.append(sightings.c.who_uid.in_(select(subjects.c.uid).where(*words)))
    if wanted.since:
        conditions.append(sightings.c.started_at >= wanted.since)
    if wanted.until:
        conditions.append(sightings.c.started_at < wanted.until)
    if before:
        conditions.append(tuple_(sightings.c.started_at, sightings.c.id) < before)
    return connection.execute(_WITH_NAMES.where(*conditions).limit(limit)).mappings().all()


def who_of(row: RowMapping) -> Who | None:
    """Reads `who` from one of the rows that `latest_rows` returns."""
    if row.who_id is None:
        return None
    return Who(subject=row.who_id, name=row.who_name, basis=BASES[row.review])


def ids_of_subject(connection: Connection, uid: str) -> Sequence[str]:
    return connection.scalars(select(sightings.c.id).filter_by(who_uid=uid)).all()


def ids_reviewed_as(connection: Connection, uid: str) -> Sequence[str]:
    """Returns the sightings that a review gave to this subject, the latest first."""
    query = select(sightings.c.id).filter_by(reviewed_subject_uid=uid)
    return connection.scalars(query.order_by(sightings.c.started_at.desc())).all()


def candidacies(connection: Connection, uid: str) -> list[Candidacy]:
    rows = connection.execute(select(candidates).filter_by(subject_uid=uid)).mappings()
    return [Candidacy.model_validate(row) for row in rows]


def delete(connection: Connection, ids: Sequence[str]) -> None:
    """Deletes sightings with their frames, candidates, events and waiting webhooks."""
    for batch in in_batches(ids):
        live_walks.delete(connection, batch)
        connection.execute(sightings.delete().where(sightings.c.id.in_(batch)))


def forget_subject(connection: Connection, uid: str) -> None:
    """Deletes the subject's sightings, and takes its name off matches that a review rejected."""
    delete(connection, ids_of_subject(connection, uid))
    connection.execute(sightings.update().filter_by(subject_uid=uid).values(subject_uid=None))


def expire(connection: Connection, before: datetime, limit: int, *, only_passers_by: bool) -> int:
    old = select(sightings.c.id).where(sightings.c.created_at < before).limit(limit)
    if only_passers_by:
        # Deleting a sighting deletes its events, so a retraction gets time to go out first.
        old = old.filter_by(who_uid=None).where(~events.is_being_retracted(sightings.c.id))
    ids = connection.scalars(old).all()
    delete(connection, ids)
    return len(ids)


def move(connection: Connection, from_uid: str, to_uid: str) -> None:
    for column in sightings.c["subject_uid", "reviewed_subject_uid", "who_uid"]:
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


def _described(connection: Connection, rows: Sequence[RowMapping]) -> list[Sighting]:
    ranked = defaultdict(list)
    for sighting_id, *candidate in connection.execute(_CANDIDATES, {"ids": [r.id for r in rows]}):
        ranked[sighting_id].append(Candidate(*candidate))
    found = [
        Sighting(**row, **row.result, who=who_of(row), candidates=ranked[row.id]) for row in rows
    ]
    for sighting in found:
        sighting.etag = etags.of(sighting, ignoring=_NOT_IN_THE_ETAG)
    return found
