"""Lays out what `gaitway inspect` found, for a terminal."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from pathlib import Path

from gaitway.errors import GaitwayError, SeveralPeopleError, UnusableWalkError
from gaitway.recordings import Reading
from gaitway.recordings.pictures.passes import TWO_AT_ONCE
from gaitway_cli.inspecting.facts import MEANINGS, Facts
from gaitway_cli.inspecting.video import VideoFacts
from gaitway_cli.output import complain, print_table, say

CYCLES_PRINTED = 12
JOINTS_PRINTED = 6
PASSES_PRINTED = 6


def print_recording(file: Path, reading: Reading, passes: list[Facts]) -> None:
    _print_pairs(_reading_lines(file, reading))
    for each in passes:
        _print_pass(each, several=passes[-1].number > 1)


def print_video(
    name: Path, video: VideoFacts, passes: list[Facts], refusal: GaitwayError | None
) -> None:
    # The error for several people also lists the passes, which get a table here.
    reason = TWO_AT_ONCE if isinstance(refusal, SeveralPeopleError) else refusal
    pace = f", {video.fps:g} frames a second" if video.fps else ""
    lines = [
        ("file", name),
        ("video", f"{video.width_px} × {video.height_px}, {video.duration_s:g} s{pace}"),
        ("outlines left out", ", ".join(f"{n} {flaw}" for flaw, n in video.left_out.items())),
        ("unusable", reason),
        *(("what to change", advice) for advice in video.advice),
    ]
    _print_pairs(lines)
    if video.passes:
        print()
        columns = ["pass", "when", "frames", "height, pixels"]
        columns += ["direction"] if any(each.direction for each in video.passes) else []
        print_table(columns, (astuple(each)[: len(columns)] for each in video.passes))
    if len(passes) <= PASSES_PRINTED:
        for each in passes:
            _print_pass(each, several=len(video.passes) > 1)


def print_refusal(name: Path, error: GaitwayError, head: bytes) -> None:
    """Gives the reason why a source has no frames, and the start of a text file."""
    if isinstance(error, UnusableWalkError):
        say(f"{name}: unusable. {error}")
    else:
        complain(f"{name}: {error}")
    if head.strip() and b"\0" not in head:
        say("The file starts with:")
        for line in head.decode(errors="replace").splitlines()[:3]:
            say(f"  {line[:150]}")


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


def _print_pairs(pairs: Iterable[tuple[str, object]]) -> None:
    for name, value in pairs:
        if value:
            say(f"{name:<18} {value}")
