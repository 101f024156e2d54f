"""A service is routers plus background jobs. Services in one process share a context."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request
from prometheus_client import CollectorRegistry

from gaitway.settings import Settings
from gaitway.store.database import Database

Resource = TypeVar("Resource")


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
        self._resources: dict[object, Any] = {}
        self._creating = threading.RLock()

    def shared(self, make: Callable[["Context"], Resource]) -> Resource:
        """Calls `make` once in this process, and returns its result from then on."""
        if make not in self._resources:
            with self._creating:
                if make not in self._resources:
                    self._resources[make] = make(self)
        resource: Resource = self._resources[make]
        return resource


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
    routers: Sequence[APIRouter] = ()
    jobs: Sequence[Job] = ()


ServiceMaker = Callable[[Context], Service]


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _shared(request: Request) -> Context:
    """This is async only because FastAPI would call a plain function in a thread."""
    return context_of(request)


Shared = Annotated[Context, Depends(_shared)]
