"""The walker's own axes, found from the body so that no sensor's placement or up axis matters."""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats
from gaitway.skeleton.geometry import Windows, bone_vectors_m, cross, dot, length, unit
from gaitway.skeleton.joints import OPPOSITES, Joint

FORWARD, UP, RIGHT = range(3)

STRIDE_REACH_S = 0.61
"""Half a stride each way, so that a mean over it has no sway left in it."""
STANCE_REACH_S = 0.11
EXCHANGED_BELOW_M = -0.15
"""Shoulders and hips that overlap by less than this are seen from the side, not mislabelled."""

_ACROSS = ((Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT), (Joint.HIP_LEFT, Joint.HIP_RIGHT))


@dataclass(frozen=True, eq=False)
class Oriented:
    """joints_m: (frames, 25, 3) from the spine's base, along FORWARD, UP and RIGHT.
    axes: (frames, 3, 3), those three directions in the sensor's coordinates.
    swing_m: (frames,), the deviation of the ankles' separation over the stride around each frame.
    travelling: whether the ground stands still in the sensor's coordinates.
    """

    joints_m: Floats
    axes: Floats
    swing_m: Floats
    travelling: bool


def orient(times_s: Floats, joints_m: Floats) -> Oriented:
    """Axes follow the walker frame by frame, so a turn or a panning camera does no harm."""
    stride = Windows(times_s, STRIDE_REACH_S)
    hips_m = joints_m[:, Joint.SPINE_BASE]
    centred_m = joints_m - hips_m[:, None]
    left_m, right_m = centred_m[:, Joint.ANKLE_LEFT], centred_m[:, Joint.ANKLE_RIGHT]
    up = unit(stride.mean(centred_m[:, Joint.SPINE_SHOULDER] - (left_m + right_m) / 2))
    separation_m = _level(left_m - right_m, up)
    separation_m -= stride.mean(separation_m)
    across_m = bone_vectors_m(centred_m, _ACROSS).sum(axis=1)

    if travelling := _is_travelling(times_s, joints_m):
        forward = unit(_level(stride.change(hips_m), up))
    else:
        guess = stride.mean(_facing(centred_m, cross(up, across_m)))
        forward = _along_the_swing(guess, separation_m, up, stride)

    right = cross(forward, up)
    axes = np.stack([forward, up, right], axis=1)
    body_m = centred_m @ axes.transpose(0, 2, 1)
    # A tracker cannot tell back from front, and mirrors the labels of someone who walks away.
    exchanged = dot(across_m, right) < EXCHANGED_BELOW_M
    if exchanged.any():
        body_m[exchanged] = body_m[exchanged][:, OPPOSITES]
    swing_m = np.sqrt(np.maximum(stride.mean(dot(separation_m, separation_m)), 0))
    return Oriented(body_m, axes, swing_m, travelling)


def _level(vectors: Floats, up: Floats) -> Floats:
    return vectors - dot(vectors, up)[:, None] * up


def _is_travelling(times_s: Floats, joints_m: Floats) -> bool:
    """On the ground one foot stays put while the hips move. On a treadmill, or under a camera that
    follows the walker, it is the other way round."""
    watched_m = joints_m[:, [Joint.SPINE_BASE, Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]]
    hips_m, left_m, right_m = length(Windows(times_s, STANCE_REACH_S).change(watched_m)).T
    return bool(hips_m.sum() > 1.2 * np.minimum(left_m, right_m).sum())


def _facing(centred_m: Floats, chest_m: Floats) -> Floats:
    """The chest's way, unless feet and knees plainly say that the labels are mirrored."""
    hips_m, knees_m, ankles_m, feet_m = (
        centred_m[:, joint] + centred_m[:, joint.opposite]
        for joint in (Joint.HIP_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT, Joint.FOOT_LEFT)
    )
    legs_m = (feet_m - ankles_m) + (knees_m - (hips_m + ankles_m) / 2) / 2
    mirrored = dot(legs_m, unit(chest_m)).mean() < -0.03
    return np.asarray(legs_m - chest_m if mirrored else legs_m + chest_m)


def _along_the_swing(guess: Floats, separation_m: Floats, up: Floats, stride: Windows) -> Floats:
    """Power iteration turns each guess onto the line along which the ankles part, sign kept."""
    spread = stride.mean(separation_m[:, :, None] * separation_m[:, None, :])
    forward = guess
    for _ in range(4):
        forward = unit(dot(spread, forward[:, None]))
    return unit(_level(forward, up))
