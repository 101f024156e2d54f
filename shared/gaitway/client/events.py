"""Reads a stream of server-sent events."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class StreamedEvent:
    id: int
    type: str
    data: dict[str, Any]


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
