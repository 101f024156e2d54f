"""Enrolled walks. The frames are the truth; the signature and the samples are made from them."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    case,
    select,
)

from gaitway.documents.subjects import EnrolledWalk
from gaitway.errors import NotFoundError, UnusableWalkError
from gaitway.recognition import SIGNATURE_VERSION, Quality, Signature, measure, take_samples
from gaitway.store.schema import Instant, link, metadata, now, random_id, upsert
from gaitway.walk import Walk

# The large columns come last, since SQLite reads a row from the left.
walks = Table(
    "walks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("subject_uid", Text, link("subjects.uid"), nullable=False),
    Column("digest", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("quality", JSON, nullable=False),
    Column("signature_version", Integer, nullable=False, index=True),
    Column("signature", LargeBinary),
    Column("samples", LargeBinary),
    Column("frames", LargeBinary, nullable=False),
    UniqueConstraint("subject_uid", "digest"),
)

IS_CURRENT = walks.c.signature_version == SIGNATURE_VERSION
_SIGNATURE_OR_FRAMES = (
    case((IS_CURRENT, walks.c.signature)).label("signature"),
    case((~IS_CURRENT, walks.c.frames)).label("frames"),
)
_OLDEST_FIRST = (walks.c.created_at, walks.c.id)


@dataclass(frozen=True)
class PreparedWalk:
    """All the slow work of an enrolment, done before the gallery is locked."""

    digest: str
    signature: Signature
    columns: dict[str, Any]


def prepare(walk: Walk, source: str) -> PreparedWalk:
    signature = measure(walk)
    columns = {"source": source, "frames": walk.to_bytes(), **_derived(walk, signature)}
    return PreparedWalk(walk.digest(), signature, columns)


def add(connection: Connection, subject_uid: str, walk: PreparedWalk) -> tuple[EnrolledWalk, bool]:
    """Also says whether the walk is new to this subject."""
    identity = {"subject_uid": subject_uid, "digest": walk.digest}
    row = {"id": random_id(), "created_at": now(), **identity, **walk.columns}
    connection.execute(upsert(connection, walks).on_conflict_do_nothing(), row)
    [stored] = _described(connection, **identity)
    return stored, stored.id == row["id"]


def of_subject(connection: Connection, subject_uid: str) -> list[EnrolledWalk]:
    return _described(connection, subject_uid=subject_uid)


def ids_by_digest(connection: Connection, subject_uid: str) -> dict[str, str]:
    query = select(walks.c.digest, walks.c.id).filter_by(subject_uid=subject_uid)
    return {row.digest: row.id for row in connection.execute(query)}


def frames(connection: Connection, subject_uid: str, walk_id: str) -> Walk:
    data = connection.scalar(select(walks.c.frames).filter_by(subject_uid=subject_uid, id=walk_id))
    if data is None:
        raise _no_such_walk(walk_id)
    return Walk.from_bytes(data)


def delete(connection: Connection, subject_uid: str, walk_id: str) -> None:
    deletion = walks.delete().filter_by(subject_uid=subject_uid, id=walk_id)
    if not connection.execute(deletion).rowcount:
        raise _no_such_walk(walk_id)


def move(connection: Connection, from_uid: str, to_uid: str) -> None:
    """Walks that both have stay behind."""
    new = walks.c.digest.not_in(list(ids_by_digest(connection, to_uid)))
    moved = walks.update().where(walks.c.subject_uid == from_uid, new).values(subject_uid=to_uid)
    connection.execute(moved)


def qualities(connection: Connection, subject_uids: Sequence[str]) -> dict[str, list[Quality]]:
    query = select(walks.c.subject_uid, walks.c.quality).where(
        walks.c.subject_uid.in_(subject_uids)
    )
    found = defaultdict(list)
    for subject_uid, quality in connection.execute(query):
        found[subject_uid].append(Quality(**quality | {"kinds": tuple(quality["kinds"])}))
    return found


def signatures(
    connection: Connection, subject_uids: Collection[str] | None
) -> Iterator[tuple[str, Signature]]:
    """Each walk's subject uid and signature. None streams the whole gallery in one read."""
    query = select(walks.c.subject_uid, *_SIGNATURE_OR_FRAMES)
    if subject_uids is None:
        query = query.execution_options(yield_per=250)
    else:
        query = query.where(walks.c.subject_uid.in_(subject_uids))
    with connection.execute(query) as rows:
        for subject_uid, stored, recording in rows:
            if signature := _signature(stored, recording):
                yield subject_uid, signature


def outdated(connection: Connection, limit: int) -> Sequence[str]:
    old = walks.c.signature_version < SIGNATURE_VERSION
    return connection.scalars(select(walks.c.id).where(old).limit(limit)).all()


def measured_again(connection: Connection, walk_id: str) -> dict[str, Any]:
    """The columns for `update`. A walk that this release finds unusable keeps its frames."""
    data = connection.scalar(select(walks.c.frames).filter_by(id=walk_id))
    if data and (signature := _signature(None, data)):
        return _derived(Walk.from_bytes(data), signature)
    return {"signature_version": SIGNATURE_VERSION, "signature": None, "samples": None}


def update(connection: Connection, walk_id: str, columns: dict[str, Any]) -> None:
    connection.execute(walks.update().filter_by(id=walk_id).values(columns))


def measurements_of(signature: Signature | None) -> dict[str, float]:
    found = signature.measurements if signature else {}
    return {name: value for name, value in found.items() if math.isfinite(value)}


def _derived(walk: Walk, signature: Signature) -> dict[str, Any]:
    return {
        "quality": asdict(signature.quality),
        "signature_version": SIGNATURE_VERSION,
        "signature": signature.to_bytes(),
        "samples": take_samples(walk),
    }


def _signature(stored: bytes | None, recording: bytes | None) -> Signature | None:
    """Measured on the spot where another release stored it, so an upgrade hides no subject."""
    if recording is None:
        return Signature.from_bytes(stored) if stored else None
    try:
        return measure(Walk.from_bytes(recording))
    except UnusableWalkError:
        return None


def _described(connection: Connection, **equal: str) -> list[EnrolledWalk]:
    columns = walks.c["id", "source", "created_at", "quality"]
    query = select(*columns, *_SIGNATURE_OR_FRAMES).filter_by(**equal).order_by(*_OLDEST_FIRST)
    return [
        EnrolledWalk(**row, measurements=measurements_of(_signature(row.signature, row.frames)))
        for row in connection.execute(query).mappings()
    ]


def _no_such_walk(walk_id: str) -> NotFoundError:
    return NotFoundError(f"This subject has no walk with the id {walk_id!r}.")
