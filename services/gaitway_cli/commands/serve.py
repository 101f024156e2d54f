"""`gaitway serve`: one service, of which there may be any number of replicas."""

import time

import typer

from gaitway.errors import InvalidInputError, UnavailableError
from gaitway.runtime.service import Context
from gaitway.settings import Settings, load_settings
from gaitway.web.server import bind
from gaitway_cli.options import DEFAULT_PORT, Host, Port
from gaitway_cli.output import say, warn
from gaitway_cli.services import CAMERA_ROUTES, MAKERS, ServiceName, address_of, run_services

DATABASE_WAIT_S = 60

app = typer.Typer(add_completion=False)


@app.command()
def serve(service: ServiceName, host: Host = "127.0.0.1", port: Port = DEFAULT_PORT) -> None:
    """Run one service, with its health routes and metrics."""
    settings = load_settings()
    makers = _makers_of(service, settings)
    context = Context(settings)
    with bind(host, port) as listener:
        _wait_for_the_database(context)
        greeting = f"Gaitway's {service} service is at {address_of(listener)}"
        run_services(context, makers, listener, lambda: say(greeting))


def _makers_of(service: ServiceName, settings: Settings) -> list[str]:
    way_out = "or run everything in one process with `gaitway up`."
    if settings.database_url is None:
        raise InvalidInputError(f"Services meet in Postgres: set GAITWAY_DATABASE_URL, {way_out}")
    if settings.redis_url is None and service == ServiceName.FEATURES:
        raise InvalidInputError(f"Frames come through Redis: set GAITWAY_REDIS_URL, {way_out}")
    if settings.redis_url is None and service == ServiceName.MATCHING:
        # It would accept frames that no feature service could ever read.
        warn("GAITWAY_REDIS_URL is not set, so this service has no routes for cameras.")
        return [maker for maker in MAKERS[service] if maker != CAMERA_ROUTES]
    return MAKERS[service]


def _wait_for_the_database(context: Context) -> None:
    """Postgres is often started at the same moment as the services."""
    deadline_s = time.monotonic() + DATABASE_WAIT_S
    while time.monotonic() < deadline_s:
        try:
            context.database.check()
            return
        except UnavailableError as error:
            warn(error)
            time.sleep(2)
