"""`gaitway identify`: the server's recognition, on files, with no server."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gaitway import limits
from gaitway.errors import InvalidInputError
from gaitway.gallery import Gallery, Reader, measure_files
from gaitway.recognition.index import DEFAULT_FALSE_ALARM_RATE
from gaitway.recognition.results import Method
from gaitway.recordings import read_manifest, read_walks
from gaitway_cli.options import BodyOption, Fps
from gaitway_cli.output import AsJson, warn, with_progress
from gaitway_cli.results import print_result
from gaitway_cli.rows import measure_rows, rows_of

app = typer.Typer(add_completion=False)


@app.command()
def identify(
    gallery: Annotated[Path, typer.Option(help="A CSV file of walks to enrol: path, subject.")],
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="Each is one probe.")
    ] = None,
    probes: Annotated[Path | None, typer.Option(help="A CSV file of probes: path.")] = None,
    method: Method = Method.FUSED,
    top: Annotated[int, typer.Option(min=1, max=limits.TOP, help="Candidates to list.")] = 10,
    false_alarm_rate: Annotated[
        float, typer.Option(help="The share of strangers' walks that may get a name.")
    ] = DEFAULT_FALSE_ALARM_RATE,
    camera: Annotated[
        str | None,
        typer.Option(help="The camera that made the probes, where no manifest names one."),
    ] = None,
    fps: Fps = None,
    body: BodyOption = None,
    as_json: AsJson = False,
) -> None:
    """Recognise walks against a gallery of files, with no server.

    A bad probe is `unusable`, and a bad gallery walk gets a warning. Neither ends the run.
    """
    if not (files or probes):
        raise InvalidInputError("Name the probes: give files, or a CSV file with --probes.")
    known = Gallery(false_alarm_rate)
    asked = rows_of(probes, files)
    read = partial(read_walks, fps=fps, body=body)
    _enrol(known, gallery, read)
    for subject in known.subjects:
        if known.doubt(subject, method):
            warn(f"{gallery}: the walks of {subject} are unlike each other, so some give no name.")
    measured = measure_rows(asked, read, camera, enrolling=False)
    for row, probe in zip(with_progress(asked, len(asked), "Matching"), measured, strict=True):
        print_result(row.given, known.match(probe, method, top), as_json=as_json)


def _enrol(gallery: Gallery, path: Path, read: Reader) -> None:
    manifest = read_manifest(path)
    for bad_row in manifest.bad_rows:
        warn(f"{path}, {bad_row}")
    everything = measure_files([row.path for row in manifest.rows], read, enrolling=True)
    owners: dict[str, str] = {}
    for row, measured in zip(
        with_progress(manifest.rows, len(manifest.rows), "Enrolling"), everything, strict=True
    ):
        place = f"{path}, line {row.line}: {row.given}"
        for refusal in measured.refusals:
            warn(f"{place}: {'a pass' if measured.passes else 'it'} was left out. {refusal}")
        if measured.passes:
            gallery.enroll(row.subject, measured, camera=row.camera)
            if (owner := owners.setdefault(measured.passes[0].digest, row.subject)) != row.subject:
                warn(f"{place}: the same walk is enrolled as {owner} and as {row.subject}.")
    if not gallery.subjects:
        warn(f"{path} holds no usable walk, so nobody can be recognised.")
