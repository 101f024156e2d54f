"""Converts a file's rows to one person's skeletons, in metres and seconds."""

from dataclasses import dataclass
from math import hypot

import numpy as np

from gaitway.arrays import Bytes, Floats, Ints
from gaitway.errors import UnusableWalkError
from gaitway.recordings.skeletons import bodies as tracking
from gaitway.recordings.skeletons import clock
from gaitway.recordings.skeletons.anatomy import FARTHEST, UNITS_M, unit_of_length
from gaitway.recordings.skeletons.bodies import Body
from gaitway.recordings.skeletons.clock import KINECT_FPS
from gaitway.recordings.skeletons.rows import Rows, check_frames
from gaitway.skeleton.joints import SkeletonModel, TrackingState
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
    joints_m = _joints_m(rows, UNITS_M[unit])
    stamps, step = (None, 0.0) if rows.stamps is None else clock.unwrapped(rows.stamps)
    if stamps is None or not step or np.count_nonzero(np.isnan(stamps)) > total / 2:
        stamps, step = None, 1.0
    bodies = _bodies(rows, joints_m, np.arange(total) if stamps is None else stamps / step)
    chosen = tracking.choose(bodies, joints_m, body)
    kept = np.sort(np.concatenate([each.rows for each in chosen]))
    kept, times_s, time = _timed(kept, stamps, rows.stamp_name, bodies, joints_m, fps)
    model, floor = rows.model or rows.joints.joint_map.model, _floor(rows, UNITS_M[unit])
    skeletons = Skeletons(model, times_s, joints_m[kept], _states(rows, joints_m)[kept], floor)
    used = tuple(each.name for each in chosen)
    counts = tuple((each.name, len(each.rows)) for each in bodies)
    reading = Reading(
        rows.layout, rows.separator, unit, time, counts, used, rows.rows_skipped, total - len(kept)
    )
    return skeletons, kept, reading


def _joints_m(rows: Rows, unit_m: float) -> Floats:
    joint_map, columns = rows.joints.joint_map, rows.joints.columns
    joints = rows.numbers.take(rows.joints.by_joint, axis=1)
    for joint, other, share in joint_map.blends:
        joints[:, joint] += share * (rows.numbers[:, columns[other]] - joints[:, joint])
    if joint_map.model is SkeletonModel.AZURE_KINECT:
        joints[..., :2] *= -1  # Its y points down. This gives the Kinect v2's camera space.
    joints *= unit_m
    joints_m = joints.astype(np.float32)
    joints_m[~(np.abs(joints_m) < FARTHEST).all(axis=2) | (joint_map.sources < 0)] = np.nan
    return joints_m


def _states(rows: Rows, joints_m: Floats) -> Bytes:
    """A joint that has a position and no state counts as tracked."""
    given = np.nan if rows.states is None else rows.states[:, rows.joints.joint_map.sources]
    states = np.fmin(given, TrackingState.TRACKED).clip(0)
    return np.where(np.isnan(joints_m[..., 0]), 0, states).astype(np.uint8)


def _floor(rows: Rows, unit_m: float) -> tuple[float, float, float, float] | None:
    """Converts the floor as the joints are converted. A Kinect that finds none reports zeros."""
    if rows.floor is None or not 0.9 < hypot(*rows.floor[:3]) < 1.1:
        return None
    x, y, z, distance = rows.floor
    turn = -1 if rows.joints.joint_map.model is SkeletonModel.AZURE_KINECT else 1
    return (turn * x, turn * y, z, distance * unit_m) if abs(distance) < FARTHEST else None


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
    frames = tracking.count_frames(bodies, kept, len(joints_m))
    return kept, frames / (fps or KINECT_FPS), f"none in the file: {rate}"


def _without_repeats(kept: Ints, stamps: Floats, joints_m: Floats) -> Ints:
    """Drops the copies of a frame that a program writes when it polls faster than its sensor."""
    again = np.flatnonzero(np.diff(stamps[kept]) == 0) + 1
    differs = np.abs(joints_m[kept[again]] - joints_m[kept[again - 1]]) > 0
    return np.delete(kept, again[~differs.any(axis=(1, 2))])
