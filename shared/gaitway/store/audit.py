"""Which key did what, and when. The database itself refuses to change or delete an entry.

Entries outlive erasure, so they name a subject by its random uid and hold nothing biometric.
"""

from typing import Any

from sqlalchemy import JSON, Column, Connection, Table, Text, bindparam, exists, select

from gaitway.documents.keys import AuditEntry
from gaitway.store.database import Database
from gaitway.store.keys import IN_USE, Caller, keys
from gaitway.store.schema import Instant, Serial, metadata, now
from gaitway.store.state import gallery_state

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
_ENTRY = {column.name: bindparam(column.name, type_=column.type) for column in audit.c[1:]}
_IF_CURRENT = _INSERT.from_select(
    list(_ENTRY),
    select(*_ENTRY.values()).where(
        exists().where(keys.c.id == _ENTRY["key_id"], IN_USE),
        exists().where(gallery_state.c.revision == bindparam("revision")),
    ),
).returning(audit.c.id)


def record(
    connection: Connection,
    caller: Caller | None,
    action: str,
    subject_uid: str | None = None,
    **detail: Any,
) -> None:
    """For a change: the entry commits with it."""
    connection.execute(_INSERT, _entry(caller, action, subject_uid, detail))


def note(
    database: Database, caller: Caller, action: str, subject_uid: str | None = None, **detail: Any
) -> None:
    """For a look or a search: the entry commits before the answer leaves."""
    database.jot(_INSERT, _entry(caller, action, subject_uid, detail))


def note_if_current(
    database: Database,
    caller: Caller,
    revision: int,
    action: str,
    subject_uid: str | None,
    **detail: Any,
) -> bool:
    """As `note`, if the caller's key is still in use and the gallery is still at that revision."""
    entry = _entry(caller, action, subject_uid, detail)
    return bool(database.jot(_IF_CURRENT, entry | {"revision": revision}))


def latest(
    connection: Connection, limit: int | None, before_id: int | None = None, **equal: str | None
) -> list[AuditEntry]:
    query = (
        select(audit, keys.c.name.label("key_name"))
        .outerjoin_from(audit, keys, audit.c.key_id == keys.c.id)
        .where(*(audit.c[name] == value for name, value in equal.items() if value is not None))
        .order_by(audit.c.id.desc())
        .limit(limit)
    )
    if before_id is not None:
        query = query.where(audit.c.id < before_id)
    return [AuditEntry.model_validate(row) for row in connection.execute(query).mappings()]


def _entry(
    caller: Caller | None, action: str, subject_uid: str | None, detail: dict[str, Any]
) -> dict[str, Any]:
    who = {"key_id": caller and caller.key_id, "subject_uid": subject_uid}
    return {"at": now(), "action": action, "detail": detail, **who}
