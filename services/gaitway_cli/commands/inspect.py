"""`gaitway inspect`: what is read and measured in a recording, and a picture of it."""

from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Annotated

import typer

from gaitway.errors import GaitwayError, InvalidInputError, SeveralPeopleError, UnusableWalkError
from gaitway.recordings import Reading, read_recording
from gaitway.video.containers import is_video
from gaitway_cli.destination import Overwrite, refuse_to_replace, unused
from gaitway_cli.inspecting.examination import examine
from gaitway_cli.inspecting.facts import MEANINGS, Facts, facts_of
from gaitway_cli.options import Body, Fps
from gaitway_cli.output import AsJson, complain, print_json, print_table, say

PICTURE_KINDS = (".png", ".svg", ".pdf")
CYCLES_PRINTED = 12
JOINTS_PRINTED = 6
HEAD_BYTES = 512

app = typer.Typer(add_completion=False)


@app.command()
def inspect(
    file: Annotated[Path, typer.Argument(help="A recording, or a folder of masks.")],
    out: Annotated[
        Path | None,
        typer.Option(help="The picture: PNG, SVG or PDF.", show_default="./NAME-inspected.png"),
    ] = None,
    overwrite: Overwrite = False,
    picture: Annotated[bool, typer.Option(help="Draw the picture.")] = True,
    fps: Fps = None,
    body: Body = None,
    as_json: AsJson = False,
) -> None:
    """Show what is read and measured in a recording. It exits with 1 if the file cannot be read."""
    path = _destination(file, out, overwrite) if picture else None
    try:
        recording = read_recording(file, fps=fps, body=body)
    except GaitwayError as error:
        _explain(file, error, path, as_json)
        raise typer.Exit(0 if isinstance(error, UnusableWalkError) else 1) from None
    passes = examine(recording.walks)
    facts = [facts_of(each) for each in passes]
    if not as_json:
        _print_pairs(_reading_lines(file, recording.reading))
        for each in facts:
            _print_pass(each, several=facts[-1].number > 1)
    if path:
        from gaitway_cli.inspecting.pictures import draw_passes

        draw_passes(file.resolve().name, passes, path)
    usable = any(each.usable for each in facts)
    reason = None if usable else facts[0].reason
    _finish(file, path, as_json, usable, reason, reading=recording.reading, passes=facts)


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


def _explain(file: Path, error: GaitwayError, path: Path | None, as_json: bool) -> None:
    """For a file that gave no frames: its start, or stills of a video."""
    head = b""
    if file.is_file():
        with file.open("rb") as opened:
            head = opened.read(HEAD_BYTES)
    if isinstance(error, UnusableWalkError) and not as_json:
        say(f"{file}: unusable. {error}")
    elif not as_json:
        complain(f"{file}: {error}")
    if path and is_video(head) and isinstance(error, UnusableWalkError | SeveralPeopleError):
        from gaitway_cli.inspecting.pictures import draw_stills

        draw_stills(file, error, path)
    else:
        path = None
    if head.strip() and b"\0" not in head and not as_json:
        say("The file starts with:")
        for line in head.decode(errors="replace").splitlines()[:3]:
            say(f"  {line[:150]}")
    _finish(file, path, as_json, False, str(error), code=error.code, reading=None, passes=[])


def _finish(
    file: Path, path: Path | None, as_json: bool, usable: bool, reason: str | None, **rest: object
) -> None:
    if as_json:
        name, drawn = (p and str(p).encode(errors="replace").decode() for p in (file, path))
        print_json({"file": name, "usable": usable, "reason": reason, **rest, "picture": drawn})
    elif path:
        print()
        say(f"Wrote {path}.")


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
