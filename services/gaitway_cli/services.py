"""Which services there are, and how a process runs some of them."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from pkgutil import resolve_name
from socket import socket

from gaitway.web.app import Server, create_app
from gaitway.web.logs import log_as_json
from gaitway.web.service import Context


class ServiceName(StrEnum):
    GALLERY = "gallery"
    MATCHING = "matching"
    FEATURES = "features"


# Each is a function from a `Context` to a `Service`, imported only by a process that runs it.
# Routes are tried in this order.
MAKERS: dict[ServiceName, list[str]] = {
    ServiceName.MATCHING: [
        "gaitway_matching.service:service",
        "gaitway_matching.cameras.service:service",
    ],
    ServiceName.GALLERY: ["gaitway_gallery.service:service"],
    ServiceName.FEATURES: ["gaitway_features.service:service"],
}


def address_of(listener: socket) -> str:
    """As this machine's own browser would reach it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_services(
    context: Context, names: Iterable[ServiceName], listener: socket, on_ready: Callable[[], object]
) -> None:
    """Returns once the process has been told to stop, and has drained."""
    log_as_json(context.settings.log_level)
    makers = [resolve_name(maker) for name in names for maker in MAKERS[name]]
    Server(create_app(context, makers), on_ready).run([listener])
