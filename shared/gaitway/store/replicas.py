"""Which version of the model each running process is using."""

from datetime import timedelta

from sqlalchemy import BigInteger, Column, Connection, Table, Text, select

from gaitway.store.schema import Instant, metadata, now, upsert

SILENCE = timedelta(seconds=8)
"""A process that has not reported for this long is taken to have ended."""

replicas = Table(
    "replicas",
    metadata,
    Column("id", Text, primary_key=True),
    Column("model_version", BigInteger, nullable=False),
    Column("seen_at", Instant, nullable=False),
)


def report(connection: Connection, replica_id: str, model_version: int) -> None:
    news = {"model_version": model_version, "seen_at": now()}
    insert = upsert(connection, replicas).values(id=replica_id, **news)
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=news))


def forget(connection: Connection, replica_id: str) -> None:
    """Deletes this replica's row, and those of replicas that have been silent for a day."""
    gone = (replicas.c.id == replica_id) | (replicas.c.seen_at < now() - timedelta(days=1))
    connection.execute(replicas.delete().where(gone))


def any_behind(connection: Connection, model_version: int) -> bool:
    behind = select(replicas.c.id).where(
        replicas.c.model_version < model_version, replicas.c.seen_at > now() - SILENCE
    )
    return bool(connection.scalar(behind))
