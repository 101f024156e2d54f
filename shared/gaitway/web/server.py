"""Runs an app on a port until the process is told to stop."""

import socket
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI

from gaitway.errors import UnavailableError
from gaitway.runtime.jobs import DRAIN_S
from gaitway.runtime.service import Context
from gaitway.web.connections import KEEP_ALIVE_S, Connection, ConnectionGuard

_TICKS_PER_SWEEP = 5
"""Uvicorn ticks ten times a second."""


def bind(host: str, port: int) -> socket.socket:
    """Takes the port, or a free one for port 0. It refuses connections until a `Server` runs.

    So a proxy passes over a replica that is still loading, where a listening one would hold it up.
    """
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    if sys.platform != "win32":  # There it would let two servers share a port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if listener.family == socket.AF_INET6:
        listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    # Connections inherit it. Without it, asyncio's own loop holds each answer's body back.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise _cannot_listen(host, port, error) from None
    return listener


def _cannot_listen(host: str, port: int, error: OSError) -> UnavailableError:
    return UnavailableError(
        f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
    )


class Server(uvicorn.Server):
    """On SIGTERM or Ctrl-C it finishes the requests in hand, then the jobs, and returns."""

    def __init__(self, app: FastAPI, on_ready: Callable[[], object]) -> None:
        self._context: Context = app.state.context
        self._on_ready = on_ready
        self._guard = ConnectionGuard(self._context)
        protocol: Any = partial(Connection, guard=self._guard)
        config = uvicorn.Config(
            app,
            http=protocol,
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_S,
            timeout_graceful_shutdown=DRAIN_S,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        for listener in sockets or ():
            try:
                listener.listen()
            except OSError as error:  # Another process has taken the port since `bind`.
                host, port = listener.getsockname()[:2]
                raise _cannot_listen(host, port, error) from None
        await super().startup(sockets)
        self._on_ready()

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_PER_SWEEP == 0:
            self._guard.sweep()
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._context.closing.set()
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: object) -> None:
        """Treats every signal as a request to drain.

        Uvicorn's own handler skips the drain on a second signal, which `make` and `timeout` send.
        It also raises the signal again at the end, which skips the caller's clean-up.
        """
        self.should_exit = True
