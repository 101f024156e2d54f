"""The routes that every process has."""

from collections.abc import Callable, Mapping

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from gaitway.errors import UnavailableError
from gaitway.runtime.service import Shared
from gaitway.web.access import Viewer


def health_router(checks: Mapping[str, Callable[[], object]]) -> APIRouter:
    router = APIRouter(tags=["health"])

    @router.get("/healthz")
    async def is_alive() -> dict[str, str]:
        """The process answers. It needs no key."""
        return {"status": "ok"}

    @router.get("/readyz")
    def is_ready() -> dict[str, str]:
        """All that the process depends on answers; otherwise 503. It needs no key."""
        for name, check in checks.items():
            try:
                check()
            except UnavailableError:
                # The cause names hosts, and this caller has shown no key.
                raise UnavailableError(f"Not ready: the {name} cannot be reached.") from None
        return {"status": "ok"} | dict.fromkeys(checks, "ok")

    @router.get("/metrics", response_class=Response)
    def metrics(_: Viewer, context: Shared) -> Response:
        """This process's metrics, for Prometheus."""
        return Response(generate_latest(context.registry), media_type=CONTENT_TYPE_LATEST)

    return router
