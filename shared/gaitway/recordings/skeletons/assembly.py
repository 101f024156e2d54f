"""Converts a file's rows to one person's skeletons, in metres and seconds."""

from dataclasses import dataclass
from math import hypot

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.errors import UnusableWalkError
from gaitway.recordings.skeletons import bodies as tracking
from gaitway.recordings.skeletons import clock
from gaitway.recordings.skeletons.anatomy import FARTHEST, UNITS_M, unit_of_length
from gaitway.recordings.skeletons.bodies import Body
from gaitway.recordings.skeletons.clock import KINECT_FPS
from gaitway.recordings.skeletons.rows import Rows, check_frames
from gaitway.skeleton.conversion import HALF_TURN
from gaitway.skeleton.joints import Joint
from gaitway.walk import Skeletons


@dataclass(frozen=True)
class Reading:
    """How a file was read, in words fit to show. What does not apply to its format is empty.

    bodies: each body that was told apart, by its name, with its number of frames.
    rows_skipped: lines that were cut off, of another width or without numbers.
    frames_left_out: frames of other bodies, of tracker's glitches, or without a time.
    """

    layout: str
    separator: str = ""
    unit: str = ""
    time: str = ""
    bodies: tuple[tuple[str, int], ...] = ()
    used: tuple[str, ...] = ()
    rows_skipped: int = 0
    frames_left_out: int = 0


def assemble(rows: Rows, fps: float | None, body: str | None) -> tuple[Skeletons, Ints, Reading]:
    """Returns the chosen person's skeletons, the rows they came from, and how they were read."""
    check_frames(total := len(rows.numbers))
    if not total:
        raise UnusableWalkError("This recording has no frames.", "too-short")
    unit = unit_of_length(rows.numbers, rows.joints)
    joints_m, turn = _joints_m(rows, UNITS_M[unit])
    stamps, step = (None, 0.0) if rows.stamps is None else clock.unwrapped(rows.stamps)
    if stamps is None or not step or not clock.is_mostly_timed(stamps):
        stamps, step = None, 1.0
    bodies = _bodies(rows, joints_m, np.arange(total) if stamps is None else stamps / step)
    chosen = tracking.choose(bodies, joints_m, body)
    kept = np.sort(np.concatenate([each.rows for each in chosen]))
    kept, times_s, time = _timed(kept, stamps, rows.stamp_name, bodies, joints_m, fps)
    joint_map, floor = rows.joints.joint_map, _floor(rows, UNITS_M[unit], turn)
    states = joint_map.states(rows.states, joints_m)[kept]
    skeletons = Skeletons(rows.model or joint_map.model, times_s, joints_m[kept], states, floor)
    used = tuple(each.name for each in chosen)
    counts = tuple((each.name, len(each.rows)) for each in bodies)
    reading = Reading(
        rows.layout, rows.separator, unit, time, counts, used, rows.rows_skipped, total - len(kept)
    )
    return skeletons, kept, reading


def _joints_m(rows: Rows, unit_m: float) -> tuple[Floats, Ints]:
    """Returns the joints in the Kinect v2's camera space, and the signs that turned each axis."""
    joints_m = (rows.joints.joints(rows.numbers) * unit_m).astype(np.float32)
    if not (is_sound := np.abs(joints_m) < FARTHEST).all():
        joints_m[~(is_sound[..., 0] & is_sound[..., 1] & is_sound[..., 2])] = np.nan
    turn = _turn(rows, joints_m)
    return (joints_m * turn.astype(np.float32) if turn.min() < 0 else joints_m), turn


def _turn(rows: Rows, joints_m: Floats) -> Ints:
    joint_map = rows.joints.joint_map
    if joint_map.is_y_down(joints_m):
        return HALF_TURN
    # OpenGL's z points backwards. A ZED's samples use those axes.
    depths_m = joints_m[:, Joint.HIP_LEFT, 2]
    is_behind = joint_map.model.tracker.y_down is None and np.fmax.reduce(depths_m) < 0
    return np.array([-1, 1, -1] if is_behind else [1, 1, 1])


def _floor(rows: Rows, unit_m: float, turn: Ints) -> tuple[float, float, float, float] | None:
    """Converts the floor as the joints are converted. A Kinect that finds none reports zeros."""
    if rows.floor is None or not 0.9 < hypot(*rows.floor[:3]) < 1.1:
        return None
    (x, y, z), distance = (turn * rows.floor[:3]).tolist(), rows.floor[3]
    return (x, y, z, distance * unit_m) if abs(distance) < FARTHEST else None


def _bodies(rows: Rows, joints_m: Floats, frames: np.ndarray) -> list[Body]:
    timed = np.flatnonzero(np.isfinite(frames))
    if rows.ids_are_people:
        groups = tracking.rows_by_id(rows.ids, timed)
        return [Body(label, label, each) for label, each in groups.items()]
    centres_m = tracking.trunk_centres(joints_m)
    found = timed[np.isfinite(centres_m[timed, 0])]
    if not found.size:
        return [Body("1", "", timed)]
    bodies = tracking.split_into_tracks(tracking.rows_by_id(rows.ids, found), centres_m, frames)
    if len(bodies[0].rows) == len(found) > len(timed) / 2 and len(bodies) == 1:
        # Frames in which the one body was lost stay, so that they are counted with their reason.
        return [Body(bodies[0].name, bodies[0].id, timed)]
    return bodies


def _timed(
    kept: Ints,
    stamps: Floats | None,
    name: str,
    bodies: list[Body],
    joints_m: Floats,
    fps: float | None,
) -> tuple[Ints, Floats, str]:
    """Returns the rows in time order, their times, and a phrase that says how they were timed."""
    rate = f"{fps or KINECT_FPS:g} frames a second ({'given' if fps else 'assumed'})"
    if stamps is not None:
        timed = _without_repeats(kept[stamps[kept].argsort(kind="stable")], stamps, joints_m)
        if found := clock.to_seconds(stamps[timed], name, fps, joints_m[timed]):
            times_s, unit = found
            return timed, times_s, f"{unit}, at {rate}" if unit == clock.FRAME_NUMBERS else unit
    frames = _count_frames(bodies, kept, len(joints_m))
    return kept, frames / (fps or KINECT_FPS), f"none in the file: {rate}"


def _count_frames(bodies: list[Body], rows: Ints, total: int) -> Ints:
    """Numbers the frames of a file that has no times. A frame ends when a body comes again."""
    if rows[-1] - rows[0] < len(rows):
        return np.arange(len(rows))
    owners = np.full(total, -1)
    for number, body in enumerate(bodies):
        owners[body.rows] = number
    frames, frame = [], 0
    seen: set[int] = set()
    for owner in owners.tolist():
        if owner in seen:
            frame, seen = frame + 1, set()
        seen.add(owner)
        frames.append(frame)
    steps = np.diff(np.array(frames)[rows])
    # A file may keep a row of zeros for each of the tracker's empty slots.
    usual = np.sort(steps)[len(steps) // 2]
    return np.concatenate([[0], np.cumsum(np.maximum(steps // usual, 1))])


def _without_repeats(kept: Ints, stamps: Floats, joints_m: Floats) -> Ints:
    """Drops the copies of a frame that a program writes when it polls faster than its sensor."""
    again = np.flatnonzero(np.diff(stamps[kept]) == 0) + 1
    differs = np.abs(joints_m[kept[again]] - joints_m[kept[again - 1]]) > 0
    return np.delete(kept, again[~differs.any(axis=(1, 2))])
