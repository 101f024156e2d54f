"""Webhooks, and the queue of events that each has yet to get."""

import base64
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import httpx
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Connection,
    Index,
    Integer,
    Row,
    Table,
    Text,
    func,
    select,
)

from gaitway.documents.events import IssuedWebhook, NewWebhook, Webhook
from gaitway.errors import NotFoundError
from gaitway.store import cursors, feed, removals, subjects
from gaitway.store.events import Entry
from gaitway.store.schema import Instant, link, metadata, now, random_id

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("events", JSON, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("last_attempt_at", Instant),
    Column("last_error", Text),
    Column("name", Text),
    Column("cameras", JSON),
    Column("subject_uids", JSON),
    Column("rules", JSON),
)
deliveries = Table(
    "deliveries",
    metadata,
    Column("webhook_id", Text, link("webhooks.id"), primary_key=True),
    Column("event_id", BigInteger, link("events.id"), primary_key=True, index=True),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Instant, nullable=False),
    Index(None, "webhook_id", "due_at"),
)


@dataclass(frozen=True)
class Delivery:
    webhook_id: str
    event_id: int
    attempts: int
    url: str
    secret: str


def create(connection: Connection, new: NewWebhook) -> IssuedWebhook:
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    row = new.model_dump(mode="json", exclude={"subjects"})
    row |= {"id": random_id(), "secret": secret, "created_at": now()}
    row["subject_uids"] = feed.resolve(connection, new.subjects, new.rules)
    connection.execute(webhooks.insert(), row)
    return IssuedWebhook(**vars(_described(connection, row)), secret=secret)


def every(snapshot: Connection) -> list[Webhook]:
    queued = select(func.count()).where(deliveries.c.webhook_id == webhooks.c.id)
    query = select(webhooks, queued.label("queued")).order_by(webhooks.c.created_at)
    unread, _ = cursors.unread(snapshot, cursors.WEBHOOKS)
    return [
        _described(snapshot, row._asdict(), row.queued + len(_wanted(snapshot, row, unread)))
        for row in snapshot.execute(query).all()
    ]


def names(connection: Connection) -> dict[str, str]:
    return {row.id: row.name for row in connection.execute(select(*webhooks.c["id", "name"]))}


def delete(connection: Connection, webhook_id: str) -> Webhook:
    deletion = webhooks.delete().filter_by(id=webhook_id).returning(webhooks)
    for row in connection.execute(deletion).mappings().all():
        return _described(connection, row)
    raise NotFoundError(f"There is no webhook with the id {webhook_id!r}.")


def enqueue(connection: Connection, entries: Sequence[Entry]) -> None:
    listeners = select(webhooks).with_for_update(read=True, key_share=True)
    rows = [
        {"webhook_id": hook.id, "event_id": entry.id, "attempts": 0, "due_at": now()}
        for hook in connection.execute(listeners).all()
        for entry in _wanted(connection, hook, entries)
    ]
    if rows:
        connection.execute(deliveries.insert(), rows)


def with_work_due(connection: Connection) -> Sequence[str]:
    due = select(1).where(deliveries.c.webhook_id == webhooks.c.id, deliveries.c.due_at <= now())
    return connection.scalars(select(webhooks.c.id).where(due.exists())).all()


def claim(connection: Connection, webhook_id: str, lease: timedelta) -> Delivery | None:
    """Returns the next delivery that is due. If its sender dies, it is due again after `lease`."""
    row = connection.execute(
        select(*deliveries.c["webhook_id", "event_id", "attempts"], *webhooks.c["url", "secret"])
        .join_from(deliveries, webhooks)
        .where(deliveries.c.webhook_id == webhook_id, deliveries.c.due_at <= now())
        .order_by(deliveries.c.due_at, deliveries.c.event_id)
        .limit(1)
        .with_for_update(skip_locked=True, of=deliveries)
    ).first()
    if row is None:
        return None
    delivery = Delivery(*row)
    _put_off(connection, delivery, lease)
    return delivery


def settle(
    connection: Connection, delivery: Delivery, error: str | None, retry_in: timedelta | None
) -> None:
    outcome = webhooks.update().values(last_attempt_at=now(), last_error=error)
    connection.execute(outcome.where(webhooks.c.id == delivery.webhook_id))
    if retry_in is None:
        done = deliveries.delete().filter_by(webhook_id=delivery.webhook_id)
        connection.execute(done.filter_by(event_id=delivery.event_id))
    else:
        _put_off(connection, delivery, retry_in)


def _wanted(connection: Connection, hook: Row[Any], entries: Sequence[Entry]) -> list[Entry]:
    wanted = feed.Filter(hook.events, hook.cameras, hook.subject_uids, hook.rules)
    return wanted.apply(connection, [entry for entry in entries if entry.at >= hook.created_at])


def _described(connection: Connection, row: Mapping[Any, Any], waiting: int = 0) -> Webhook:
    """Hides the address's password. A user name without a password may be a token, so it is too."""
    url, shown = httpx.URL(row["url"]), row["url"]
    if url.userinfo:
        user, _, password = url.userinfo.partition(b":")
        login = f"{user.decode()}:***" if password else "***"
        shown = str(url.copy_with(userinfo=b"")).replace("://", f"://{login}@", 1)
    uids = row["subject_uids"]
    ids = uids and subjects.ids_of(connection, removals.with_merged(connection, uids))
    name = row["name"] or url.netloc.decode()
    return Webhook(**{**row, "url": shown, "name": name}, subjects=ids, waiting=waiting)


def _put_off(connection: Connection, delivery: Delivery, delay: timedelta) -> None:
    connection.execute(
        deliveries.update()
        .filter_by(webhook_id=delivery.webhook_id, event_id=delivery.event_id)
        .values(attempts=delivery.attempts + 1, due_at=now() + delay)
    )
