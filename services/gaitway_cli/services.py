"""Which services there are, and how a process runs some of them."""

import gc
from collections.abc import Callable, Sequence
from enum import StrEnum
from pkgutil import resolve_name
from socket import socket

from fastapi import APIRouter

from gaitway.parallel import one_thread
from gaitway.runtime.logs import log_as_json
from gaitway.runtime.service import Context
from gaitway.runtime.startup import prepare_store
from gaitway.web.app import create_app
from gaitway.web.server import Server


class ServiceName(StrEnum):
    GALLERY = "gallery"
    MATCHING = "matching"
    FEATURES = "features"


CAMERA_ROUTES = "gaitway_matching.cameras.service:service"

# Each is a function from a `Context` to a `Service`, imported only by a process that runs it.
# Routes are tried in this order.
MAKERS: dict[ServiceName, list[str]] = {
    ServiceName.MATCHING: [
        "gaitway_matching.service:service",
        CAMERA_ROUTES,
    ],
    ServiceName.GALLERY: ["gaitway_gallery.service:service", "gaitway_console.service:service"],
    ServiceName.FEATURES: ["gaitway_features.service:service"],
}
EVERYTHING = [maker for makers in MAKERS.values() for maker in makers]


def address_of(listener: socket) -> str:
    """Returns the URL at which a browser on this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_services(
    context: Context, makers: Sequence[str], listener: socket, on_ready: Callable[[], object]
) -> None:
    """Returns once the process has been told to stop, and has drained."""
    log_as_json(context.settings.log_level)
    prepare_store(context)
    app = create_app(context, list(map(resolve_name, makers)), _routers_elsewhere(makers))
    # Each full collection would otherwise pause the process for 0.1 s to scan its modules.
    gc.freeze()
    # Requests already run side by side, and their matrices are too small to gain from threads.
    with one_thread():
        Server(app, on_ready).run([listener])


def _routers_elsewhere(makers: Sequence[str]) -> list[APIRouter]:
    """Behind a proxy the gallery answers `/docs`, so it describes matching's routes too."""
    if MAKERS[ServiceName.GALLERY][0] not in makers:
        return []
    modules = [
        name.partition(":")[0] for name in MAKERS[ServiceName.MATCHING] if name not in makers
    ]
    return [router for module in modules for router in resolve_name(f"{module}:ROUTERS")]
