"""The routes that every process has."""

from collections.abc import Callable, Mapping
from typing import Annotated, Literal

import anyio
from anyio import to_thread
from fastapi import APIRouter, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from gaitway.errors import NotReadyError, UnavailableError
from gaitway.runtime.service import Shared
from gaitway.web.access import Viewer

READY_WITHIN_S = 2.5

Excluded = Annotated[
    list[Literal["database", "broker", "index"]],
    Query(default_factory=list, description="Checks to skip."),
]


def health_router(checks: Mapping[str, Callable[[], object]]) -> APIRouter:
    router = APIRouter(tags=["health"])
    # Checks have their own threads, since those of requests may all be waiting for the database.
    threads = anyio.CapacityLimiter(8)

    @router.get("/healthz")
    async def is_alive() -> dict[str, str]:
        """The process answers. It needs no key."""
        return {"status": "ok"}

    @router.get("/readyz")
    async def is_ready(exclude: Excluded) -> dict[str, str]:
        """All that the process depends on works; otherwise 503. It needs no key."""
        names = [name for name in checks if name not in exclude]
        deadline_s = anyio.current_time() + READY_WITHIN_S
        for name in names:
            try:
                with anyio.fail_after(deadline_s - anyio.current_time()):
                    await to_thread.run_sync(checks[name], abandon_on_cancel=True, limiter=threads)
            except TimeoutError:
                raise UnavailableError(f"Not ready: the {name} does not answer.") from None
            except NotReadyError as error:
                raise UnavailableError(f"Not ready: {error}.") from None
            except UnavailableError as error:
                # The cause names hosts, and this caller has shown no key.
                raise UnavailableError(f"Not ready: the {name} cannot be reached.") from error
        return {"status": "ok"} | dict.fromkeys(names, "ok")

    @router.get("/metrics", response_class=Response)
    def metrics(_: Viewer, context: Shared) -> Response:
        """This process's metrics, for Prometheus."""
        return Response(generate_latest(context.registry), media_type=CONTENT_TYPE_LATEST)

    return router
