"""Cleans a track, turns it to the walker's own axes and finds its gait cycles."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

import numpy as np

from gaitway.arrays import Bools, Bytes, Floats, Ints
from gaitway.errors import UnusableWalkError
from gaitway.skeleton.cleaning import FrameStatus, clean
from gaitway.skeleton.cycles import LONGEST_GAP_S, Cycle, Step, find_cycles, find_steps, foot_lead_m
from gaitway.skeleton.geometry import bone_lengths_m, quantiles
from gaitway.skeleton.joints import LEFT_LEG, SPINE, Joint, other_side
from gaitway.skeleton.orientation import FORWARD, UP, orient
from gaitway.skeleton.vectors import length, unit
from gaitway.walk import Direction, Skeletons

FEWEST_FRAMES = 8
SHORTEST_WALK_S = 0.6
LEAST_SWING_M = 0.06
"""Ankles that move less than this against each other belong to someone who stands."""
SHORTEST_STRIDE_M = 0.25
HEIGHT_M = (0.8, 2.5)
MOST_BONE_WOBBLE = 0.6
"""The median bone's spread (20th to 80th percentile) as a share of its length, in a real person."""

DIRECTIONS: tuple[Direction, ...] = ("towards", "across", "away", "unknown")
_RECEDING_BOUNDS = np.array([-0.5, 0.5])
_UPRIGHT_BONES = np.array([*SPINE, *LEFT_LEG, *other_side(LEFT_LEG)])


@dataclass(frozen=True, eq=False)
class Gait:
    """The frames in which somebody walks.

    duration_s: the time walked, without pauses and gaps.
    times_s: (frames,), from the track's first kept frame.
    joints_m: (frames, 25, 3), from the spine's base, along FORWARD, UP and RIGHT.
    vertical: (frames, 3), the mean of UP over the walk, in each frame's own axes. UP leans with
        the walker; where the walk turns, the lean cancels in the mean and leaves the true vertical.
    lead_m: (frames,), how far the left ankle is ahead of the right.
    directions: (frames,), each an index into `DIRECTIONS`.
    statuses: a `FrameStatus` for each frame of the track, kept or not.
    """

    duration_s: float
    times_s: Floats
    joints_m: Floats
    vertical: Floats
    lead_m: Floats
    steps: list[Step]
    cycles: list[Cycle]
    directions: Ints
    statuses: Bytes

    @property
    def direction(self) -> Direction:
        """The direction of most frames."""
        return DIRECTIONS[np.bincount(self.directions).argmax()]

    def heads(self, directions: Collection[str]) -> Bools:
        """Returns which frames have one of these directions."""
        return np.array([direction in directions for direction in DIRECTIONS])[self.directions]

    @property
    def strides(self) -> int:
        """How many whole cycles fit end to end."""
        return len({step.frame for cycle in self.cycles for step in cycle.steps[1:]}) // 2

    @property
    def dropped(self) -> dict[str, int]:
        return _count(self.statuses)


def analyse(skeletons: Skeletons) -> Gait:
    """Raises `UnusableWalkError` if the track is too short, or shows no person who walks."""
    joints_m, statuses = clean(skeletons)
    kept = (statuses == FrameStatus.KEPT).nonzero()[0]
    times_s, joints_m = skeletons.times_s[kept], joints_m.take(kept, axis=0)
    times_s = times_s - times_s[:1]
    if _is_too_short(times_s, walking_time_s(times_s)):
        raise _too_short_error(times_s, statuses)
    _check_body(joints_m)

    oriented = orient(times_s, joints_m)
    is_walking = oriented.swing_m > LEAST_SWING_M
    statuses[kept[~is_walking]] = FrameStatus.STANDING
    each = times_s, oriented.joints_m, joints_m[:, Joint.SPINE_BASE], oriented.axes
    times_s, body_m, hips_m, axes = (frames.compress(is_walking, axis=0) for frames in each)
    duration_s = walking_time_s(times_s)
    if _is_too_short(times_s, duration_s):
        raise UnusableWalkError("Nobody walks: the feet do not pass each other.", "standing")

    lead_m = foot_lead_m(body_m)
    steps = find_steps(times_s, lead_m)
    cycles = find_cycles(times_s, steps, hips_m if oriented.travelling else None)
    if _is_on_the_spot(duration_s, hips_m, cycles):
        raise UnusableWalkError("Nobody walks: the feet move, but make no stride.", "standing")
    directions = _directions(hips_m, axes[..., FORWARD], axes[..., UP])
    vertical = unit(axes[..., UP].mean(axis=0)) @ axes
    return Gait(duration_s, times_s, body_m, vertical, lead_m, steps, cycles, directions, statuses)


def walking_time_s(times_s: Floats) -> float:
    intervals_s = times_s[1:] - times_s[:-1]
    return float(intervals_s[intervals_s <= LONGEST_GAP_S].sum())


def _is_too_short(times_s: Floats, duration_s: float) -> bool:
    return len(times_s) < FEWEST_FRAMES or duration_s < SHORTEST_WALK_S


def _is_on_the_spot(duration_s: float, hips_m: Floats, cycles: list[Cycle]) -> bool:
    """Returns whether, in the time for several strides, the walker made none and got nowhere."""
    if duration_s < 4 or any(cycle.stride_length_m > SHORTEST_STRIDE_M for cycle in cycles):
        return False
    return bool(length(np.ptp(hips_m, axis=0)) < 1)


def _count(statuses: Bytes) -> dict[str, int]:
    counts = np.bincount(statuses).tolist()
    return {
        FrameStatus(status).name.lower(): count
        for status, count in enumerate(counts)
        if status and count
    }


def _too_short_error(times_s: Floats, statuses: Bytes) -> UnusableWalkError:
    lost = [f"{count} {cause}" for cause, count in _count(statuses).items()]
    return UnusableWalkError(
        f"The walk is too short: {len(times_s)} of its {len(statuses)} frames show a whole body"
        f"{' (' + ', '.join(lost) + ')' if lost else ''}, for {walking_time_s(times_s):.2f} s. "
        f"It needs {FEWEST_FRAMES} frames and {SHORTEST_WALK_S} s.",
        "too-short",
    )


def _check_body(joints_m: Floats) -> None:
    bones_m = quantiles(bone_lengths_m(joints_m, _UPRIGHT_BONES), 0.2, 0.5, 0.8).T.tolist()
    usual_m = [usual for _, usual, _ in bones_m]
    height_m = sum(usual_m[: len(SPINE)]) + sum(usual_m[len(SPINE) :]) / 2
    if not HEIGHT_M[0] < height_m < HEIGHT_M[1] or min(usual_m) < 0.01:
        raise UnusableWalkError(
            "The skeleton has no person's size or shape. Joints must be in metres.", "not-a-person"
        )
    if median((high - low) / usual for low, usual, high in bones_m) > MOST_BONE_WOBBLE:
        raise UnusableWalkError(
            "The bones keep changing length: the tracker was following no person.", "not-a-person"
        )


def _directions(hips_m: Floats, forward: Floats, up: Floats) -> Ints:
    """Returns each frame's direction. It is known only in camera coordinates (y up, z ahead)."""
    if up[:, 1].sum() < len(up) / 2 or hips_m[:, 2].min() < 0.3:
        return np.full(len(hips_m), DIRECTIONS.index("unknown"))
    return np.asarray(_RECEDING_BOUNDS.searchsorted(np.vecdot(forward, unit(hips_m))))
