"""The entry point. A command's module is imported only when that command runs."""

import io
import sys
from importlib import import_module

import typer

from gaitway.errors import GaitwayError
from gaitway_cli.repeats import refuse_repeated_options

# Each is a module of `gaitway_cli.commands` with a Typer called `app`.
COMMANDS = {
    "up": "Run everything on one port.",
    "serve": "Run one service.",
    "capture": "Be a camera: publish a Kinect, a video or recordings.",
    "enroll": "Enrol walks on a running server.",
    "match": "Ask a running server who is walking.",
    "identify": "Recognise walks against a gallery of files, with no server.",
    "group": "Say which recordings show the same person, with nobody enrolled.",
    "evaluate": "Measure accuracy on your own labelled walks.",
    "features": "Write each walk's quality and features to a spreadsheet.",
    "inspect": "Show what is read and measured in a recording.",
    "models": "Fetch the models that video needs, and list them.",
    "keys": "Create, list and revoke keys.",
    "backup": "Write the whole gallery to one file.",
    "restore": "Replace the gallery with a backup.",
}


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    _write_any_text()
    try:
        if name in COMMANDS:
            app = import_module(f"gaitway_cli.commands.{name}").app
            _run(app, arguments, f"gaitway {name}")
        else:
            _run(_overview(), [name, *arguments], "gaitway")
    except (GaitwayError, OSError) as error:
        import_module("gaitway_cli.output").complain(error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def _run(app: typer.Typer, arguments: list[str], name: str) -> None:
    app.rich_markup_mode = None  # The boxed help shows flags as if they took a value.
    command = typer.main.get_command(app)
    refuse_repeated_options(command)
    command(arguments, prog_name=name, help_option_names=["-h", "--help"])


def _write_any_text() -> None:
    """Makes pipes and files UTF-8 in any locale. Terminals get escapes for what they lack."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _overview() -> typer.Typer:
    """Lists the commands and answers a mistyped one, without importing any."""
    app = typer.Typer(add_completion=False)

    @app.callback(invoke_without_command=True)
    def about(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
        """Tell who is walking past a camera from body shape and gait."""
        if version:
            print(import_module("importlib.metadata").version("gaitway"))

    for name, summary in COMMANDS.items():
        app.command(name, help=summary)(lambda: None)
    return app
