"""Streams within one process. When it ends they are lost, and cameras send their frames again."""

import threading
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from gaitway.streams.transport import PREVIEW_MS, Entry, Reader, Receipt, check_backlog

_ENTRIES_PER_READ = 50


@dataclass
class _Stream:
    held: dict[str, Entry] = field(default_factory=dict)
    unread: deque[Entry] = field(default_factory=deque)


class LocalStreams:
    """Serves one reader at a time, and is that reader itself."""

    is_durable = False

    def __init__(self) -> None:
        self._streams: defaultdict[str, _Stream] = defaultdict(_Stream)
        self._changed = threading.Condition()
        self._ids = count()
        self._epoch = uuid.uuid4().hex
        self._leased: dict[str, _Stream] = {}

    def publish(self, camera: str, data: bytes) -> Receipt:
        with self._changed:
            stream = self._streams[camera]
            check_backlog(camera, len(stream.held))
            entry = Entry(str(next(self._ids)), time.time(), data)
            stream.held[entry.id] = entry
            stream.unread.append(entry)
            self._changed.notify()
            return Receipt(self._epoch, len(stream.held), self.is_durable)

    def reader(self, worker: str) -> Reader:
        with self._changed:
            for stream in self._streams.values():
                stream.unread = deque(stream.held.values())
        return self

    def lease(self) -> set[str]:
        with self._changed:
            self._leased = dict(self._streams)
        return set(self._leased)

    def read(self, wait_s: float) -> dict[str, list[Entry]]:
        with self._changed:
            self._changed.wait_for(lambda: any(s.unread for s in self._leased.values()), wait_s)
            return {
                camera: [unread.popleft() for _ in range(min(len(unread), _ENTRIES_PER_READ))]
                for camera, stream in self._leased.items()
                if (unread := stream.unread)
            }

    def acknowledge(self, ids: Mapping[str, Sequence[str]]) -> None:
        with self._changed:
            for camera, stored in ids.items():
                for entry_id in stored:
                    del self._streams[camera].held[entry_id]

    def preview(
        self, cameras: Collection[str], since_ms: int
    ) -> tuple[dict[str, list[Entry]], int]:
        with self._changed:
            now_ms = int(time.time() * 1000)
            since_ms = max(since_ms, now_ms - PREVIEW_MS)
            return {
                camera: [e for e in stream.held.values() if since_ms <= e.received_s * 1e3 < now_ms]
                for camera, stream in self._streams.items()
                if camera in cameras
            }, now_ms

    def leave(self) -> None:
        """There is no other worker to hand the cameras to."""

    def admit(self, cameras: Mapping[str, Collection[str]]) -> None:
        """Cameras reach these streams only over HTTP, which checks their keys."""

    def ping(self) -> None:
        """Streams in the same process are always reachable."""
