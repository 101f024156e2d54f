"""The log behind `/events`, rules, webhooks and MQTT.

Ids come from a locked counter row, so they commit in order and a reader's cursor skips nothing.
An event points at its sighting and holds no copy, so it leaves whenever the sighting does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Integer,
    Row,
    Table,
    Text,
    exists,
    select,
)

from gaitway.documents.events import EventType
from gaitway.store.schema import Instant, link, metadata, now

event_counter = Table(
    "event_counter",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("latest", BigInteger, nullable=False),
)
events = Table(
    "events",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("type", Text, nullable=False),
    Column("at", Instant, nullable=False, index=True),
    Column("sighting_id", Text, link("sightings.id"), index=True),
    Column("subject_uid", Text, link("subjects.uid"), index=True),
    Column("data", JSON, nullable=False),
    # With `sighting_id`, it points at an alert.
    Column("rule_id", Text, index=True),
)

AT_A_TIME = 200
TIME_TO_RETRACT = timedelta(minutes=1)
"""How long listeners are given to hear that a sighting has lost its name."""
_LATEST = select(event_counter.c.latest)

Entry = Row[Any]
"""A row of the table `events`."""

HINDSIGHT = {"hindsight": True}
"""In the `data` of an event from looking back over held sightings, which raises no new alert."""


@dataclass(frozen=True)
class NewEvent:
    """An event to publish. If `data` names a subject, set `subject_uid` so erasure finds it."""

    type: EventType
    data: dict[str, Any] = field(default_factory=dict)
    sighting_id: str | None = None
    subject_uid: str | None = None
    rule_id: str | None = None


def is_hindsight(entry: Entry) -> bool:
    return bool(HINDSIGHT.items() <= entry.data.items())


def replacing(earlier_uid: str | None) -> dict[str, str]:
    """Returns `data` that says whom a sighting showed before, so that their listeners are told."""
    return {"earlier_uid": earlier_uid} if earlier_uid else {}


def is_being_retracted(sighting_id: ColumnElement[str]) -> ColumnElement[bool]:
    """Returns the condition that a recent event took a subject's name off the sighting."""
    return exists().where(
        events.c.sighting_id == sighting_id,
        events.c.at > now() - TIME_TO_RETRACT,
        events.c.data["earlier_uid"].as_string().is_not(None),
    )


def publish(connection: Connection, batch: Sequence[NewEvent]) -> None:
    """Appends events. Other publishers wait for the commit, so call it late in a transaction."""
    if not batch:
        return
    advance = event_counter.update().values(latest=event_counter.c.latest + len(batch))
    last = connection.execute(advance.returning(event_counter.c.latest)).scalar_one()
    numbered = enumerate(batch, last - len(batch) + 1)
    rows = [{"id": number, "at": now(), **vars(event)} for number, event in numbered]
    connection.execute(events.insert(), rows)


def after(connection: Connection, event_id: int) -> tuple[Sequence[Entry], int]:
    """Returns the next entries of the log, and the id to go on from."""
    latest = latest_id(connection)
    query = select(events).where(events.c.id > event_id, events.c.id <= latest)
    entries = connection.execute(query.order_by(events.c.id).limit(AT_A_TIME)).all()
    return entries, entries[-1].id if len(entries) == AT_A_TIME else latest


def by_ids(connection: Connection, ids: Sequence[int]) -> Sequence[Entry]:
    query = select(events).where(events.c.id.in_(ids))
    return connection.execute(query.order_by(events.c.id)).all()


def latest_id(connection: Connection) -> int:
    return int(connection.execute(_LATEST).scalar_one())


def move(connection: Connection, from_uid: str, to_uid: str) -> None:
    connection.execute(events.update().filter_by(subject_uid=from_uid).values(subject_uid=to_uid))


def expire(connection: Connection, before: datetime, limit: int) -> int:
    old = select(events.c.id).where(events.c.at < before).limit(limit)
    return connection.execute(events.delete().where(events.c.id.in_(old))).rowcount
