"""Snapshots: one small picture of the walker, from cameras that were asked for them.

A snapshot belongs to its live walk's row and is deleted with it, so retention and erasure reach it
exactly when they reach the walk's frames. Nothing copies it, and recognition never reads it.
"""

from collections.abc import Mapping

from sqlalchemy import Column, Connection, LargeBinary, Table, Text, select

from gaitway.store.live_walks import live_walks
from gaitway.store.schema import link, metadata

snapshots = Table(
    "snapshots",
    metadata,
    Column("walk_id", Text, link(f"{live_walks.name}.id"), primary_key=True),
    Column("jpeg", LargeBinary, nullable=False),
)


def put(connection: Connection, jpegs: Mapping[str, bytes | None]) -> None:
    """Replaces live walks' snapshots, in the transaction that stores the walks. None deletes."""
    if jpegs:
        connection.execute(snapshots.delete().where(snapshots.c.walk_id.in_(jpegs)))
    if rows := [{"walk_id": walk_id, "jpeg": jpeg} for walk_id, jpeg in jpegs.items() if jpeg]:
        connection.execute(snapshots.insert(), rows)


def get(connection: Connection, walk_id: str) -> bytes | None:
    jpeg: bytes | None = connection.scalar(select(snapshots.c.jpeg).filter_by(walk_id=walk_id))
    return jpeg
