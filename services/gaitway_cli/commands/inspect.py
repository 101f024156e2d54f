"""`gaitway inspect`: shows what is read and measured in a recording or a live camera."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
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
from gaitway_cli.inspecting.facts import MEANINGS, Facts, facts_of
from gaitway_cli.inspecting.video import VideoFacts, camera_named, survey_camera, video_facts
from gaitway_cli.options import BodyOption, CamerasFile, Fps
from gaitway_cli.output import AsJson, complain, print_json, print_table, say

PICTURE_KINDS = (".png", ".svg", ".pdf")
CYCLES_PRINTED = 12
JOINTS_PRINTED = 6
PASSES_PRINTED = 6

app = typer.Typer(add_completion=False)


@dataclass(frozen=True)
class _Report:
    """name: the file's path or the camera's name. An address may hold a password, so is none."""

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
        _explain(_Report(name, None, as_json), error, head)
        raise typer.Exit(0 if isinstance(error, UnusableWalkError) else 1) from None


def _show_recording(report: _Report, fps: float | None, body: str | None) -> None:
    recording = read_recording(report.name, fps=fps, body=body)
    passes = examine(dict(enumerate(recording.walks, 1)))
    facts = [facts_of(each) for each in passes]
    if not report.as_json:
        _print_pairs(_reading_lines(report.name, recording.reading))
        for each in facts:
            _print_pass(each, several=facts[-1].number > 1)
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
        _print_video(report.name, video, refusal)
        for each in facts if len(facts) <= PASSES_PRINTED else ():
            _print_pass(each, several=len(found.passes) > 1)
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


def _explain(report: _Report, error: GaitwayError, head: bytes) -> None:
    """Gives the reason why a source has no frames, and the start of a text file."""
    if report.as_json:
        return report.finish([], error, reading=None)
    if isinstance(error, UnusableWalkError):
        say(f"{report.name}: unusable. {error}")
    else:
        complain(f"{report.name}: {error}")
    if head.strip() and b"\0" not in head:
        say("The file starts with:")
        for line in head.decode(errors="replace").splitlines()[:3]:
            say(f"  {line[:150]}")
    return None


def _print_video(name: Path, video: VideoFacts, refusal: GaitwayError | None) -> None:
    pace = f", {video.fps:g} frames a second" if video.fps else ""
    lines = [
        ("file", name),
        ("video", f"{video.width_px} × {video.height_px}, {video.duration_s:g} s{pace}"),
        ("outlines left out", ", ".join(f"{n} {flaw}" for flaw, n in video.left_out.items())),
        ("unusable", refusal and str(refusal).partition(" The passes are")[0]),
        *(("what to change", advice) for advice in video.advice),
    ]
    _print_pairs(iter(lines))
    if video.passes:
        print()
        columns = ["pass", "when", "frames", "height, pixels"]
        columns += ["direction"] if any(each.direction for each in video.passes) else []
        print_table(columns, (astuple(each)[: len(columns)] for each in video.passes))


def _reading_lines(file: Path, reading: Reading) -> Iterator[tuple[str, object]]:
    yield "file", file
    for name in ("layout", "separator", "unit", "time"):
        yield name, getattr(reading, name)
    if len(reading.bodies) > 1:
        listed = ", ".join(f"{name} ({frames} frames)" for name, frames in reading.bodies)
        yield "bodies", f"{listed}; read: {', '.join(reading.used)}. Choose with --body."
    yield "rows skipped", reading.rows_skipped
    yield "frames not read", reading.frames_left_out


def _print_pass(facts: Facts, several: bool) -> None:
    print()
    _print_pairs(_pass_lines(facts, several))
    if facts.cycles:
        print()
        columns = ["cycle from, s", "stride time, s", "stride length, m", "leading leg"]
        rows = map(astuple, facts.cycles[:CYCLES_PRINTED])
        print_table(columns, [[*(f"{n:.2f}" for n in numbers), leg] for *numbers, leg in rows])
        if (more := len(facts.cycles) - CYCLES_PRINTED) > 0:
            say(f"and {more} more, which --json lists.")
    if facts.measurements:
        print()
        _print_pairs((name, f"{value:.3f}") for name, value in facts.measurements.items())


def _pass_lines(facts: Facts, several: bool) -> Iterator[tuple[str, object]]:
    yield "pass", several and f"{facts.number}, from {facts.start_s} s"
    yield facts.kind, "usable" if facts.usable else f"unusable. {facts.reason}"
    pace = f", {facts.fps:g} a second" if facts.fps else ""
    yield "frames", f"{facts.frames} in {facts.duration_s:g} s{pace}"
    yield "gaps in time", facts.gaps
    for cause, count in facts.dropped.items():
        yield "dropped", f"{count} {cause}" + (f": {MEANINGS[cause]}" if cause in MEANINGS else "")
    joints = [f"{joint} ({frames})" for joint, frames in facts.missing_joints.items()]
    more = f" and {len(joints) - JOINTS_PRINTED} more" if len(joints) > JOINTS_PRINTED else ""
    yield "joints missing", ", ".join(joints[:JOINTS_PRINTED]) + more
    if facts.usable:
        yield "walking", f"{facts.walking_s:g} s, direction {facts.direction}"
        yield "whole cycles", str(facts.whole_cycles)
    yield "what to try", facts.advice


def _print_pairs(pairs: Iterator[tuple[str, object]]) -> None:
    for name, value in pairs:
        if value:
            say(f"{name:<18} {value}")
