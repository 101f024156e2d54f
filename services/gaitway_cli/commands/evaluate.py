"""`gaitway evaluate`: the papers' experiments on the user's own labelled walks."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from enum import StrEnum
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated

import typer
from pydantic_core import to_json

from gaitway import evaluation
from gaitway.errors import InvalidInputError
from gaitway.recognition import Method
from gaitway.recognition.silhouettes import aei_ami
from gaitway.text import encodable
from gaitway_cli.destination import Overwrite, refuse_to_replace, unused
from gaitway_cli.evaluating import tables
from gaitway_cli.evaluating.outcome import Outcome, distances, document, spreadsheet
from gaitway_cli.evaluating.printing import print_figures, print_grouping
from gaitway_cli.evaluating.recordings import (
    GALLERY,
    PROBE,
    design_of,
    listed,
    measure_all,
    read,
)
from gaitway_cli.options import BodyOption, Fps
from gaitway_cli.output import AsJson, print_json, say, with_progress

FILES = ("report.html", "results.json", "recordings.csv")
DISTANCES = "distances.csv"

app = typer.Typer(add_completion=False)


class Heading(StrEnum):
    TOWARDS = "towards"
    AWAY = "away"
    ACROSS = "across"


@app.command()
def evaluate(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[MANIFEST_OR_PATTERN]",
            help="A CSV file with path, subject and perhaps view and event; or a pattern such as"
            " '{subject}/{view}_{take}.csv'.",
        ),
    ] = None,
    gallery: Annotated[
        str | None, typer.Option(help="For a split of your own: what to enrol, given likewise.")
    ] = None,
    probes: Annotated[str | None, typer.Option(help="What to match against --gallery.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the files.", show_default="./evaluation")
    ] = None,
    overwrite: Overwrite = False,
    method: Annotated[
        list[Method] | None, typer.Option(help="May be repeated.", show_default="all that apply")
    ] = None,
    direction: Annotated[
        list[Heading] | None, typer.Option(help="Keep only walking that way. May be repeated.")
    ] = None,
    strips: Annotated[str, typer.Option(help="Values of aei-ami's K, such as 10,20,23,30.")] = "",
    components: Annotated[str, typer.Option(help="Values of its M, such as 3,5,7.")] = "",
    fps: Fps = None,
    body: BodyOption = None,
    as_json: AsJson = False,
) -> None:
    """Measure accuracy on your own labelled walks, and write a report, JSON and spreadsheets."""
    sweep, directions = _sweep(strips, components), [str(each) for each in direction or ()]
    sources = _sources(source, gallery, probes)
    names = (*FILES, DISTANCES) if gallery else FILES
    folder = _folder(out, overwrite, names)
    rows, roles, bad_rows = listed(sources)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        print_grouping(design_of(rows, roles))
        recordings = measure_all(
            rows, roles, partial(read, fps=fps, body=body, directions=directions)
        )
        taking_part = [each for each in recordings if not each.left_out]
        design = design_of([each.row for each in taking_part], [each.role for each in taking_part])
        if len(taking_part) < len(recordings):
            say(f"Left out: {len(recordings) - len(taking_part)}. {tables.grouping(design)[0]}")
    measured = [each.measured for each in taking_part]
    progress = partial(with_progress, description="Fitting and matching")
    found = evaluation.evaluate(design, measured, method or (), sweep, progress)
    title = encodable(" against ".join(reversed(sources.values())))
    outcome = Outcome(title, directions, sweep, recordings, bad_rows, design, found)
    if as_json:
        print_json(document(outcome))
    else:
        print_figures(outcome)
    if overwrite:
        # An earlier run's distances would pass for this one's.
        (folder / DISTANCES).unlink(missing_ok=True)
    _write(outcome, folder)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        say(f"Wrote {', '.join(str(folder / name) for name in names)}.")


def _sources(source: str | None, gallery: str | None, probes: str | None) -> dict[str, str]:
    """Returns each manifest or pattern by the role of its recordings, the gallery's first."""
    if source and not (gallery or probes):
        return {"": source}
    if gallery and probes and not source:
        return {GALLERY: gallery, PROBE: probes}
    raise InvalidInputError("Give one manifest or pattern, or else both --gallery and --probes.")


def _sweep(strips: str, components: str) -> list[tuple[int, int]]:
    if not (strips or components):
        return []
    pairs = list(
        product(_numbers(strips, aei_ami.STRIPS), _numbers(components, aei_ami.COMPONENTS))
    )
    for pair in pairs:
        aei_ami.spec(*pair)  # Refuses a bad pair before the long work starts.
    return pairs


def _numbers(text: str, default: int) -> list[int]:
    try:
        return sorted({int(part) for part in text.split(",")}) if text else [default]
    except ValueError:
        raise InvalidInputError(f"{text!r} is no list of whole numbers, such as 10,20.") from None


def _folder(out: Path | None, overwrite: bool, names: Sequence[str]) -> Path:
    folder = out or (Path("evaluation") if overwrite else unused(Path("evaluation")))
    for place in (folder, *folder.parents):
        if place.exists() and not place.is_dir():
            raise InvalidInputError(f"{place} is a file, and --out names a folder.")
    if not overwrite:
        refuse_to_replace(folder / name for name in names)
    return folder


def _write(outcome: Outcome, folder: Path) -> None:
    from gaitway_cli.evaluating.report import report

    folder.mkdir(parents=True, exist_ok=True)
    results = to_json(document(outcome), indent=1).decode()
    contents = dict(zip(FILES, (report(outcome), results, spreadsheet(outcome)), strict=True))
    if outcome.design.gallery is not None:
        contents[DISTANCES] = distances(outcome)
    for name, text in contents.items():
        (folder / name).write_bytes(encodable(text).encode())
