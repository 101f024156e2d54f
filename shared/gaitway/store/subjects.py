"""Subjects. Each row carries the revision of its last change, walks included, for replicas."""

from typing import Any

import msgspec
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Select,
    Table,
    Text,
    select,
)

from gaitway.documents.subjects import NewSubject, Subject, SubjectChange
from gaitway.errors import ConflictError, NotFoundError
from gaitway.recognition.quality import advice
from gaitway.store import state, walks
from gaitway.store.schema import Instant, metadata, now, random_id

subjects = Table(
    "subjects",
    metadata,
    Column("uid", Text, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("name", Text),
    Column("search_text", Text, nullable=False),
    Column("attributes", JSON, nullable=False),
    Column("consent", Text),
    Column("expires_at", Instant, index=True),
    Column("created_at", Instant, nullable=False),
    Column("revision", BigInteger, nullable=False, index=True),
)


class Member(msgspec.Struct, frozen=True, gc=False):
    """A replica holds one for each subject, so it is as small as can be."""

    uid: str
    id: str
    name: str | None


def create(connection: Connection, new: NewSubject) -> Subject:
    revision = state.advance(connection)
    _refuse_if_taken(connection, new.id)
    ours = {"uid": random_id(), "created_at": now(), "revision": revision}
    search_text = _search_text(new.id, new.name)
    connection.execute(subjects.insert(), {**new.model_dump(), **ours, "search_text": search_text})
    return get(connection, new.id)


def change(connection: Connection, subject_id: str, wanted: SubjectChange) -> Subject:
    values = wanted.model_dump(exclude_unset=True)
    new_id = values.get("id", subject_id)
    # A fit orders the subjects by id, so a new id calls for a new fit.
    revision = state.advance(connection, walks_changed=new_id != subject_id)
    subject = get(connection, subject_id)
    if new_id != subject_id:
        _refuse_if_taken(connection, new_id)
    search_text = _search_text(new_id, values.get("name", subject.name))
    update = subjects.update().filter_by(uid=subject.uid)
    connection.execute(update.values(**values, revision=revision, search_text=search_text))
    return get(connection, new_id)


def note_changed_walks(connection: Connection, uid: str) -> None:
    revision = state.advance(connection, walks_changed=True)
    connection.execute(subjects.update().filter_by(uid=uid).values(revision=revision))


def find_uid(connection: Connection, subject_id: str) -> str | None:
    return _first_uid(connection, subjects.c.id == subject_id)


def uid_of(connection: Connection, subject_id: str) -> str:
    if (uid := find_uid(connection, subject_id)) is None:
        raise no_such_subject(subject_id)
    return uid


def get(connection: Connection, subject_id: str) -> Subject:
    for subject in _described(connection, select(subjects).filter_by(id=subject_id)):
        return subject
    raise no_such_subject(subject_id)


def search(connection: Connection, text: str, after_id: str | None, limit: int) -> list[Subject]:
    query = select(subjects).order_by(subjects.c.id).limit(limit)
    for word in text.casefold().split():
        query = query.where(subjects.c.search_text.contains(word, autoescape=True))
    if after_id is not None:
        query = query.where(subjects.c.id > after_id)
    return _described(connection, query)


def changed_since(connection: Connection, revision: int) -> list[Member]:
    query = select(*subjects.c["uid", "id", "name"]).where(subjects.c.revision > revision)
    return [Member(*row) for row in connection.execute(query.execution_options(yield_per=1000))]


def first_expired(connection: Connection) -> str | None:
    return _first_uid(connection, subjects.c.expires_at <= now())


def _first_uid(connection: Connection, condition: ColumnElement[bool]) -> str | None:
    uid: str | None = connection.scalar(select(subjects.c.uid).where(condition).limit(1))
    return uid


def _described(connection: Connection, query: Select[Any]) -> list[Subject]:
    rows = connection.execute(query).mappings().all()
    qualities = walks.qualities(connection, [row.uid for row in rows])
    return [
        Subject(
            **row,
            walks=len(own := qualities.get(row.uid, [])),
            kinds=sorted({kind for quality in own for kind in quality.kinds}),
            advice=advice(own),
        )
        for row in rows
    ]


def _search_text(subject_id: str, name: str | None) -> str:
    """Folded here, since SQLite knows the case of ASCII letters only."""
    return f"{subject_id} {name or ''}".casefold()


def _refuse_if_taken(connection: Connection, subject_id: str) -> None:
    if find_uid(connection, subject_id):
        raise ConflictError(f"There is already a subject with the id {subject_id!r}.")


def no_such_subject(subject_id: str) -> NotFoundError:
    return NotFoundError(f"There is no subject with the id {subject_id!r}.")
