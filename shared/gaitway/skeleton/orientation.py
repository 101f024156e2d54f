"""Finds the walker's own axes from the body, so that the sensor's placement does not matter."""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.skeleton.joints import OPPOSITES, Joint
from gaitway.skeleton.vectors import change_over, length, level, mean_over, unit, windows

FORWARD, UP, RIGHT = range(3)

STRIDE_REACH_S = 0.61
"""A window reaches half a stride each way, so that averaging over it removes the body's sway."""
STANCE_REACH_S = 0.11
EXCHANGED_BELOW_M = -0.15
"""Shoulders and hips that overlap by less than this are seen from the side, not mislabelled."""

_LEFT_SIDE = [Joint.SHOULDER_LEFT, Joint.HIP_LEFT]


@dataclass(frozen=True, eq=False)
class Oriented:
    """A track in the walker's own axes.

    joints_m: (frames, 25, 3) from the spine's base, along FORWARD, UP and RIGHT.
    axes: (frames, 3, 3), whose columns are those directions in the sensor's coordinates.
    swing_m: (frames,), the deviation of the ankles' separation over the stride around each frame.
    travelling: whether the ground stands still in the sensor's coordinates.
    """

    joints_m: Floats
    axes: Floats
    swing_m: Floats
    travelling: bool


def orient(times_s: Floats, joints_m: Floats) -> Oriented:
    """Finds the axes for each frame, so that a turn or a panning camera does no harm."""
    stride = windows(times_s, STRIDE_REACH_S)
    left_m, right_m = joints_m[:, Joint.ANKLE_LEFT], joints_m[:, Joint.ANKLE_RIGHT]
    up = unit(mean_over(joints_m[:, Joint.SPINE_SHOULDER] - (left_m + right_m) / 2, stride))
    separation_m = level(left_m - right_m, up)
    separation_m -= mean_over(separation_m, stride)
    across_m = (joints_m[:, OPPOSITES[_LEFT_SIDE]] - joints_m[:, _LEFT_SIDE]).sum(axis=1)

    if travelling := _is_travelling(joints_m, windows(times_s, STANCE_REACH_S)):
        forward = unit(level(change_over(joints_m[:, Joint.SPINE_BASE], stride), up))
    else:
        guess = mean_over(_facing(joints_m, np.cross(up, across_m)), stride)
        forward = _along_the_swing(guess, separation_m, up, stride)

    right = np.cross(forward, up)
    axes = np.stack([forward, up, right], axis=2)
    body_m = (joints_m - joints_m[:, [Joint.SPINE_BASE]]) @ axes
    # A tracker cannot tell back from front, and mirrors the labels of someone who walks away.
    is_exchanged = np.vecdot(across_m, right) < EXCHANGED_BELOW_M
    body_m[is_exchanged] = body_m[is_exchanged][:, OPPOSITES]
    swing_m = np.sqrt(np.abs(mean_over(separation_m**2, stride).sum(axis=1)))
    return Oriented(body_m, axes, swing_m, travelling)


def _is_travelling(joints_m: Floats, stances: Ints) -> bool:
    """Returns whether one foot stays put while the hips move.

    On a treadmill, or under a camera that follows the walker, it is the other way round.
    """
    watched_m = joints_m[:, [Joint.SPINE_BASE, Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]]
    hips_m, left_m, right_m = length(change_over(watched_m, stances)).T
    return bool(hips_m.sum() > 1.2 * np.minimum(left_m, right_m).sum())


def _facing(joints_m: Floats, chest_m: Floats) -> Floats:
    """Returns the way the body faces. The chest is reversed if feet and knees point against it."""
    hips_m, knees_m, ankles_m, feet_m = (
        joints_m[:, joint] + joints_m[:, OPPOSITES[joint]]
        for joint in (Joint.HIP_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT, Joint.FOOT_LEFT)
    )
    legs_m = (feet_m - ankles_m) + (knees_m - (hips_m + ankles_m) / 2) / 2
    mirrored = np.vecdot(legs_m, unit(chest_m)).mean() < -0.03
    return np.asarray(legs_m - chest_m if mirrored else legs_m + chest_m)


def _along_the_swing(guess: Floats, separation_m: Floats, up: Floats, stride: Ints) -> Floats:
    """Turns each guess onto the line along which the ankles part, by power iteration."""
    squares = separation_m[:, :, None] * separation_m[:, None, :]
    spread = mean_over(squares.reshape(-1, 9), stride).reshape(-1, 3, 3)
    forward = guess
    for _ in range(4):
        forward = unit(np.vecdot(spread, forward[:, None]))
    return unit(level(forward, up))
