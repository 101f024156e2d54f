"""`gaitway up`: every service in one process."""

import threading
from collections.abc import Callable
from pathlib import Path
from socket import socket
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from pydantic import SecretStr

from gaitway.errors import InvalidInputError
from gaitway.runtime.service import Context
from gaitway.runtime.startup import sole_server
from gaitway.settings import Settings, load_settings
from gaitway.store import keys
from gaitway.web.server import bind
from gaitway_cli.options import DEFAULT_PORT, CamerasFile, DataDir, Host, Port
from gaitway_cli.output import say
from gaitway_cli.services import EVERYTHING, address_of, run_services

app = typer.Typer(add_completion=False)


@app.command()
def up(
    demo: Annotated[
        bool,
        typer.Option("--demo", help="Simulated people and cameras, in a store that is not kept."),
    ] = False,
    cameras: CamerasFile = None,
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    data_dir: DataDir = None,
) -> None:
    """Run everything on one port."""
    settings = load_settings(data_dir=data_dir)
    if demo and cameras:
        raise InvalidInputError("--demo has cameras of its own. Leave out --demo or --cameras.")
    with bind(host, port) as listener:
        if demo:
            return _run_demo(settings, listener)
        with sole_server(settings):
            context = Context(settings)
            if cameras is None:
                return _run(context, listener, lambda: None)
            from gaitway_cli.own_cameras import own_cameras

            with own_cameras(context, cameras) as start_cameras:
                return _run(context, listener, start_cameras)


def _run(context: Context, listener: socket, on_ready: Callable[[], object]) -> None:
    settings = context.settings

    def greet() -> None:
        with context.database.write() as connection:
            secret = keys.create_first_admin(connection)
        where = "Postgres" if settings.database_url else settings.data_dir.resolve()
        say(f"Gaitway is at {address_of(listener)} and keeps its data in {where}")
        if secret:
            say(f"Admin key, shown only this once: {secret}")
        on_ready()

    run_services(context, EVERYTHING, listener, greet)


def _run_demo(settings: Settings, listener: socket) -> None:
    from gaitway_cli.demo import run_demo

    key = settings.admin_key or SecretStr(keys.new_secret())
    with TemporaryDirectory(prefix="gaitway-demo-", ignore_cleanup_errors=True) as folder:
        # The demo must not reach a real site's store, streams or broker.
        apart = {"database_url": None, "redis_url": None, "mqtt_url": None}
        own = {"data_dir": Path(folder), "admin_key": key, "log_level": "warning"}
        context = Context(settings.model_copy(update=apart | own))
        url, secret = address_of(listener), key.get_secret_value()

        def greet() -> None:
            say(f"Gaitway's demo is at {url} and keeps nothing after it stops")
            say(f"Admin key: {'that in GAITWAY_ADMIN_KEY' if settings.admin_key else secret}")
            arguments = (url, secret, context.closing)
            threading.Thread(target=run_demo, args=arguments, daemon=True).start()

        run_services(context, EVERYTHING, listener, greet)
