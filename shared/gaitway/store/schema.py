"""What all tables share, and the few statements in which SQLite and Postgres differ."""

import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    TypeDecorator,
)
from sqlalchemy.dialects import postgresql, sqlite

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_key",
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_link_%(column_0_name)s",
    }
)

# SQLite counts a key up by itself only if its type is spelled INTEGER, which is 64 bits there.
Serial = BigInteger().with_variant(Integer(), "sqlite")


class Instant(TypeDecorator[datetime]):
    """A moment, always read back in UTC. SQLite by itself would drop the zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def link(target: str) -> ForeignKey:
    """Returns a foreign key that cascades deletes. Erasure and retention rely on that."""
    return ForeignKey(target, ondelete="CASCADE")


def now() -> datetime:
    return datetime.now(UTC)


def random_id() -> str:
    return secrets.token_hex(8)


def in_batches(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    """Splits ids into batches that fit within a statement's limit on parameters."""
    return (ids[start : start + 1000] for start in range(0, len(ids), 1000))


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """Returns an INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return postgresql.insert(table) if is_postgres(connection) else sqlite.insert(table)


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"
