"""Walks past cameras: the queue between the feature service and matching.

Deleting a row deletes the walk for good, since `consumed` remembers its frames' numbers.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
    select,
    true,
)

from gaitway.errors import ConflictError
from gaitway.store.schema import Instant, metadata
from gaitway.walk import Walk

live_walks = Table(
    "live_walks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("camera", Text, nullable=False),
    Column("started_at", Instant, nullable=False),
    Column("ended_at", Instant, nullable=False),
    Column("stored_at", Instant, nullable=False),
    Column("pending", Boolean, nullable=False),
    Column("reason", Text),
    Column("cause", Text),
    Column("signature_version", Integer, nullable=False),
    Column("signature", LargeBinary),
    Column("frames", LargeBinary, nullable=False),
    Column("received_at", Instant),
    Column("direction", Text),
    Index(None, "pending", "stored_at"),
)


@dataclass(frozen=True)
class LiveWalk:
    """A walk past a camera. An unusable one has a `reason` and a `cause`, and no `signature`.

    revision: 1, and one more each time that more of the walk has arrived.
    received_at: when its first frames reached the server, if that is known.
    direction: `in` or `out`, if it crossed its camera's line.
    """

    id: str
    revision: int
    camera: str
    started_at: datetime
    ended_at: datetime
    stored_at: datetime
    signature_version: int
    signature: bytes | None
    reason: str | None
    cause: str | None
    received_at: datetime | None = None
    direction: str | None = None


_FACTS = [live_walks.c[field.name] for field in fields(LiveWalk)]
# Without the order, Postgres may scan the whole table in the hope of an early hit.
_FIRST_PENDING = (
    select(live_walks.c.id).filter_by(pending=true()).order_by(live_walks.c.stored_at).limit(1)
)


def put(connection: Connection, walks: Sequence[tuple[LiveWalk, bytes]]) -> None:
    """Stores walks with their frames, for matching to claim. A revision replaces the one before."""
    new = []
    for walk, frames in walks:
        row = vars(walk) | {"frames": frames, "pending": True}
        if walk.revision == 1:
            new.append(row)
            continue
        before = live_walks.c.id == walk.id, live_walks.c.revision == walk.revision - 1
        if not connection.execute(live_walks.update().where(*before).values(row)).rowcount:
            raise ConflictError("The walk was changed or deleted meanwhile.")
    if new:
        connection.execute(live_walks.insert(), new)


def claim(connection: Connection, limit: int) -> list[LiveWalk]:
    """Returns the oldest unmatched walks that no other transaction holds.

    They count as matched once this transaction commits, so store their sightings in it too.
    """
    rows = connection.execute(
        select(*_FACTS)
        .where(live_walks.c.pending == true())
        .order_by(live_walks.c.stored_at)
        .limit(limit)
        .with_for_update(skip_locked=True)
    )
    walks = [LiveWalk(*row) for row in rows]
    if walks:
        claimed = live_walks.c.id.in_([walk.id for walk in walks])
        connection.execute(live_walks.update().where(claimed).values(pending=False))
    return walks


def any_pending(connection: Connection) -> bool:
    """Returns whether a walk awaits matching. It only reads, so an idle matcher may poll it."""
    return connection.scalar(_FIRST_PENDING) is not None


def get(connection: Connection, walk_id: str) -> tuple[LiveWalk, Walk] | None:
    query = select(live_walks.c.frames, *_FACTS).where(live_walks.c.id == walk_id)
    row = connection.execute(query).first()
    return row and (LiveWalk(*row[1:]), Walk.from_bytes(row[0]))


def frames(connection: Connection, walk_id: str) -> Walk | None:
    found = get(connection, walk_id)
    return found and found[1]


def delete(connection: Connection, ids: Collection[str]) -> None:
    connection.execute(live_walks.delete().where(live_walks.c.id.in_(ids)))


def delete_before(connection: Connection, cutoff: datetime, limit: int) -> int:
    """Deletes up to `limit` walks that have been matched, and returns how many."""
    old = select(live_walks.c.id).where(
        live_walks.c.pending == false(), live_walks.c.stored_at < cutoff
    )
    gone = live_walks.delete().where(live_walks.c.id.in_(old.limit(limit)))
    return connection.execute(gone).rowcount
