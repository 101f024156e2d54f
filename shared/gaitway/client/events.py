"""The client's methods for events and webhooks, and its reader of server-sent events."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

from gaitway.client.requests import Requests, parameters, parse, route
from gaitway.connection import raise_problem, reaching
from gaitway.documents.base import Page
from gaitway.documents.events import (
    CameraOffline,
    CameraOnline,
    Erased,
    Event,
    IssuedWebhook,
    Merged,
    Webhook,
)
from gaitway.documents.rules import Alert
from gaitway.documents.sightings import Sighting
from gaitway.errors import UnavailableError

EventData = Sighting | Alert | Merged | Erased | CameraOnline | CameraOffline
Names = str | Sequence[str] | None

_DOCUMENTS: dict[str, type[EventData]] = {
    name: event.model_fields["data"].annotation
    for event in get_args(get_args(Event)[0])
    for name in get_args(event.model_fields["type"].annotation)
}


@dataclass(frozen=True)
class StreamedEvent:
    id: int
    type: str
    data: dict[str, Any]

    @cached_property
    def document(self) -> EventData | None:
        """`data` as its type in `gaitway.documents`; None for a later release's kind of event."""
        kind = _DOCUMENTS.get(self.type)
        return kind.model_validate(self.data) if kind else None


class EventMethods(Requests):
    def events(
        self,
        after: int | None = None,
        *,
        types: Names = None,
        camera: Names = None,
        subject: Names = None,
        rule: Names = None,
    ) -> Iterator[StreamedEvent]:
        """Yields events without end. After an outage it resumes where it was.

        Each filter takes one value or several.
        """
        wanted = {"type": types, "camera": camera, "subject": subject, "rule": rule}
        while True:
            query = parameters({"after": after, **wanted})
            with (
                suppress(UnavailableError),
                reaching(self.http.base_url),
                self.http.stream("GET", "/events", params=query, timeout=30) as sse,
            ):
                raise_problem(sse)
                for event_id, event in messages(sse.iter_lines()):
                    after = event_id
                    if event:
                        yield event
            time.sleep(1)

    def create_webhook(self, url: str, name: str = "", **filters: Sequence[str]) -> IssuedWebhook:
        """Has later events posted to `url`. `filters` may be `events`, `cameras`, `subjects` and
        `rules`."""
        document = {"url": url, "name": name, **filters}
        return parse(IssuedWebhook, self._send("POST", "/webhooks", document))

    def webhooks(self) -> Iterator[Webhook]:
        return self._list(Page[Webhook], "/webhooks")

    def delete_webhook(self, webhook: str) -> None:
        self._send("DELETE", route("/webhooks/{}", webhook))


def messages(lines: Iterable[str]) -> Iterator[tuple[int, StreamedEvent | None]]:
    """Yields each id in a stream of server-sent events, with its event if it has one."""
    fields: dict[str, str] = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
            continue
        if "data" in fields:
            event = StreamedEvent(int(fields["id"]), fields["event"], json.loads(fields["data"]))
            yield event.id, event
        elif "id" in fields:
            yield int(fields["id"]), None
        fields = {}
