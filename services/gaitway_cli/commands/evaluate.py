"""`gaitway evaluate`: the papers' experiments on the user's own labelled walks."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated

import typer
from pydantic_core import to_json

from gaitway import evaluation
from gaitway.errors import InvalidInputError
from gaitway.evaluation import Experiment
from gaitway.gallery import Reader, measure_files
from gaitway.recognition import Method
from gaitway.recognition.silhouettes import aei_ami
from gaitway.recordings import ManifestRow
from gaitway_cli.destination import Overwrite, refuse_to_replace, unused
from gaitway_cli.evaluating import tables
from gaitway_cli.evaluating.outcome import Outcome, document, spreadsheet
from gaitway_cli.evaluating.recordings import (
    LabelledRecording,
    design_of,
    labels_from,
    mark_left_out,
    read,
)
from gaitway_cli.options import BodyOption, Fps
from gaitway_cli.output import AsJson, print_json, print_table, say, warn, with_progress

FILES = ("report.html", "results.json", "recordings.csv")
FEATURES_PRINTED = 5

app = typer.Typer(add_completion=False)


class Heading(StrEnum):
    TOWARDS = "towards"
    AWAY = "away"
    ACROSS = "across"


@app.command()
def evaluate(
    source: Annotated[
        str,
        typer.Argument(
            metavar="MANIFEST_OR_PATTERN",
            help="A CSV file with path, subject and perhaps view and event; or a pattern such as"
            " '{subject}/{view}_{take}.csv'.",
        ),
    ],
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
    """Measure accuracy on your own labelled walks, and write a report, JSON and a spreadsheet."""
    sweep, directions = _sweep(strips, components), [str(each) for each in direction or ()]
    folder = _folder(out, overwrite)
    manifest = labels_from(source)
    for bad_row in manifest.bad_rows:
        warn(bad_row)
    if not manifest.rows:
        raise InvalidInputError(f"{source} lists no recording.")
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        _print_grouping(design_of(manifest.rows))
        recordings = _measure(
            manifest.rows, partial(read, fps=fps, body=body, directions=directions)
        )
        taking_part = [each for each in recordings if not each.left_out]
        design = design_of([each.row for each in taking_part])
        if len(taking_part) < len(recordings):
            say(f"Left out: {len(recordings) - len(taking_part)}. {tables.grouping(design)[0]}")
    measured = [each.measured for each in taking_part]
    progress = partial(with_progress, description="Fitting and matching")
    found = evaluation.evaluate(design, measured, method or (), sweep, progress)
    title = source.encode(errors="replace").decode()
    bad_rows = [str(row) for row in manifest.bad_rows]
    outcome = Outcome(title, directions, sweep, recordings, bad_rows, design, found)
    if as_json:
        print_json(document(outcome))
    else:
        _print_figures(outcome)
    _write(outcome, folder)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        say(f"Wrote {', '.join(str(folder / name) for name in FILES)}.")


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


def _folder(out: Path | None, overwrite: bool) -> Path:
    folder = out or (Path("evaluation") if overwrite else unused(Path("evaluation")))
    for place in (folder, *folder.parents):
        if place.exists() and not place.is_dir():
            raise InvalidInputError(f"{place} is a file, and --out names a folder.")
    if not overwrite:
        refuse_to_replace(folder / name for name in FILES)
    return folder


def _measure(rows: Sequence[ManifestRow], reader: Reader) -> list[LabelledRecording]:
    everything = measure_files([row.path for row in rows], reader, enrolling=True)
    recordings = mark_left_out(rows, with_progress(everything, len(rows), "Measuring"))
    for each in recordings:
        if each.refusal:
            warn(f"{each.row.given} is refused, and counts as a miss. {each.refusal}")
        elif each.left_out and each.measured.passes:
            warn(f"{each.row.given} is left out. {each.left_out}")
    if all(each.left_out for each in recordings):
        raise InvalidInputError(
            f"No recording goes that way, so leave --direction out. The first is {rows[0].given}:"
            f" {recordings[0].left_out}"
        )
    return recordings


def _print_grouping(design: evaluation.Design) -> None:
    for line in tables.grouping(design):
        say(line)
    if design.view_names != [""]:
        _print(tables.views(design))


def _print_figures(outcome: Outcome) -> None:
    design, found = outcome.design, outcome.evaluation
    features = tables.features(found)
    best = features.rows[:FEATURES_PRINTED]
    details = [
        *(tables.by_view(design, found, each) for each in (Experiment.SAME, Experiment.QUASI)),
        *(tables.across_views(design, found, method) for method in found.methods),
        replace(features, title="The best features alone: rank-1, %", rows=best),
        *tables.sweeps(found, outcome.sweep),
    ]
    for table in details:
        _print(table.without_asides())
    _print(tables.summary(found))
    _print(tables.strangers(found))
    print()
    if found.scores or found.open_set:
        say("Ranges in brackets are 95% confidence intervals over people.")
    for note in found.notes:
        say(note)


def _print(table: tables.ReportTable) -> None:
    if table.rows:
        print()
        say(table.title)
        print_table(table.columns, table.rows)


def _write(outcome: Outcome, folder: Path) -> None:
    from gaitway_cli.evaluating.report import report

    folder.mkdir(parents=True, exist_ok=True)
    contents = report(outcome), to_json(document(outcome), indent=1).decode(), spreadsheet(outcome)
    for name, text in zip(FILES, contents, strict=True):
        (folder / name).write_bytes(text.encode(errors="replace"))
