"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from gaitway.limits import FPS_RANGE

DEFAULT_PORT = 8600

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]
DataDir = Annotated[
    Path | None,
    typer.Option(
        help="Where the store is, unless GAITWAY_DATABASE_URL is set.",
        show_default="GAITWAY_DATA_DIR, or ./gaitway-data",
    ),
]
Url = Annotated[
    str | None,
    typer.Option(help="The server.", show_default="GAITWAY_URL, or http://127.0.0.1:8600"),
]
Key = Annotated[
    str | None,
    typer.Option(
        help="The key. Prefer the variable: other users can read a command line.",
        show_default="GAITWAY_KEY",
    ),
]
Fps = Annotated[
    float | None,
    typer.Option(
        min=FPS_RANGE[0], max=FPS_RANGE[1], help="The frame rate of files that have no times."
    ),
]
CameraOption = Annotated[
    str | None,
    typer.Option(help="The camera that made the recordings, where no manifest names one."),
]
BodyOption = Annotated[str | None, typer.Option(help="Which of several people or passes to take.")]
CamerasFile = Annotated[
    Path | None,
    typer.Option("--cameras", metavar="FILE", help="A TOML file with a table for each camera."),
]
