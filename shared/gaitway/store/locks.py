"""Locks that span replicas and last until their transaction ends.

SQLite needs none: it has one writer at a time, and `Database.write` takes that turn first.
"""

from enum import IntEnum

from sqlalchemy import Connection, func, select

from gaitway.store.schema import is_postgres

_GAITWAY = int.from_bytes(b"gait")


class Lock(IntEnum):
    MIGRATION = 1
    FIT = 2
    KEYS = 3
    RETENTION = 4
    SUBJECTS = 5
    """Shared by whoever writes rows that name a subject; held exclusively to remove a subject."""
    LINKS = 20
    """Held to change visitors, or many sightings at once. Take it after `SUBJECTS` and
    before `RETENTION`."""
    SECOND_LOOK = 21


def hold(connection: Connection, lock: Lock, *, shared: bool = False) -> None:
    if is_postgres(connection):
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        connection.execute(select(take(_GAITWAY, lock.value)))


def try_to_hold(connection: Connection, lock: Lock) -> bool:
    attempt = select(func.pg_try_advisory_xact_lock(_GAITWAY, lock.value))
    return not is_postgres(connection) or bool(connection.scalar(attempt))
