"""Each camera's last report on its health, and the malformed entries of its stream."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    LargeBinary,
    Table,
    Text,
    false,
    func,
    select,
)

from gaitway.store.schema import Instant, metadata, upsert

cameras = Table(
    "cameras",
    metadata,
    Column("name", Text, primary_key=True),
    Column("heard_at", Instant, nullable=False),
    Column("last_frame_at", Instant),
    Column("kinds", JSON, nullable=False),
    Column("fps", Double),
    Column("problem", Text),
    Column("clock_error_s", Double),
    Column("dropped_frames", BigInteger, nullable=False),
    Column("announced_online", Boolean, nullable=False, default=False),
    Column("label", Text),
    Column("has_line", Boolean, nullable=False, server_default=false()),
    Column("snapshots", Boolean, nullable=False, server_default=false()),
)
rejected_entries = Table(
    "rejected_entries",
    metadata,
    Column("camera", Text, primary_key=True),
    Column("entry_id", Text, primary_key=True),
    Column("at", Instant, nullable=False, index=True),
    Column("reason", Text, nullable=False),
    Column("size_bytes", BigInteger, nullable=False),
    Column("head", LargeBinary, nullable=False),
)

REJECTED_KEPT = 100
"""How many rejected entries are kept for each camera."""


@dataclass(frozen=True)
class Health:
    name: str
    heard_at: datetime
    last_frame_at: datetime | None
    kinds: list[str]
    fps: float | None
    problem: str | None
    clock_error_s: float | None
    dropped_frames: int
    label: str | None = None
    has_line: bool = False
    snapshots: bool = False


@dataclass(frozen=True)
class Rejection:
    """`head` is the entry's first bytes: enough to tell what it was, and less than a skeleton."""

    camera: str
    entry_id: str
    at: datetime
    reason: str
    size_bytes: int
    head: bytes


_HEALTH = [cameras.c[field.name] for field in fields(Health)]


def report(connection: Connection, healths: Sequence[Health]) -> None:
    insert = upsert(connection, cameras)
    changes = {column.name: insert.excluded[column.name] for column in _HEALTH[1:]}
    # A worker that has just taken a camera over has not seen its last frame.
    last_frame_at = func.coalesce(insert.excluded.last_frame_at, cameras.c.last_frame_at)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["name"], set_=changes | {"last_frame_at": last_frame_at}
        ),
        sorted(map(vars, healths), key=lambda row: row["name"]),
    )


def every(connection: Connection) -> list[tuple[Health, bool]]:
    """Returns each camera's health, and whether the last event about it said it was online."""
    rows = connection.execute(select(cameras.c.announced_online, *_HEALTH))
    return [(Health(*row[1:]), row[0]) for row in rows]


def announce(connection: Connection, names: Collection[str], *, online: bool) -> list[str]:
    """Stores the state, and returns the cameras whose state changed. Only one replica gets each."""
    unlocked = select(cameras.c.name).where(
        cameras.c.name.in_(names), cameras.c.announced_online != online
    )
    change = cameras.update().where(cameras.c.name.in_(unlocked.with_for_update(skip_locked=True)))
    return list(connection.scalars(change.values(announced_online=online).returning(_HEALTH[0])))


def forget(connection: Connection, name: str) -> bool:
    connection.execute(rejected_entries.delete().where(rejected_entries.c.camera == name))
    return bool(connection.execute(cameras.delete().where(cameras.c.name == name)).rowcount)


def set_aside(connection: Connection, rejections: Sequence[Rejection]) -> None:
    table = rejected_entries
    connection.execute(upsert(connection, table).on_conflict_do_nothing(), [*map(vars, rejections)])
    for camera in {rejection.camera for rejection in rejections}:
        its = table.c.camera == camera
        newest = select(table.c.entry_id).where(its).order_by(table.c.at.desc())
        older = table.c.entry_id.not_in(newest.limit(REJECTED_KEPT))
        connection.execute(table.delete().where(its, older))


def rejections_of(connection: Connection, camera: str) -> list[Rejection]:
    query = select(rejected_entries).where(rejected_entries.c.camera == camera)
    rows = connection.execute(query.order_by(rejected_entries.c.at.desc()))
    return [Rejection(*row) for row in rows]


def forget_rejections_before(connection: Connection, cutoff: datetime) -> None:
    connection.execute(rejected_entries.delete().where(rejected_entries.c.at < cutoff))
