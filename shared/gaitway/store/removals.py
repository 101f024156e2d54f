"""Erasure and merging. Each leaves the subject's random uid behind, and nothing else of it.

That tells replicas to drop the subject, and a restore not to bring an erased one back.
"""

from collections.abc import Sequence

from sqlalchemy import BigInteger, Boolean, Column, Connection, Table, Text, select

from gaitway.documents.events import EventType
from gaitway.documents.subjects import Subject, SubjectChange
from gaitway.errors import InvalidInputError
from gaitway.store import events, sightings, state, subjects, walks
from gaitway.store.events import NewEvent
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import metadata

removals = Table(
    "removals",
    metadata,
    Column("uid", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("erased", Boolean, nullable=False),
    Column("merged_into", Text, index=True),
)


def begin(connection: Connection) -> None:
    """Call it first in the transaction, before looking the subjects up."""
    hold(connection, Lock.SUBJECTS)
    state.lock(connection)


def erase(connection: Connection, uid: str) -> None:
    """Walks, candidates, events and waiting webhooks go by their links to what is deleted here."""
    remove(connection, uid, erased=True)
    # Backups know the subjects that were merged into this one under their own uids.
    connection.execute(removals.update().filter_by(merged_into=uid).values(erased=True))
    events.publish(connection, [NewEvent(EventType.ERASURE, {"subject_uid": uid})])


def merge(connection: Connection, kept: Subject, other: Subject) -> Subject:
    """The kept subject's own values win, except that the earlier expiry holds for both."""
    if kept.uid == other.uid:
        raise InvalidInputError("A subject cannot be merged with itself.")
    walks.move(connection, other.uid, kept.uid)
    sightings.move(connection, other.uid, kept.uid)
    events.move(connection, other.uid, kept.uid)
    remove(connection, other.uid, merged_into=kept.uid)
    earlier = removals.update().filter_by(merged_into=other.uid)
    connection.execute(earlier.values(merged_into=kept.uid))
    both = SubjectChange.model_construct(
        name=kept.name or other.name,
        attributes=other.attributes | kept.attributes,
        consent=kept.consent or other.consent,
        expires_at=min(filter(None, [kept.expires_at, other.expires_at]), default=None),
    )
    merged = subjects.change(connection, kept.id, both)
    facts = {"subject": kept.id, "subject_uid": kept.uid, "other": other.id, "other_uid": other.uid}
    events.publish(connection, [NewEvent(EventType.MERGE, facts, subject_uid=kept.uid)])
    return merged


def remove(
    connection: Connection, uid: str, *, erased: bool = False, merged_into: str | None = None
) -> None:
    revision = state.advance(connection, walks_changed=True)
    sightings.delete(connection, sightings.ids_of_subject(connection, uid))
    connection.execute(subjects.subjects.delete().filter_by(uid=uid))
    mark = {"uid": uid, "revision": revision, "erased": erased, "merged_into": merged_into}
    connection.execute(removals.insert(), mark)


def merged_into(connection: Connection, uid: str) -> Sequence[str]:
    return connection.scalars(select(removals.c.uid).filter_by(merged_into=uid)).all()


def since(connection: Connection, revision: int) -> Sequence[str]:
    return connection.scalars(select(removals.c.uid).where(removals.c.revision > revision)).all()
