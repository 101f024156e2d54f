"""Listens on a port, and runs an app there until the process is told to stop."""

import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from gaitway.errors import UnavailableError
from gaitway.runtime.service import Context
from gaitway.web.app import DRAIN_S


def bind(host: str, port: int) -> socket.socket:
    """Port 0 picks a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        # Python adds the address to the system's own words, in brackets.
        cause = str(error.strerror).partition(" (")[0]
        raise UnavailableError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host."
        ) from None
    # Connections inherit it. Without it, asyncio's own loop holds each answer's body back.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    """On SIGTERM or Ctrl-C it finishes the requests in hand, then the jobs, and returns."""

    def __init__(self, app: FastAPI, on_ready: Callable[[], object]) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                ws="none",
                lifespan="on",
                log_config=None,
                access_log=False,
                server_header=False,
                # Longer than clients and proxies keep an idle connection, so that they close it.
                timeout_keep_alive=150,
                timeout_graceful_shutdown=DRAIN_S,
            )
        )
        self._context: Context = app.state.context
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._context.closing.set()
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: object) -> None:
        """Uvicorn's own skips the drain on a second signal, which make and timeout do send, and
        raises the signal again at the end, which skips the caller's clean-up."""
        self.should_exit = True
