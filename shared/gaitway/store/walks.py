"""Enrolled walks. The frames are the truth; the signature and the samples are made from them."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Integer,
    LargeBinary,
    Row,
    Table,
    Text,
    UniqueConstraint,
    false,
    func,
    select,
)

from gaitway.documents.subjects import EnrolledWalk, KnownAt
from gaitway.errors import NotFoundError, PreconditionFailedError
from gaitway.recognition import (
    SIGNATURE_VERSION,
    HeldWalk,
    Quality,
    Signature,
    is_current,
    measure_enrolled,
)
from gaitway.store.counts import counts
from gaitway.store.schema import Instant, link, metadata, now, random_id, upsert
from gaitway.walk import Walk

# The large columns come late, since SQLite reads a row from the left.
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
    Column("sighting_id", Text, index=True),
    Column("settled", Boolean, nullable=False, server_default=false()),
    Column("camera", Text),
    UniqueConstraint("subject_uid", "digest"),
)
# Walks that a review found to be somebody else's. No restore brings them back.
misfiled_walks = Table("misfiled_walks", metadata, Column("id", Text, primary_key=True))

SAME_TIME_S = 0.002
"""Times that differ by less are the same times, written with fewer digits."""

IS_CURRENT = walks.c.signature_version == SIGNATURE_VERSION
_SIGNATURE = walks.c["signature_version", "quality", "signature", "camera"]
_FROM_A_CAMERA = "camera "
_OLDEST_FIRST = (walks.c.created_at, walks.c.id)


@dataclass(frozen=True)
class PreparedWalk:
    """A walk that has been measured and encoded, so that storing it holds the lock briefly."""

    digest: str
    signature: Signature
    columns: dict[str, Any]
    sighting_id: str | None = None


class TiedWalk(NamedTuple):
    """A walk that was enrolled from a sighting."""

    id: str
    subject_uid: str


def prepare(walk: Walk, source: str, camera: str | None = None) -> PreparedWalk:
    signature, samples = measure_enrolled(walk)
    columns = {"source": source, "frames": walk.to_bytes(), **derived(signature, samples)}
    return PreparedWalk(walk.digest(), signature.at(camera), columns)


def prepare_sighted(walk: Walk, camera: str, sighting_id: str) -> PreparedWalk:
    return replace(prepare(walk, _FROM_A_CAMERA + camera, camera), sighting_id=sighting_id)


def add(
    connection: Connection, subject_uid: str, walk: PreparedWalk
) -> tuple[EnrolledWalk, Literal["created", "replaced", "unchanged"]]:
    """Stores the walk, or updates the subject's copy of it. The gallery must be locked.

    A copy keeps its camera unless the walk names one.
    """
    stored = stored_copy(connection, subject_uid, walk)
    camera = walk.signature.camera or (stored and stored.camera)
    columns = walk.columns | {"digest": walk.digest, "camera": camera}
    if stored is None:
        row = {"id": (walk_id := random_id()), "subject_uid": subject_uid, "created_at": now()}
        connection.execute(walks.insert(), row | columns | {"sighting_id": walk.sighting_id})
        return _described(connection, id=walk_id)[0], "created"
    if stored.digest == walk.digest and (
        walk.sighting_id or _have_the_same_times(stored.frames, walk.columns["frames"])
    ):
        if camera == stored.camera:
            return _described(connection, id=stored.id)[0], "unchanged"
        columns = {"camera": camera}
    connection.execute(walks.update().filter_by(id=stored.id).values(columns))
    return _described(connection, id=stored.id)[0], "replaced"


def stored_copy(connection: Connection, subject_uid: str, walk: PreparedWalk) -> Row[Any] | None:
    """Finds the subject's walk with the same bodies, or else an earlier part of its sighting."""
    own = select(*walks.c["id", "digest", "frames", "camera"]).filter_by(subject_uid=subject_uid)
    same = connection.execute(own.filter_by(digest=walk.digest)).first()
    if same or walk.sighting_id is None:
        return same
    return connection.execute(own.filter_by(sighting_id=walk.sighting_id)).first()


def of_subject(connection: Connection, subject_uid: str) -> list[EnrolledWalk]:
    return _described(connection, subject_uid=subject_uid)


def frames(connection: Connection, subject_uid: str, walk_id: str) -> Walk:
    data = connection.scalar(select(walks.c.frames).filter_by(subject_uid=subject_uid, id=walk_id))
    if data is None:
        raise _no_such_walk(walk_id)
    return Walk.from_bytes(data)


def tied_to(connection: Connection, sighting_id: str) -> list[TiedWalk]:
    query = select(*walks.c[*TiedWalk._fields]).filter_by(sighting_id=sighting_id)
    return [TiedWalk(*row) for row in connection.execute(query)]


def delete(connection: Connection, subject_uid: str, walk_id: str) -> str | None:
    """Returns the id of the sighting that the walk was enrolled from, if any."""
    deletion = walks.delete().filter_by(subject_uid=subject_uid, id=walk_id)
    if (row := connection.execute(deletion.returning(walks.c.sighting_id)).first()) is None:
        raise _no_such_walk(walk_id)
    sighting_id: str | None = row.sighting_id
    return sighting_id


def note_misfiled(connection: Connection, walk_id: str) -> None:
    connection.execute(upsert(connection, misfiled_walks).on_conflict_do_nothing(), {"id": walk_id})


def settle(connection: Connection, subject_uid: str, seen: Collection[str] | None) -> None:
    """Records that an admin has vouched for all the subject's walks being one person's."""
    held = connection.scalars(select(walks.c.id).filter_by(subject_uid=subject_uid)).all()
    if seen is not None and not set(held) <= set(seen):
        raise PreconditionFailedError(
            "This subject has a walk that you have not seen, so nothing was done."
        )
    connection.execute(walks.update().filter_by(subject_uid=subject_uid).values(settled=True))


def move(connection: Connection, from_uid: str, to_uid: str) -> None:
    """Moves the walks that `to_uid` lacks. Nobody has yet vouched for them as that subject's."""
    new = walks.c.digest.not_in(
        select(walks.c.digest).filter_by(subject_uid=to_uid).correlate(None)
    )
    moved = walks.update().where(walks.c.subject_uid == from_uid, new)
    connection.execute(moved.values(subject_uid=to_uid, settled=False))


def kinds_before(connection: Connection, subject_uid: str, moment: datetime) -> set[str]:
    """Returns the kinds of the subject's walks that were already enrolled at that moment."""
    query = select(walks.c.quality).filter_by(subject_uid=subject_uid)
    earlier = connection.scalars(query.where(walks.c.created_at < moment))
    return {kind for quality in earlier for kind in quality["kinds"]}


def qualities(connection: Connection, subject_uids: Sequence[str]) -> dict[str, list[Quality]]:
    query = select(walks.c.subject_uid, walks.c.quality).where(
        walks.c.subject_uid.in_(subject_uids)
    )
    found = defaultdict(list)
    for subject_uid, quality in connection.execute(query):
        found[subject_uid].append(Quality(**quality | {"kinds": tuple(quality["kinds"])}))
    return found


def cameras(connection: Connection, subject_uids: Sequence[str]) -> dict[str, list[KnownAt]]:
    columns = walks.c.subject_uid, walks.c.camera
    query = select(*columns, func.count()).group_by(*columns).order_by(*columns)
    named = query.where(walks.c.subject_uid.in_(subject_uids), walks.c.camera.is_not(None))
    found = defaultdict(list)
    for subject_uid, camera, count in connection.execute(named):
        found[subject_uid].append(KnownAt(camera=camera, walks=count))
    return found


def infer_cameras(connection: Connection) -> None:
    """Names the camera of walks that releases before 0.4 enrolled from sightings.

    Their `source` has it. A file can have such a name too, so the walk must be tied to a sighting,
    or the camera must have had one.
    """
    named = func.substr(walks.c.source, len(_FROM_A_CAMERA) + 1)
    is_a_camera = walks.c.sighting_id.is_not(None) | named.in_(select(counts.c.camera))
    unnamed = walks.c.source.startswith(_FROM_A_CAMERA) & walks.c.camera.is_(None)
    connection.execute(walks.update().where(unnamed, is_a_camera).values(camera=named))


def signatures(
    connection: Connection, subject_uids: Collection[str] | None
) -> Iterator[tuple[str, list[HeldWalk]]]:
    """Yields each subject's uid with its usable walks. None streams the whole gallery."""
    query = select(*walks.c["subject_uid", "id", "settled"], *_SIGNATURE)
    query = query.order_by(walks.c.subject_uid, walks.c.digest)
    if subject_uids is None:
        query = query.execution_options(yield_per=250)
    else:
        query = query.where(walks.c.subject_uid.in_(subject_uids))
    with connection.execute(query) as rows:
        for uid, own in groupby(rows, lambda row: row.subject_uid):
            yield uid, [HeldWalk(row.id, s, row.settled) for row in own if (s := _signature(row))]


def measurements_of(signature: Signature | None) -> dict[str, float]:
    found = signature.measurements if signature else {}
    return {name: value for name, value in found.items() if math.isfinite(value)}


def _have_the_same_times(stored: bytes, offered: bytes) -> bool:
    """Compares the frames of two walks with one digest. The clocks' origins do not matter."""
    first, second = Walk.from_bytes(stored), Walk.from_bytes(offered)
    pairs = zip(first.parts, second.parts, strict=True)
    return all(np.ptp(a.times_s - b.times_s) < SAME_TIME_S for a, b in pairs)


def derived(signature: Signature, samples: bytes | None) -> dict[str, Any]:
    return {
        "quality": asdict(signature.quality),
        "signature_version": SIGNATURE_VERSION,
        "signature": signature.to_bytes(),
        "samples": samples,
    }


def _signature(row: Row[Any]) -> Signature | None:
    """Returns None for a walk that is unusable, or that has yet to be measured again."""
    if row.signature and is_current(row.signature_version, row.quality["kinds"]):
        return Signature.from_bytes(row.signature).at(row.camera)
    return None


def _described(connection: Connection, **equal: str) -> list[EnrolledWalk]:
    columns = (
        *walks.c["id", "source", "created_at", "settled"],
        walks.c.sighting_id.label("sighting"),
    )
    query = select(*columns, *_SIGNATURE).filter_by(**equal).order_by(*_OLDEST_FIRST)
    return [
        EnrolledWalk(**row._asdict(), measurements=measurements_of(_signature(row)))
        for row in connection.execute(query)
    ]


def _no_such_walk(walk_id: str) -> NotFoundError:
    return NotFoundError(f"This subject has no walk with the id {walk_id!r}.")
