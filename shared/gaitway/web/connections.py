"""Keeps clients that stall or sit idle from using up the process's file descriptors."""

import asyncio
import logging
import sys
import time
from contextlib import suppress
from typing import Any

from prometheus_client import Counter, Gauge
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from gaitway import limits
from gaitway.runtime.service import Context

log = logging.getLogger(__name__)

KEEP_ALIVE_S = 150
"""Longer than clients and proxies keep an idle connection, so that they close it first."""

RESERVED_DESCRIPTORS = 200
"""For the database, Redis, webhooks and uploads that wait on disk."""


class Connection(HttpToolsProtocol):
    """Tracks a client's progress. Uvicorn itself times only the silence after an answer."""

    def __init__(self, *arguments: Any, guard: "ConnectionGuard", **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._guard = guard
        self._progress: object = (None, True, 0)
        self._progressed_at_s = time.monotonic()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._guard.admit(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._guard.open.discard(self)
        super().connection_lost(exc)

    @property
    def is_idle(self) -> bool:
        """Whether no request is in hand. One whose headers are incomplete does not count."""
        return self.cycle is None or self.cycle.response_complete

    @property
    def unsent_bytes(self) -> int:
        return self.transport.get_write_buffer_size()

    def stalled_s(self) -> float:
        """The time since a request last began or ended, or the client took some of an answer."""
        if (progress := (self.cycle, self.is_idle, self.unsent_bytes)) != self._progress:
            self._progress, self._progressed_at_s = progress, time.monotonic()
        return time.monotonic() - self._progressed_at_s


class ConnectionGuard:
    """Closes connections that time out, and idle ones when there are too many."""

    def __init__(self, context: Context) -> None:
        self.open: set[Connection] = set()
        self._timeout_s = context.settings.client_timeout_s
        self._most = _most_connections()
        self._unlogged: dict[str, int] = {}
        self._closed = Counter(
            "gaitway_connections_closed",
            "Connections that the server cut off.",
            ["cause"],
            registry=context.registry,
        )
        gauge = Gauge("gaitway_connections", "Open connections.", registry=context.registry)
        gauge.set_function(lambda: len(self.open))

    def admit(self, connection: Connection) -> None:
        """At the limit, the longest idle connection makes room. That may be the new one."""
        self.open.add(connection)
        if len(self.open) > self._most:
            idle = (each for each in self.open if each.is_idle and not each.unsent_bytes)
            self._close(max(idle, key=Connection.stalled_s), "too-many")

    def sweep(self) -> None:
        """A request in hand is left alone while its client keeps up, so event streams stay open."""
        for connection in list(self.open):
            stalled_s = connection.stalled_s()
            if connection.unsent_bytes and stalled_s > self._timeout_s:
                self._close(connection, "not-reading")
            elif connection.cycle is None and stalled_s > self._timeout_s:
                self._close(connection, "no-request")
            elif connection.is_idle and stalled_s > KEEP_ALIVE_S + self._timeout_s:
                self._close(connection, "no-request")  # Its next request has begun, and stalled.
        if self._unlogged:
            log.warning("Cut connections off.", extra={"causes": self._unlogged})
            self._unlogged = {}

    def _close(self, connection: Connection, cause: str) -> None:
        self.open.discard(connection)
        connection.transport.abort()
        self._closed.labels(cause).inc()
        self._unlogged[cause] = self._unlogged.get(cause, 0) + 1


def _most_connections() -> int:
    """Raises the process's soft limit on descriptors as far as is needed and allowed."""
    if sys.platform == "win32":
        return limits.CONNECTIONS
    import resource

    wanted = 2 * limits.CONNECTIONS + RESERVED_DESCRIPTORS
    soft, hard = (
        wanted if limit == resource.RLIM_INFINITY else min(limit, wanted)
        for limit in resource.getrlimit(resource.RLIMIT_NOFILE)
    )
    if soft < hard:
        with suppress(OSError, ValueError):  # macOS allows less than it states.
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (hard, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
            )
            soft = hard
    return min(limits.CONNECTIONS, max(soft - RESERVED_DESCRIPTORS, soft // 4))
