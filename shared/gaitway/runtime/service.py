"""A service is routers plus background jobs. Services in one process share a context."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request
from prometheus_client import CollectorRegistry

from gaitway.settings import Settings
from gaitway.store.database import Database

Part = TypeVar("Part")


class Context:
    """What the services of one process share.

    closing: set when shutdown begins. A response that never ends by itself must end then.
    checks: by name, what `/readyz` calls. Each raises `UnavailableError` if all is not well.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.registry = CollectorRegistry()
        self.database = Database(settings, self.registry)
        self.closing = threading.Event()
        self.checks: dict[str, Callable[[], object]] = {"database": self.database.check}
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
