"""`gaitway inspect`: shows what is read and measured in a recording or a live camera."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from gaitway.errors import GaitwayError, InvalidInputError, SeveralPeopleError, UnusableWalkError
from gaitway.recordings import Reading, read_recording
from gaitway.recordings.pictures.passes import choose_passes, pass_numbers
from gaitway.recordings.pictures.video import survey_file
from gaitway.silhouette.tracking import masks_of
from gaitway.text import encodable
from gaitway.video.cameras import is_live
from gaitway.video.containers import HEAD_BYTES, is_video
from gaitway.video.watching import Survey
from gaitway.walk import Walk
from gaitway_capture.video import VideoSource
from gaitway_cli.destination import Overwrite, refuse_to_replace, unused
from gaitway_cli.inspecting.examination import examine
from gaitway_cli.inspecting.facts import Facts, facts_of
from gaitway_cli.inspecting.printing import print_recording, print_refusal, print_video
from gaitway_cli.inspecting.video import camera_named, survey_camera, video_facts
from gaitway_cli.options import BodyOption, CamerasFile, Fps
from gaitway_cli.output import AsJson, print_json, say

PICTURE_KINDS = (".png", ".svg", ".pdf")

app = typer.Typer(add_completion=False)


@dataclass(frozen=True)
class _Report:
    """name: the file's path or the camera's name, but never an address: it may hold a password."""

    name: Path
    picture: Path | None
    as_json: bool

    def finish(self, passes: list[Facts], error: GaitwayError | None, **rest: object) -> None:
        if self.as_json:
            usable = error is None and any(each.usable for each in passes)
            reason = None if usable else str(error or passes[0].reason)
            name, drawn = (path and encodable(str(path)) for path in (self.name, self.picture))
            verdict = {
                "usable": usable,
                "reason": reason,
                **({"code": error.code} if error else {}),
            }
            print_json({"file": name, **verdict, **rest, "passes": passes, "picture": drawn})
        elif self.picture:
            print()
            say(f"Wrote {self.picture}.")


@app.command()
def inspect(
    source: Annotated[
        str,
        typer.Argument(
            help="A recording, a mask folder, a camera's address or number, or one of --cameras."
        ),
    ],
    cameras: CamerasFile = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The picture: PNG, SVG or PDF.", show_default="./NAME-inspected.png"),
    ] = None,
    overwrite: Overwrite = False,
    picture: Annotated[bool, typer.Option(help="Draw the picture.")] = True,
    seconds: Annotated[float, typer.Option(min=1, max=300, help="How long to watch a camera.")] = 8,
    fps: Fps = None,
    body: BodyOption = None,
    as_json: AsJson = False,
) -> None:
    """Show what is read and measured in a recording, or what a camera sees. It exits with 1 if the
    source cannot be read."""
    file = Path(source)
    name, camera = file, None
    if cameras:
        camera = camera_named(source, cameras)
    elif not (file.is_file() or file.is_dir() or file.is_fifo()) and is_live(source):
        name, camera = Path("camera"), VideoSource(source)
    report = _Report(name, _destination(name, out, overwrite) if picture else None, as_json)
    head = b""
    try:
        if camera:
            return _show_video(report, survey_camera(camera, seconds), body, live=True)
        if is_video(head := _head_of(file)):
            return _show_video(report, survey_file(file, fps), body, live=False)
        return _show_recording(report, fps, body)
    except GaitwayError as error:
        if as_json:
            replace(report, picture=None).finish([], error, reading=None)
        else:
            print_refusal(name, error, head)
        raise typer.Exit(0 if isinstance(error, UnusableWalkError) else 1) from None


def _show_recording(report: _Report, fps: float | None, body: str | None) -> None:
    recording = read_recording(report.name, fps=fps, body=body)
    passes = examine(dict(enumerate(recording.walks, 1)))
    facts = [facts_of(each) for each in passes]
    if not report.as_json:
        print_recording(report.name, recording.reading, facts)
    if report.picture:
        from gaitway_cli.inspecting.pictures import draw_passes

        draw_passes(report.name.resolve().name, passes, report.picture)
    report.finish(facts, None, reading=recording.reading)


def _show_video(report: _Report, found: Survey, body: str | None, live: bool) -> None:
    """Shows the passes also where an upload of the video would be refused."""
    refusal: GaitwayError | None = None
    try:
        choose_passes(found.passes, body, found.left_out)
    except UnusableWalkError as error:
        refusal = error
    except SeveralPeopleError as error:
        refusal = None if live else error
    numbers = pass_numbers(found.passes, body) if found.passes else []
    passes = examine({n: Walk(masks=masks_of(found.passes[n - 1])) for n in numbers})
    facts, video = [facts_of(each) for each in passes], video_facts(found)
    if not report.as_json:
        print_video(report.name, video, facts, refusal)
    if report.picture:
        from gaitway_cli.inspecting.pictures import draw_video

        draw_video(report.name.name, found, video.advice, passes, report.picture)
    report.finish(facts, refusal, reading=Reading("video"), video=video)


def _head_of(file: Path) -> bytes:
    if not file.is_file():
        return b""
    with file.open("rb") as opened:
        return opened.read(HEAD_BYTES)


def _destination(file: Path, out: Path | None, overwrite: bool) -> Path:
    if out is None:
        # One more image in a folder of masks would become one of its frames.
        folder = Path("..") if file.resolve() == Path.cwd() else Path()
        path = folder / f"{file.resolve().stem[:100]}-inspected.png"
        return path if overwrite else unused(path)
    if out.suffix.lower() not in PICTURE_KINDS:
        raise InvalidInputError(f"--out is {out}; end it with {', '.join(PICTURE_KINDS)}.")
    if not overwrite:
        refuse_to_replace([out])
    out.parent.mkdir(parents=True, exist_ok=True)
    return out
