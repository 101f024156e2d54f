"""Reads the audit log, with today's names for the keys, webhooks, rules and subjects in it."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Row, func, select

from gaitway.documents.keys import AuditEntry, AuditFilter
from gaitway.store import removals, rules, webhooks
from gaitway.store.audit import audit
from gaitway.store.keys import keys
from gaitway.store.subjects import find_uid, subjects

_removals = removals.removals
_WITH_NAMES = (
    select(
        audit,
        keys.c.name.label("key_name"),
        subjects.c.id.label("subject"),
        subjects.c.name.label("subject_name"),
    )
    .outerjoin_from(audit, keys, audit.c.key_id == keys.c.id)
    .outerjoin(_removals, (audit.c.subject_uid == _removals.c.uid) & ~_removals.c.erased)
    .outerjoin(
        subjects, subjects.c.uid == func.coalesce(_removals.c.merged_into, audit.c.subject_uid)
    )
    .order_by(audit.c.id.desc())
)


def latest(
    connection: Connection, wanted: AuditFilter, before_id: int | None, limit: int | None
) -> list[AuditEntry]:
    query = _WITH_NAMES.where(*_conditions(connection, wanted)).limit(limit)
    if before_id is not None:
        query = query.where(audit.c.id < before_id)
    rows = connection.execute(query).all()
    names = _names_of_targets(connection, rows)
    return [
        AuditEntry(**row._asdict(), target_name=names.get(_target(row), row.detail.get("name")))
        for row in rows
    ]


def _conditions(connection: Connection, wanted: AuditFilter) -> list[ColumnElement[bool]]:
    def starting_with(start: str, *columns: Column[str]) -> set[str]:
        queries = (select(c).where(c.startswith(start, autoescape=True)) for c in columns)
        return {start, *(found for query in queries for found in connection.scalars(query))}

    def about(uids: Collection[str]) -> ColumnElement[bool]:
        return audit.c.subject_uid.in_(removals.with_merged(connection, uids))

    conditions = []
    if wanted.action is not None:
        conditions.append(audit.c.action == wanted.action)
    if wanted.key_id is not None:
        conditions.append(audit.c.key_id.in_(starting_with(wanted.key_id, keys.c.id)))
    if wanted.subject_uid is not None:
        conditions.append(about(starting_with(wanted.subject_uid, subjects.c.uid, _removals.c.uid)))
    if wanted.subject is not None:
        uid = find_uid(connection, wanted.subject)
        conditions.append(about([uid] if uid else []))
    return conditions


def _target(entry: Row[Any]) -> str:
    """Returns the id of the key, webhook or rule that the entry is about, or an empty string."""
    detail = entry.detail
    return str(detail.get("key") or detail.get("webhook") or detail.get("rule") or "")


def _names_of_targets(connection: Connection, entries: Collection[Row[Any]]) -> dict[str, str]:
    named_keys = select(keys.c.id, keys.c.name).where(keys.c.id.in_(set(map(_target, entries))))
    names = {key.id: key.name for key in connection.execute(named_keys)}
    return names | rules.names(connection) | webhooks.names(connection)
