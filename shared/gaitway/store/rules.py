"""Rules. They hold their subjects' uids, so a new id changes nothing.

A uid that is no subject's matches nobody. Only null stands for every subject.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Boolean, Column, Connection, Double, Row, Table, Text, func, select

from gaitway import limits
from gaitway.documents.rules import DraftRule, Hours, NewRule, Rule, RuleChange
from gaitway.errors import ConflictError, InvalidInputError, NotFoundError
from gaitway.store import audit, subjects
from gaitway.store.events import events
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import Instant, metadata, now, random_id

rules = Table(
    "rules",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("on", Text, nullable=False),
    Column("subject_uids", JSON),
    Column("cameras", JSON),
    Column("direction", Text),
    Column("hours", JSON),
    Column("cooldown_s", Double, nullable=False),
    Column("enabled", Boolean, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("enabled_at", Instant, nullable=False),
)


@dataclass(frozen=True)
class Conditions:
    """What a rule asks of a sighting."""

    on: str
    subject_uids: frozenset[str] | None
    cameras: frozenset[str] | None
    direction: str | None
    hours: Hours | None
    cooldown_s: float


@dataclass(frozen=True)
class StoredRule:
    id: str
    conditions: Conditions
    enabled_at: datetime | None
    """None while it is switched off."""


def begin(connection: Connection) -> None:
    """Holds off erasures, merges, other changes of rules and the log's readers until the commit."""
    hold(connection, Lock.SUBJECTS, shared=True)
    hold(connection, Lock.RETENTION)


def create(connection: Connection, new: NewRule) -> Rule:
    if connection.execute(select(func.count()).select_from(rules)).scalar_one() >= limits.RULES:
        raise ConflictError(f"There are {limits.RULES} rules already, which is the limit.")
    ours = {"id": (rule_id := random_id()), "created_at": now(), "enabled_at": now()}
    connection.execute(rules.insert(), ours | _columns(connection, new.model_dump()))
    return get(connection, rule_id)


def change(connection: Connection, rule_id: str, wanted: RuleChange) -> Rule:
    before = _row(connection, rule_id)._asdict()
    after = before | _columns(connection, wanted.model_dump(exclude_unset=True))
    if after["on"] == "stranger" and after["subject_uids"] is not None:
        raise InvalidInputError("A rule on strangers takes no subjects; set `subjects` to null.")
    if not before["enabled"]:
        after["enabled_at"] = now()
    connection.execute(rules.update().filter_by(id=rule_id).values(after))
    return get(connection, rule_id)


def delete(connection: Connection, rule_id: str) -> None:
    """Deletes a rule with its alerts, their events and their waiting webhooks."""
    connection.execute(events.delete().filter_by(rule_id=rule_id))
    if not connection.execute(rules.delete().filter_by(id=rule_id)).rowcount:
        raise no_such_rule(rule_id)


def get(connection: Connection, rule_id: str) -> Rule:
    return _described(connection, _row(connection, rule_id))


def every(connection: Connection) -> list[Rule]:
    return [_described(connection, row) for row in connection.execute(select(rules)).all()]


def names(connection: Connection) -> dict[str, str]:
    return {row.id: row.name for row in connection.execute(select(rules.c.id, rules.c.name))}


def stored(connection: Connection) -> list[StoredRule]:
    return [
        StoredRule(row.id, _conditions(row._asdict()), row.enabled_at if row.enabled else None)
        for row in connection.execute(select(rules).order_by(rules.c.created_at))
    ]


def conditions_of(connection: Connection, rule: Rule | DraftRule) -> Conditions:
    return _conditions(_columns(connection, rule.model_dump()))


def move(connection: Connection, from_uid: str, to_uid: str) -> None:
    for rule_id, others in _naming(connection, from_uid).items():
        _set_subjects(connection, rule_id, {*others, to_uid})


def forget_subject(connection: Connection, uid: str) -> None:
    """Takes the subject out of rules. One about nobody else is deleted: its name may be theirs."""
    for rule_id, others in _naming(connection, uid).items():
        if subjects.ids_of(connection, others):
            _set_subjects(connection, rule_id, others)
        else:
            delete(connection, rule_id)
            audit.record(connection, None, "delete-rule", uid, rule=rule_id, cause="erasure")


def no_such_rule(rule_id: str) -> NotFoundError:
    return NotFoundError(f"There is no rule with the id {rule_id!r}.")


def _row(connection: Connection, rule_id: str) -> Row[Any]:
    if (row := connection.execute(select(rules).filter_by(id=rule_id)).first()) is None:
        raise no_such_rule(rule_id)
    return row


def _columns(connection: Connection, fields: dict[str, Any]) -> dict[str, Any]:
    if "subjects" in fields:
        fields["subject_uids"] = subjects.uids_of(connection, fields.pop("subjects"))
    return fields


def _conditions(row: dict[str, Any]) -> Conditions:
    uids, cameras = (
        None if row[name] is None else frozenset(row[name]) for name in ("subject_uids", "cameras")
    )
    hours = row["hours"] and Hours(**row["hours"])
    return Conditions(row["on"], uids, cameras, row["direction"], hours, row["cooldown_s"])


def _described(connection: Connection, row: Row[Any]) -> Rule:
    ids = row.subject_uids and subjects.ids_of(connection, row.subject_uids)
    return Rule(**row._asdict(), subjects=ids)


def _naming(connection: Connection, uid: str) -> dict[str, set[str]]:
    """Returns the other subjects of each rule that names this one."""
    rows = connection.execute(select(rules.c.id, rules.c.subject_uids))
    return {rule_id: set(uids) - {uid} for rule_id, uids in rows if uid in (uids or ())}


def _set_subjects(connection: Connection, rule_id: str, uids: Collection[str]) -> None:
    connection.execute(rules.update().filter_by(id=rule_id).values(subject_uids=sorted(uids)))
