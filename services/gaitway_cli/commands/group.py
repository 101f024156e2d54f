"""`gaitway group`: which recordings show the same person, with no server and nobody enrolled."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gaitway.groups import group_measured, require_groupable
from gaitway.recordings import read_walks
from gaitway_cli.options import BodyOption, CameraOption, Fps
from gaitway_cli.output import AsJson, print_json, print_table, warn, with_progress
from gaitway_cli.rows import measure_rows, required_rows

app = typer.Typer(add_completion=False)


@app.command()
def group(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="Each shows one person.")
    ] = None,
    manifest: Annotated[
        Path | None, typer.Option(help="A CSV file of recordings: path, and camera if known.")
    ] = None,
    camera: CameraOption = None,
    fps: Fps = None,
    body: BodyOption = None,
    as_json: AsJson = False,
) -> None:
    """Say which recordings show the same person, with no server and nobody enrolled.

    Recordings with one group's number show one person. A doubtful one gets a group of its own. An
    unusable one gets a warning and no group.
    """
    rows = required_rows(manifest, files)
    require_groupable(len(rows))
    read = partial(read_walks, fps=fps, body=body)
    measured = measure_rows(rows, read, camera, enrolling=True)
    lines = group_measured(
        [row.given for row in rows], list(with_progress(measured, len(rows), "Measuring"))
    )
    for line in lines:
        if line.reason:
            warn(f"{line.path}: {line.reason}")
        if as_json:
            print_json({"path": line.path, "group": line.group, "nearest": line.nearest})
    if not as_json:
        cells = ((e.path, e.group or "unusable", next(iter(e.nearest), "")) for e in lines)
        print_table(("path", "group", "nearest"), cells)
