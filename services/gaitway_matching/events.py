"""`/events`: the event log as server-sent events."""

import json
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

import anyio
from anyio import to_thread
from fastapi import APIRouter, Depends, Header, Query
from fastapi.responses import StreamingResponse

from gaitway.documents.base import Number
from gaitway.documents.events import Event, EventType
from gaitway.documents.rules import Ids
from gaitway.errors import GaitwayError
from gaitway.runtime.service import Context, Shared
from gaitway.store import events, feed
from gaitway.web.access import Credentials, Viewer, authenticate

router = APIRouter(tags=["events"])

POLL_S = 0.1
KEEP_ALIVE_S = 10


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


_EACH_MESSAGE = {
    "model": Event,
    "content": {EventStream.media_type: {"schema": {"type": "object"}}},
}


@dataclass(frozen=True)
class EventQuery:
    type: Annotated[list[EventType] | None, Query(description="Only these types.")] = None
    camera: Annotated[Ids | None, Query(description="Only events from these cameras.")] = None
    subject: Annotated[Ids | None, Query(description="Only these subjects' sightings.")] = None
    rule: Annotated[Ids | None, Query(description="Only these rules' alerts.")] = None


class LatestEventId:
    """Holds the latest event's id, so that one job polls the store for all listeners."""

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self.id = 0

    def refresh(self) -> None:
        with self._database.read() as connection:
            self.id = events.latest_id(connection)


@router.get("/events", response_class=EventStream, responses={200: _EACH_MESSAGE})
def stream_events(
    _: Viewer,
    context: Shared,
    credentials: Credentials,
    query: Annotated[EventQuery, Depends()],
    last_event_id: Annotated[Number | None, Header(description="Resume after this id.")] = None,
    after: Annotated[Number | None, Query(description="The same, for a first request.")] = None,
) -> EventStream:
    """Streams events from now on, or all after a given id, on any replica and with no gap.

    Each message has an event's `id`, its `type` as the name, and its `data`. Webhooks and MQTT send
    the whole event. Each filter may be repeated. Merges and erasures pass all filters but `type`.
    """
    with context.database.read() as connection:
        latest = events.latest_id(connection)
        uids = feed.resolve(connection, query.subject, query.rule)
    wanted = feed.Filter(query.type, query.camera, uids, query.rule)
    given = after if last_event_id is None else last_event_id
    start = latest if given is None else min(given, latest)
    headers = {"X-Accel-Buffering": "no"}
    return EventStream(_messages(context, credentials, wanted, start), headers=headers)


async def _messages(
    context: Context, credentials: Credentials, wanted: feed.Filter, cursor: int
) -> AsyncIterator[str]:
    # The first message is a bare id, so that a listener can resume before its first event.
    yield f"retry: 1000\nid: {cursor}\n\n"
    latest, sent_at_s = context.shared(LatestEventId), time.monotonic()
    while not context.closing.is_set():
        if latest.id <= cursor and time.monotonic() - sent_at_s < KEEP_ALIVE_S:
            await anyio.sleep(POLL_S)
            continue
        try:
            batch, cursor = await to_thread.run_sync(_read, context, credentials, wanted, cursor)
        except GaitwayError:
            # The key was revoked, or the store is down. The listener's next request is told which.
            return
        yield "".join(map(_message, batch)) or ": still here\n\n"
        sent_at_s = time.monotonic()


def _read(
    context: Context, credentials: Credentials, wanted: feed.Filter, cursor: int
) -> tuple[list[Event], int]:
    authenticate(context, credentials)
    with context.database.snapshot() as snapshot:
        entries, cursor = events.after(snapshot, cursor)
        return feed.describe(snapshot, wanted.apply(snapshot, entries)), cursor


def _message(event: Event) -> str:
    # In ASCII, since some readers take a name's U+2028 for the end of a line.
    data = json.dumps(event.data.model_dump(mode="json"))
    return f"id: {event.id}\nevent: {event.type}\ndata: {data}\n\n"
