"""Snapshots: one small picture of the walker, from cameras that were asked for them.

A snapshot belongs to its live walk's row and is deleted with it, so retention and erasure reach it
exactly when they reach the walk's frames. Nothing copies it, and recognition never reads it.
"""

from sqlalchemy import Column, Connection, LargeBinary, Table, Text, select

from gaitway.store.live_walks import live_walks
from gaitway.store.schema import link, metadata, upsert

snapshots = Table(
    "snapshots",
    metadata,
    Column("walk_id", Text, link(f"{live_walks.name}.id"), primary_key=True),
    Column("jpeg", LargeBinary, nullable=False),
)


def put(connection: Connection, walk_id: str, jpeg: bytes) -> None:
    """Stores or replaces the snapshot of a live walk, in the transaction that stores the walk."""
    insert = upsert(connection, snapshots).values(walk_id=walk_id, jpeg=jpeg)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["walk_id"], set_={"jpeg": jpeg})
    )


def get(connection: Connection, walk_id: str) -> bytes | None:
    jpeg: bytes | None = connection.scalar(select(snapshots.c.jpeg).filter_by(walk_id=walk_id))
    return jpeg
