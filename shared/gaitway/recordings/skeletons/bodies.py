"""Tells the bodies in one file apart, and picks the walker. Two are never joined by a guess."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gaitway import limits
from gaitway.arrays import Floats, Ints
from gaitway.errors import InvalidInputError, SeveralPeopleError, TooLargeError, UnusableWalkError
from gaitway.recordings.skeletons.anatomy import bone_difference
from gaitway.recordings.skeletons.clock import PAUSE_STEPS
from gaitway.skeleton.joints import Joint

REACH_M = 0.45
"""A trunk moves at most this far between frames. Two people stand farther apart."""
REACH_PER_LOST_FRAME_M = 0.05
FARTHEST_REACH_M = 1.5
FRAGMENT_FRAMES = 8
"""A shorter track is a tracker's glitch, and no body."""
WALKING_STEPS = 2
PLAINLY_MORE = 4
"""The walker takes at least this many times the steps of any other body that walks."""
SLIPS = ((0.75, 1.5), (2.0, 0.6), (math.inf, 0.15))
"""A tracker that slips, or a camera that turns, makes a body jump and changes its bones. For a jump
of up to so many metres, this is the largest `bone_difference` that one person is taken to show."""

_TRUNK = [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT, Joint.HIP_LEFT, Joint.HIP_RIGHT]


@dataclass(frozen=True, eq=False)
class Body:
    """One unbroken track. `--body` chooses it by `name`; `id` is the file's own, or empty."""

    name: str
    id: str
    rows: Ints


def trunk_centres(joints_m: Floats) -> Floats:
    """Returns (rows, 3), with NaN where the trunk was not found."""
    trunk = joints_m[:, _TRUNK].astype(float)
    trunk[~trunk.any(axis=2)] = np.nan
    return np.asarray(trunk.mean(axis=1))


def rows_by_id(ids: np.ndarray | None, rows: Ints) -> dict[str, Ints]:
    if ids is None:
        return {"": rows}
    distinct, places = np.unique(ids[rows], return_inverse=True)
    if len(distinct) > limits.BODIES:
        raise TooLargeError(f"This recording has more than {limits.BODIES} body ids: split it.")
    labels = np.array([_label(each) for each in distinct.tolist()], str)[places]
    return {label: rows[labels == label] for label in dict.fromkeys(labels.tolist())}


def _label(value: bytes | float | str) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else str(value)
    text = value.decode(errors="replace") if isinstance(value, bytes) else value
    return "".join(filter(str.isprintable, text)).strip()[: limits.TEXT_LENGTH]


def split_into_tracks(groups: dict[str, Ints], centres_m: Floats, frames: Floats) -> list[Body]:
    """Splits each id's rows into unbroken tracks. frames: (rows,) the time, in frames."""
    tracks = {label: _tracks(rows, centres_m, frames) for label, rows in groups.items()}
    least = min(FRAGMENT_FRAMES, max(len(rows) for each in tracks.values() for rows in each))
    bodies = []
    for label, each in tracks.items():
        whole = [rows for rows in each if len(rows) >= least]
        for number, rows in enumerate(whole, start=1):
            name = (label if len(whole) == 1 else f"{label}.{number}") if label else str(number)
            bodies.append(Body(name, label, rows))
    return bodies if least == FRAGMENT_FRAMES else bodies[:1]


def _tracks(rows: Ints, centres_m: Floats, frames: Floats) -> list[Ints]:
    """Cuts the rows wherever the body jumps; each piece continues the nearest track in reach."""
    jumps = np.linalg.norm(np.diff(centres_m[rows], axis=0), axis=1) > REACH_M / 2
    cuts = np.flatnonzero(jumps | (np.diff(frames[rows]) > PAUSE_STEPS)) + 1
    tracks: list[list[Ints]] = []
    ends: dict[int, tuple[float, list[float]]] = {}
    for start, stop in pairwise([0, *cuts.tolist(), len(rows)]):
        first, last = rows[start], rows[stop - 1]
        now, here_m = float(frames[first]), centres_m[first].tolist()
        recent = list(ends.items())[-12:]
        ends = {track: end for track, end in recent if now - end[0] <= PAUSE_STEPS}
        near = [
            (distance_m, track)
            for track, (then, there_m) in ends.items()
            if (distance_m := math.dist(here_m, there_m)) <= _reach_m(now - then)
        ]
        track = min(near)[1] if near else len(tracks)
        if not near:
            tracks.append([])
        tracks[track].append(rows[start:stop])
        ends.pop(track, None)
        ends[track] = float(frames[last]), centres_m[last].tolist()
    return [np.concatenate(pieces) for pieces in tracks]


def _reach_m(frames: float) -> float:
    return min(REACH_M + REACH_PER_LOST_FRAME_M * max(frames - 1, 0), FARTHEST_REACH_M)


def choose(bodies: list[Body], joints_m: Floats, wanted: str | None) -> list[Body]:
    """Returns the bodies named in `wanted`, or else the one that is plainly the walker."""
    if wanted is not None:
        return named(bodies, joints_m, wanted)
    if len(bodies) == 1:
        return bodies
    longest = max(bodies, key=lambda body: len(body.rows))
    is_one_person = all(
        body is longest or _may_be_the_same(body, longest, joints_m) for body in bodies
    )
    if is_one_person and count_steps(joints_m[longest.rows]) >= WALKING_STEPS:
        return [longest]
    steps = {body: count_steps(joints_m[body.rows]) for body in bodies}
    walker = max(bodies, key=lambda body: (steps[body], len(body.rows)))
    others = [body for body in bodies if body is not walker]
    rivals = [body for body in others if not _may_be_the_same(body, walker, joints_m)]
    if rivals and steps[walker] < WALKING_STEPS:
        raise UnusableWalkError(f"Nobody walks here: {describe(bodies, joints_m)}.", "standing")
    if any(steps[b] >= WALKING_STEPS and steps[b] * PLAINLY_MORE > steps[walker] for b in rivals):
        raise SeveralPeopleError(
            f"More than one body walks here: {describe(bodies, joints_m)}. Choose one with"
            f" --body {walker.name}, or body={walker.name} in a request; list several"
            " with commas if they are one person."
        )
    return [walker]


def _may_be_the_same(body: Body, walker: Body, joints_m: Floats) -> bool:
    """Tells whether a body may be the walker after a slip of the tracker, and so is no rival."""
    if body.id != walker.id or _overlap(body, walker):
        return False
    earlier, later = sorted((body, walker), key=lambda each: each.rows[0])
    jump_m = math.dist(*trunk_centres(joints_m[[earlier.rows[-1], later.rows[0]]]))
    difference = bone_difference(joints_m, body.rows, walker.rows)
    return any(jump_m <= most_m and difference <= most for most_m, most in SLIPS)


def _overlap(first: Body, second: Body) -> bool:
    """Tells whether both are in view for longer than a tracker takes to change tracks."""
    start, end = max(first.rows[0], second.rows[0]), min(first.rows[-1], second.rows[-1])
    shared = (b.rows.searchsorted(end + 1) - b.rows.searchsorted(start) for b in (first, second))
    return bool(min(shared) >= FRAGMENT_FRAMES)


def named(bodies: list[Body], joints_m: Floats | None, wanted: str) -> list[Body]:
    by_name = {body.name: body for body in bodies}
    names = [wanted] if wanted in by_name else [name.strip() for name in wanted.split(",")]
    if not by_name.keys() >= set(names):
        raise InvalidInputError(
            f"There is no body {wanted[:40]!r} here, only {describe(bodies, joints_m)}."
        )
    chosen = [body for body in bodies if body.name in names]
    for first, second in pairwise(sorted(chosen, key=lambda body: body.rows[0])):
        if _overlap(first, second):
            raise SeveralPeopleError(
                f"Bodies {first.name} and {second.name} are in view at once, so they are two"
                " people. Choose one."
            )
    return chosen


def describe(bodies: list[Body], joints_m: Floats | None) -> str:
    """Lists the longest bodies for an error message. `joints_m` is None for masks."""

    def steps(body: Body) -> str:
        return "" if joints_m is None else f", about {count_steps(joints_m[body.rows])} steps"

    longest = sorted(bodies, key=lambda body: -len(body.rows))[:12]
    listed = [
        f"body {body.name} ({len(body.rows):,} frames from frame {body.rows[0] + 1:,}{steps(body)})"
        for body in bodies
        if body in longest
    ]
    rest = len(bodies) - len(listed)
    return "; ".join(listed) + (f"; and {rest:,} shorter ones" if rest else "")


def count_steps(joints_m: Floats) -> int:
    """Counts roughly, to compare bodies: how often the ankles pass each other, or, where the legs
    are tracked badly, how many steps the distance covered would take."""
    apart_m = _along_main_axis(joints_m[:, Joint.ANKLE_LEFT] - joints_m[:, Joint.ANKLE_RIGHT])
    sides = np.sign(apart_m[np.abs(apart_m) > 0.12])
    travel_m = np.ptp(_along_main_axis(trunk_centres(joints_m)))
    return max(int(np.count_nonzero(np.diff(sides))), int(travel_m / 0.6))


def _along_main_axis(points_m: Floats) -> Floats:
    """Projects the points on their first principal axis, and smooths them by a running median."""
    points_m = points_m[np.isfinite(points_m).all(axis=1)].astype(float)
    if len(points_m) < 5:
        return np.zeros(1)
    points_m -= points_m.mean(axis=0)
    axis = np.linalg.eigh(points_m.T @ points_m)[1][:, -1]
    windows = np.lib.stride_tricks.sliding_window_view(points_m @ axis, 5)
    return np.asarray(np.median(windows, axis=1))
