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

from gaitway.documents.base import Label, Number
from gaitway.documents.events import Event, EventType
from gaitway.errors import GaitwayError
from gaitway.runtime.service import Context, Shared
from gaitway.store import events, feed
from gaitway.web.access import Credentials, Viewer, authenticate

router = APIRouter(tags=["events"])

POLL_S = 0.1
KEEP_ALIVE_S = 10
EVENTS_AT_A_TIME = 200


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@dataclass(frozen=True)
class EventFilter:
    camera: Annotated[Label | None, Query(description="Leaves out other cameras' events.")] = None
    type: Annotated[list[EventType] | None, Query(description="It may be repeated.")] = None

    def admits(self, event: Event) -> bool:
        """Merges and erasures have no camera, and concern the listeners of every camera."""
        is_from_elsewhere = self.camera not in (None, event.data.get("camera", self.camera))
        return not is_from_elsewhere and (self.type is None or event.type in self.type)


class LatestEventId:
    """Holds the latest event's id, so that one job polls the store for all listeners."""

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self.id = 0

    def refresh(self) -> None:
        with self._database.read() as connection:
            self.id = events.latest_id(connection)


@router.get("/events", response_class=EventStream)
def stream_events(
    _: Viewer,
    context: Shared,
    credentials: Credentials,
    wanted: Annotated[EventFilter, Depends()],
    last_event_id: Annotated[Number | None, Header(description="Resume after this id.")] = None,
    after: Annotated[Number | None, Query(description="The same, for a first request.")] = None,
) -> EventStream:
    """Streams events from now on, or all after a given id, on any replica and with no gap.

    An event's name is its type. Its data is a sighting, for `sighting`, `update` and `review`.
    """
    with context.database.read() as connection:
        latest = events.latest_id(connection)
    given = after if last_event_id is None else last_event_id
    start = latest if given is None else min(given, latest)
    headers = {"X-Accel-Buffering": "no"}
    return EventStream(_messages(context, credentials, wanted, start), headers=headers)


async def _messages(
    context: Context, credentials: Credentials, wanted: EventFilter, cursor: int
) -> AsyncIterator[str]:
    # The first message is a bare id, so that a listener can resume before its first event.
    yield f"retry: 1000\nid: {cursor}\n\n"
    latest, sent_at_s = context.shared(LatestEventId), time.monotonic()
    while not context.closing.is_set():
        if latest.id <= cursor and time.monotonic() - sent_at_s < KEEP_ALIVE_S:
            await anyio.sleep(POLL_S)
            continue
        try:
            batch, cursor = await to_thread.run_sync(_read, context, credentials, cursor)
        except GaitwayError:
            # The key was revoked, or the store is down. The listener's next request is told which.
            return
        yield "".join(_message(e) for e in batch if wanted.admits(e)) or ": still here\n\n"
        sent_at_s = time.monotonic()


def _read(context: Context, credentials: Credentials, cursor: int) -> tuple[list[Event], int]:
    authenticate(context, credentials)
    with context.database.snapshot() as snapshot:
        batch = feed.after(snapshot, cursor, EVENTS_AT_A_TIME)
        return batch, batch[-1].id if batch else events.latest_id(snapshot)


def _message(event: Event) -> str:
    return f"id: {event.id}\nevent: {event.type}\ndata: {json.dumps(event.data)}\n\n"
