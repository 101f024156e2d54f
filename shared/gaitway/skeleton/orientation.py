"""The walker's own axes, found from the body so that no sensor's placement or up axis matters."""

from dataclasses import dataclass
from math import hypot

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.compiled import compiled
from gaitway.skeleton.joints import OPPOSITES, Joint
from gaitway.skeleton.vectors import (
    change_over,
    cross,
    dot,
    level,
    mean_over,
    unit,
    windows,
)

FORWARD, UP, RIGHT = range(3)

STRIDE_REACH_S = 0.61
"""Half a stride each way, so that a mean over it has no sway left in it."""
STANCE_REACH_S = 0.11
EXCHANGED_BELOW_M = -0.15
"""Shoulders and hips that overlap by less than this are seen from the side, not mislabelled."""


@dataclass(frozen=True, eq=False)
class Oriented:
    """joints_m: (frames, 25, 3) from the spine's base, along FORWARD, UP and RIGHT.
    forward, up: (frames, 3), those directions in the sensor's coordinates.
    swing_m: (frames,), the deviation of the ankles' separation over the stride around each frame.
    travelling: whether the ground stands still in the sensor's coordinates.
    """

    joints_m: Floats
    forward: Floats
    up: Floats
    swing_m: Floats
    travelling: bool


def orient(times_s: Floats, joints_m: Floats) -> Oriented:
    """Axes follow the walker frame by frame, so a turn or a panning camera does no harm."""
    stride = windows(times_s, STRIDE_REACH_S)
    upright_m, apart_m, across_m = _bearings_m(joints_m)
    up = unit(mean_over(upright_m, stride))
    separation_m = level(apart_m, up)
    separation_m -= mean_over(separation_m, stride)

    if travelling := _is_travelling(joints_m, windows(times_s, STANCE_REACH_S)):
        forward = unit(level(change_over(joints_m[:, Joint.SPINE_BASE], stride), up))
    else:
        guess = mean_over(_facing(joints_m, cross(up, across_m)), stride)
        forward = _along_the_swing(guess, separation_m, up, stride)

    right = cross(forward, up)
    body_m = _along_axes(joints_m, forward, up, right, dot(across_m, right))
    swing_m = np.sqrt(np.abs(mean_over(dot(separation_m, separation_m)[:, None], stride)[:, 0]))
    return Oriented(body_m, forward, up, swing_m, travelling)


@compiled("f8[:, :, :]")
def _bearings_m(joints_m: Floats) -> tuple[Floats, Floats, Floats]:
    """From the ankles to the neck, from the right ankle to the left, and from the left shoulder and
    hip to the right ones."""
    shape = len(joints_m), 3
    upright_m, apart_m, across_m = np.empty(shape), np.empty(shape), np.empty(shape)
    for frame in range(len(joints_m)):
        for axis in range(3):
            at = joints_m[frame, :, axis]
            left_m, right_m = at[Joint.ANKLE_LEFT], at[Joint.ANKLE_RIGHT]
            upright_m[frame, axis] = at[Joint.SPINE_SHOULDER] - (left_m + right_m) / 2
            apart_m[frame, axis] = left_m - right_m
            across_m[frame, axis] = at[Joint.SHOULDER_RIGHT] - at[Joint.SHOULDER_LEFT]
            across_m[frame, axis] += at[Joint.HIP_RIGHT] - at[Joint.HIP_LEFT]
    return upright_m, apart_m, across_m


@compiled("f8[:, :, :], f8[:, :], f8[:, :], f8[:, :], f8[:]")
def _along_axes(
    joints_m: Floats, forward: Floats, up: Floats, right: Floats, widths_m: Floats
) -> Floats:
    body_m = np.empty(joints_m.shape)
    for frame in range(len(joints_m)):
        # A tracker cannot tell back from front, and mirrors the labels of someone who walks away.
        is_exchanged = widths_m[frame] < EXCHANGED_BELOW_M
        for joint in range(len(OPPOSITES)):
            source = OPPOSITES[joint] if is_exchanged else joint
            ahead_m = above_m = aside_m = 0.0
            for axis in range(3):
                offset_m = joints_m[frame, source, axis] - joints_m[frame, Joint.SPINE_BASE, axis]
                ahead_m += offset_m * forward[frame, axis]
                above_m += offset_m * up[frame, axis]
                aside_m += offset_m * right[frame, axis]
            place_m = body_m[frame, joint]
            place_m[FORWARD], place_m[UP], place_m[RIGHT] = ahead_m, above_m, aside_m
    return body_m


@compiled("f8[:, :, :], i8[:, :]")
def _is_travelling(joints_m: Floats, stances: Ints) -> bool:
    """On the ground one foot stays put while the hips move. On a treadmill, or under a camera that
    follows the walker, it is the other way round."""

    def moved_m(frame: int, joint: int) -> float:
        start_m, end_m = joints_m[stances[frame, 0], joint], joints_m[stances[frame, 1], joint]
        return hypot(hypot(end_m[0] - start_m[0], end_m[1] - start_m[1]), end_m[2] - start_m[2])

    hips_m = feet_m = 0.0
    for frame in range(len(joints_m)):
        hips_m += moved_m(frame, Joint.SPINE_BASE)
        feet_m += min(moved_m(frame, Joint.ANKLE_LEFT), moved_m(frame, Joint.ANKLE_RIGHT))
    return hips_m > 1.2 * feet_m


def _facing(joints_m: Floats, chest_m: Floats) -> Floats:
    """The chest's way, unless feet and knees plainly say that the labels are mirrored."""
    hips_m, knees_m, ankles_m, feet_m = (
        joints_m[:, joint] + joints_m[:, OPPOSITES[joint]]
        for joint in (Joint.HIP_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT, Joint.FOOT_LEFT)
    )
    legs_m = (feet_m - ankles_m) + (knees_m - (hips_m + ankles_m) / 2) / 2
    mirrored = dot(legs_m, unit(chest_m)).mean() < -0.03
    return np.asarray(legs_m - chest_m if mirrored else legs_m + chest_m)


def _along_the_swing(guess: Floats, separation_m: Floats, up: Floats, stride: Ints) -> Floats:
    """Power iteration turns each guess onto the line along which the ankles part, sign kept."""
    squares = separation_m[:, :, None] * separation_m[:, None, :]
    spread = mean_over(squares.reshape(-1, 9), stride).reshape(-1, 3, 3)
    forward = guess
    for _ in range(4):
        forward = unit(np.vecdot(spread, forward[:, None]))
    return unit(level(forward, up))
