"""Subjects. Each row carries the revision of its last change, walks included, for replicas."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    ScalarSelect,
    Select,
    Table,
    Text,
    select,
)

from gaitway import limits
from gaitway.documents.subjects import NewSubject, Subject, SubjectChange
from gaitway.errors import ConflictError, NotFoundError
from gaitway.recognition.quality import advice
from gaitway.store import etags, state, walks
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
    Column("edit_revision", BigInteger, nullable=False, server_default="0"),
)

# Unicode does not split these letters into a base letter and a mark.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)


@dataclass(frozen=True)
class SubjectRef:
    """A subject as a request names it: by id, and optionally by the `etag` that it must have."""

    id: str
    if_match: str | None = None


class Member(msgspec.Struct, frozen=True, gc=False):
    """What a replica keeps in memory about each subject."""

    uid: str
    id: str
    name: str | None


def create(connection: Connection, new: NewSubject) -> Subject:
    revision = state.advance(connection)
    _refuse_if_taken(connection, new.id)
    ours = {"uid": random_id(), "created_at": now(), "revision": revision}
    ours |= {"edit_revision": revision, "search_text": search_text(new.id, new.name)}
    connection.execute(subjects.insert(), new.model_dump() | ours)
    return get(connection, new.id)


def change(connection: Connection, subject_id: str, wanted: SubjectChange) -> Subject:
    values = wanted.model_dump(exclude_unset=True)
    new_id = values.get("id", subject_id)
    # A fit orders the subjects by id, so a new id calls for a new fit.
    revision = state.advance(connection, walks_changed=new_id != subject_id)
    subject = get(connection, subject_id)
    if new_id != subject_id:
        _refuse_if_taken(connection, new_id)
    values["search_text"] = search_text(new_id, values.get("name", subject.name))
    update = subjects.update().filter_by(uid=subject.uid)
    connection.execute(update.values(**values, revision=revision, edit_revision=revision))
    return get(connection, new_id)


def note_changed_walks(connection: Connection, uid: str) -> None:
    revision = state.advance(connection, walks_changed=True)
    connection.execute(subjects.update().filter_by(uid=uid).values(revision=revision))


def find_uid(connection: Connection, subject_id: str) -> str | None:
    return _first_uid(connection, subjects.c.id == subject_id)


def uid_subquery(subject_id: str) -> ScalarSelect[str]:
    """Returns a subquery for the subject's uid. If there is no such subject, it equals nothing."""
    return select(subjects.c.uid).filter_by(id=subject_id).scalar_subquery()


def resolve(connection: Connection, ref: SubjectRef) -> str:
    """Returns the subject's uid. The precondition holds for as long as the gallery is locked."""
    query = select(subjects.c.uid, subjects.c.edit_revision).filter_by(id=ref.id)
    if (row := connection.execute(query).first()) is None:
        raise no_such_subject(ref.id)
    etags.require(ref.if_match, _etag(*row), f"The subject with the id {ref.id!r}")
    return str(row.uid)


def uid_of(connection: Connection, subject_id: str) -> str:
    return resolve(connection, SubjectRef(subject_id))


def uids_of(connection: Connection, ids: Sequence[str] | None) -> list[str] | None:
    """Returns None for None, which stands for every subject."""
    return None if ids is None else [uid_of(connection, each) for each in ids]


def ids_of(connection: Connection, uids: Collection[str]) -> list[str]:
    """Returns the ids of those subjects who still exist, in order."""
    return sorted(connection.scalars(select(subjects.c.id).where(subjects.c.uid.in_(uids))))


def get(connection: Connection, subject_id: str) -> Subject:
    for subject in _described(connection, select(subjects).filter_by(id=subject_id)):
        return subject
    raise no_such_subject(subject_id)


def search(
    connection: Connection,
    text: str,
    after_id: str | None,
    limit: int,
    among_ids: Collection[str] | None = None,
) -> list[Subject]:
    query = select(subjects).where(*has_words(text)).order_by(subjects.c.id).limit(limit)
    if among_ids is not None:
        query = query.where(subjects.c.id.in_(among_ids))
    if after_id is not None:
        query = query.where(subjects.c.id > after_id)
    return _described(connection, query)


def has_words(text: str) -> list[ColumnElement[bool]]:
    """Returns the conditions under which a subject's id or name holds every word of `text`."""
    return [subjects.c.search_text.contains(word, autoescape=True) for word in _fold(text).split()]


def search_text(subject_id: str, name: str | None) -> str:
    return _fold(f"{subject_id} {name or ''}")


def both_notes(first: str | None, second: str | None) -> str | None:
    """Joins two consent notes, and refuses a result that is too long to store."""
    notes = "\n".join(dict.fromkeys(filter(None, [first, second])))
    if len(notes) > limits.NOTE_LENGTH:
        raise ConflictError(
            f"Together, the two consent notes have over {limits.NOTE_LENGTH:,} characters. "
            "Shorten one, and try again."
        )
    return notes or None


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
    uids = [row.uid for row in rows]
    qualities, cameras = walks.qualities(connection, uids), walks.cameras(connection, uids)
    return [
        Subject(
            **row,
            walks=len(own := qualities.get(row.uid, [])),
            kinds=sorted({kind for quality in own for kind in quality.kinds}),
            cameras=cameras.get(row.uid, []),
            advice=advice(own),
            etag=_etag(row.uid, row.edit_revision),
        )
        for row in rows
    ]


def _etag(uid: str, edit_revision: int) -> str:
    return f'"{uid}-{edit_revision}"'


def _fold(text: str) -> str:
    """Removes case and accents. SQLite could fold only the case of ASCII letters."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _refuse_if_taken(connection: Connection, subject_id: str) -> None:
    if find_uid(connection, subject_id):
        raise ConflictError(f"There is already a subject with the id {subject_id!r}.")


def no_such_subject(subject_id: str) -> NotFoundError:
    return NotFoundError(f"There is no subject with the id {subject_id!r}.")
