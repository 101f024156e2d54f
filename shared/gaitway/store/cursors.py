"""How far each of the server's own readers has got in the event log."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from sqlalchemy import BigInteger, Column, Connection, Table, Text, bindparam, select

from gaitway.store import events
from gaitway.store.database import Database
from gaitway.store.events import Entry
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import Instant, metadata, now, upsert

cursors = Table(
    "cursors",
    metadata,
    Column("reader", Text, primary_key=True),
    Column("event_id", BigInteger, nullable=False),
    Column("holder", Text),
    Column("held_until", Instant),
)

RULES, WEBHOOKS, MQTT = "rules", "webhooks", "mqtt"

_IS_BEHIND = select(
    cursors.c.event_id < select(events.event_counter.c.latest).scalar_subquery()
).filter_by(reader=bindparam("reader"))


def unread(connection: Connection, reader: str) -> tuple[Sequence[Entry], int]:
    """Returns the reader's next entries, and the id to `advance` to once they are dealt with."""
    position = connection.execute(select(cursors.c.event_id).filter_by(reader=reader)).scalar_one()
    return events.after(connection, position)


def advance(connection: Connection, reader: str, event_id: int) -> None:
    behind = cursors.update().filter_by(reader=reader).where(cursors.c.event_id < event_id)
    connection.execute(behind.values(event_id=event_id))


def is_behind(connection: Connection, reader: str) -> bool:
    """It only reads, so an idle reader may poll it."""
    return bool(connection.scalar(_IS_BEHIND, {"reader": reader}))


def follow(
    database: Database, reader: str, handle: Callable[[Connection, Sequence[Entry]], None]
) -> bool:
    """Handles the next entries exactly once among all replicas, and says whether more may wait.

    What `handle` writes is committed together with the cursor.
    """
    with database.read() as connection:
        if not is_behind(connection, reader):
            return False
    with database.write() as connection:
        # Neither erasure nor retention deletes an entry while it is being handled.
        hold(connection, Lock.SUBJECTS, shared=True)
        hold(connection, Lock.RETENTION, shared=True)
        turn = select(cursors.c.reader).filter_by(reader=reader).with_for_update(skip_locked=True)
        if connection.scalar(turn) is None:
            return False
        entries, last_id = unread(connection, reader)
        handle(connection, entries)
        advance(connection, reader, last_id)
    return len(entries) == events.AT_A_TIME


def lease(connection: Connection, reader: str, holder: str, span: timedelta) -> bool:
    """Takes or renews the sole right to a cursor, for a reader that works outside transactions.

    A cursor that is new starts at the end of the log.
    """
    held = {"holder": holder, "held_until": now() + span}
    new = upsert(connection, cursors).values(
        reader=reader, event_id=events.latest_id(connection), **held
    )
    is_free = (cursors.c.holder == holder) | (cursors.c.held_until <= now())
    taking = new.on_conflict_do_update(index_elements=["reader"], set_=held, where=is_free)
    return connection.scalar(taking.returning(cursors.c.holder)) is not None
