"""`gaitway features`: each walk's quality and the papers' features, as a spreadsheet."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gaitway.errors import GaitwayError, InvalidInputError, UnusableWalkError
from gaitway.evaluation.features import silhouette_features, skeleton_features
from gaitway.parallel import parallel_map
from gaitway.recognition import Method, measure
from gaitway.recordings import BadRow, ManifestRow, read_walks
from gaitway.text import encodable
from gaitway.walk import Walk
from gaitway_cli.destination import Overwrite, refuse_to_replace
from gaitway_cli.evaluating.sheets import Cells, label_cells, number_cells, quality_cells, sheet
from gaitway_cli.options import BodyOption, Fps
from gaitway_cli.output import say, warn, with_progress
from gaitway_cli.rows import Row, required_rows

app = typer.Typer(add_completion=False)


@app.command()
def features(
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE...]")] = None,
    manifest: Annotated[
        Path | None, typer.Option(help="A CSV file of recordings: path, and any labels.")
    ] = None,
    overwrite: Overwrite = False,
    fps: Fps = None,
    body: BodyOption = None,
) -> None:
    """Write a row for each walk, with its quality and the papers' features.

    A walk that cannot be read or used gets a row with the reason, and does not end the run.
    """
    recordings = required_rows(manifest, files)
    paths = [row.path for row in recordings if isinstance(row, ManifestRow)]
    _check_destination(out, overwrite, [manifest, *paths])
    measured = parallel_map(partial(_rows, fps=fps, body=body), recordings)
    rows = [row for each in with_progress(measured, len(recordings), "Measuring") for row in each]
    for row in (refused := [row for row in rows if row["refusal"]]):
        warn(f"{row['path']}: {row['refusal']}")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(encodable(sheet(rows)).encode())
    say(f"Wrote {out}. Walks: {len(rows) - len(refused)}. Refused: {len(refused)}.")


def _check_destination(out: Path, overwrite: bool, inputs: list[Path | None]) -> None:
    if out.is_dir():
        raise InvalidInputError(f"{out} is a folder, and --out names a file.")
    if not overwrite:
        refuse_to_replace([out])
    elif out.exists() and any(each and each.exists() and each.samefile(out) for each in inputs):
        raise InvalidInputError(f"{out} is also read here. Choose another --out.")


def _rows(row: Row, fps: float | None, body: str | None) -> list[Cells]:
    if isinstance(row, BadRow):
        unlabelled = ManifestRow(row.line, row.given, Path())
        return [label_cells(unlabelled) | {"pass": None, "refusal": str(row)}]
    try:
        walks = read_walks(row.path, fps=fps, body=body)
    except GaitwayError as refusal:
        return [label_cells(row) | {"pass": None, "refusal": str(refusal)}]
    return [label_cells(row) | {"pass": n} | _cells(walk) for n, walk in enumerate(walks, 1)]


def _cells(walk: Walk) -> Cells:
    try:
        signature = measure(walk, [Method.NAMBIAR, Method.AEI_AMI])
    except UnusableWalkError as refusal:
        return {"refusal": str(refusal)}
    numbers = signature.measurements | skeleton_features([signature])
    numbers |= silhouette_features(signature)
    return {"refusal": None} | quality_cells([signature]) | number_cells(numbers)
