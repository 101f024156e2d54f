"""Which key did what, and when. The database itself refuses to change or delete an entry.

Entries outlive erasure, so they name a subject by its random uid and hold nothing biometric.
"""

from typing import Any

from sqlalchemy import JSON, Column, Connection, Table, Text

from gaitway.store.database import Database
from gaitway.store.keys import Caller
from gaitway.store.schema import Instant, Serial, metadata, now

audit = Table(
    "audit",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("key_id", Text),
    Column("action", Text, nullable=False),
    Column("subject_uid", Text, index=True),
    Column("detail", JSON, nullable=False),
)
_INSERT = audit.insert()


def record(
    connection: Connection,
    caller: Caller | None,
    action: str,
    subject_uid: str | None = None,
    **detail: Any,
) -> None:
    """Logs a change. The entry commits with the caller's transaction."""
    entry = {"at": now(), "key_id": caller and caller.key_id, "action": action}
    connection.execute(_INSERT, entry | {"subject_uid": subject_uid, "detail": detail})


def note(
    database: Database, caller: Caller, action: str, subject_uid: str | None = None, **detail: Any
) -> None:
    """Logs a read or a search. The entry commits at once, without waiting for the disk."""
    with database.write(synced=False) as connection:
        record(connection, caller, action, subject_uid, **detail)
