"""How far the held `unknown` sightings have been matched again since the last enrolment.

A round goes through the held walks from the newest to the oldest. Its place is stored, so any
replica carries on with it, and a later enrolment starts it afresh.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, Column, Connection, Integer, Row, Table, Text, exists, select

from gaitway.recognition.results import Verdict
from gaitway.store import state
from gaitway.store.held import Place
from gaitway.store.schema import Instant, metadata, upsert
from gaitway.store.sightings import candidates, sightings
from gaitway.store.subjects import subjects
from gaitway.store.walks import walks

second_look = Table(
    "second_look",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
    Column("before", Instant),
    Column("before_id", Text),
)


@dataclass(frozen=True)
class Round:
    """One pass over the held walks.

    revision: the gallery's revision when the round began.
    place: the place of the last walk that was matched again, or None once the round is done.
    """

    revision: int = 0
    place: Place | None = None


def read(connection: Connection) -> Round:
    row = connection.execute(select(second_look)).first()
    return Round(row.revision, row.before and (row.before, row.before_id)) if row else Round()


def is_due(connection: Connection, last: Round) -> bool:
    """Returns whether a subject with walks has changed, and the fit has taken that in."""
    current = state.read(connection)
    if current.is_fit_due or current.fitted_revision <= last.revision:
        return False
    has_walks = exists().where(walks.c.subject_uid == subjects.c.uid)
    changed = select(subjects.c.uid).where(subjects.c.revision > last.revision, has_walks)
    return connection.scalar(changed.limit(1)) is not None


def start(connection: Connection, revision: int) -> None:
    news = {"revision": revision, "before": datetime(9000, 1, 1, tzinfo=UTC), "before_id": ""}
    insert = upsert(connection, second_look).values(id=1, **news)
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=news))


def advance(connection: Connection, current: Round, place: Place | None) -> None:
    before, before_id = place or (None, None)
    change = second_look.update().filter_by(revision=current.revision)
    connection.execute(change.values(before=before, before_id=before_id))


def open_questions(connection: Connection, ids: Sequence[str]) -> dict[str, Row[Any]]:
    """Returns those of the sightings that passed as `unknown` and that nobody has reviewed."""
    own = sightings.c
    first = (candidates.c.sighting_id == own.id) & (candidates.c.rank == 1)
    query = (
        select(*own["id", "subject_uid"], candidates.c.subject_uid.label("first_uid"))
        .outerjoin_from(sightings, candidates, first)
        .where(own.id.in_(ids), own.reviewed_at.is_(None))
        .where((own.verdict == Verdict.UNKNOWN) | own.named_later)
    )
    return {row.id: row for row in connection.execute(query)}
