"""A service is routers plus background jobs. Services in one process share a context."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request
from prometheus_client import CollectorRegistry

from gaitway.errors import UnavailableError
from gaitway.settings import Settings
from gaitway.store.database import Database

log = logging.getLogger(__name__)

RETRY_S = 1.0

Part = TypeVar("Part")


class Context:
    """`closing` is set when shutdown begins: a response that never ends must end then."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.registry = CollectorRegistry()
        self.closing = threading.Event()
        self._parts: dict[object, Any] = {}
        self._making_a_part = threading.RLock()

    def shared(self, make: Callable[["Context"], Part]) -> Part:
        """The one `make(context)` of this process, such as the index or the stream transport."""
        if make not in self._parts:
            with self._making_a_part:
                if make not in self._parts:
                    self._parts[make] = make(self)
        part: Part = self._parts[make]
        return part


@dataclass(frozen=True)
class Job:
    """Work that is repeated in a thread of its own, whatever errors it meets.

    step: returns something true while there is more to do, and is then called again at once.
    finish: called at shutdown, after the last request and the last step.
    """

    name: str
    step: Callable[[], object]
    interval_s: float
    finish: Callable[[], object] = lambda: None

    def run(self, stop: threading.Event, on_failure: Callable[[], None]) -> None:
        outage = False
        while not stop.is_set():
            try:
                pause_s = 0 if self.step() else self.interval_s
                outage = False
            except Exception as error:
                on_failure()
                if not (outage and isinstance(error, UnavailableError)):
                    self._report(error)
                pause_s, outage = RETRY_S, isinstance(error, UnavailableError)
            stop.wait(pause_s)
        try:
            self.finish()
        except Exception as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        if isinstance(error, UnavailableError):
            log.warning("%s", error, extra={"job": self.name})
        else:
            log.error(
                "A job failed and will be tried again.", exc_info=error, extra={"job": self.name}
            )


@dataclass(frozen=True)
class Service:
    """checks: by name, what `/readyz` calls; each raises `UnavailableError` if all is not well."""

    routers: Sequence[APIRouter] = ()
    jobs: Sequence[Job] = ()
    checks: Mapping[str, Callable[[], object]] = field(default_factory=dict)


ServiceMaker = Callable[[Context], Service]


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _shared(request: Request) -> Context:
    """FastAPI would call a plain function in a thread."""
    return context_of(request)


Shared = Annotated[Context, Depends(_shared)]
