"""Alters clips at random, as data augmentation for the fit.

A small gallery has too few walks to show how one person varies from walk to walk, or how people
differ. The sizes here are standard deviations, relative unless they have a unit.
"""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.skeleton.cleaning import STAND_INS
from gaitway.skeleton.clips import Clips
from gaitway.skeleton.joints import OPPOSITES, Joint
from gaitway.skeleton.orientation import FORWARD, RIGHT, UP

_LEFT_ARM = [Joint.ELBOW_LEFT, Joint.WRIST_LEFT]
_LEFT_LEG = [Joint.KNEE_LEFT, Joint.ANKLE_LEFT, Joint.FOOT_LEFT]
_ARMS = [_LEFT_ARM, list(OPPOSITES[_LEFT_ARM])]
_LEGS = _LEFT_LEG + list(OPPOSITES[_LEFT_LEG])
_PELVIS = [Joint.SPINE_BASE, Joint.HIP_LEFT, Joint.HIP_RIGHT, Joint.SPINE_MID]
_OPTIONAL = ([Joint.FOOT_LEFT, Joint.FOOT_RIGHT], [Joint.SPINE_MID])


@dataclass(frozen=True)
class Variation:
    size: float
    stretch: tuple[float, float, float]
    yaw_rad: float
    pelvis_slide_m: float
    arm_carriage_m: float
    arm_swing: float
    leg_swing: float
    tempo: float
    leg_length: float = 0
    lean_rad: float = 0
    head_m: float = 0
    shoulders_m: float = 0
    wrists_m: float = 0
    share_with_stand_ins: float = 0


ANOTHER_WALK = Variation(
    size=0.015,
    stretch=(0.03, 0.015, 0.12),
    yaw_rad=0.15,
    pelvis_slide_m=0.025,
    arm_carriage_m=0.01,
    arm_swing=0.25,
    leg_swing=0.15,
    tempo=0.15,
    share_with_stand_ins=0.1,
)
"""A tracker sizes a body and places its pelvis once for each track, and nobody keeps one pace."""

ANOTHER_PERSON = Variation(
    size=0.04,
    stretch=(0.03, 0.02, 0.06),
    yaw_rad=0,
    pelvis_slide_m=0.015,
    arm_carriage_m=0.016,
    arm_swing=0.3,
    leg_swing=0.1,
    tempo=0.1,
    leg_length=0.025,
    lean_rad=0.04,
    head_m=0.02,
    shoulders_m=0.012,
    wrists_m=0.02,
)


def vary(clips: Clips, by: Variation, random: np.random.Generator) -> Clips:
    def draw(deviation: float | tuple[float, ...], axes: int = 1) -> Floats:
        return (random.normal(size=(len(clips), 1, 1, axes)) * deviation).astype(np.float32)

    def for_each_side(deviation: float, axes: int = 1) -> list[Floats]:
        """Half of the variance is common to left and right."""
        common, outwards = draw(deviation, axes), np.array([1, 1, -1], np.float32)[:axes]
        return [(common * side + draw(deviation, axes)) * 0.7 for side in (outwards, 1)]

    swing = np.ones((len(clips), 1, len(Joint), 1), np.float32)
    swing[:, :, _LEGS] += draw(by.leg_swing)
    for arm, change in zip(_ARMS, for_each_side(by.arm_swing), strict=True):
        swing[:, :, arm] += change
    centres_m = clips.joints_m.mean(axis=1, keepdims=True)
    joints_m = centres_m + (clips.joints_m - centres_m) * swing
    velocities_m_s = clips.velocities_m_s * swing * (1 + draw(by.tempo))

    carriages_m, wrists_m = for_each_side(by.arm_carriage_m, 3), for_each_side(by.wrists_m, 3)
    for (elbow, wrist), carriage_m, wrist_m in zip(_ARMS, carriages_m, wrists_m, strict=True):
        joints_m[:, :, [elbow]] += carriage_m
        joints_m[:, :, [wrist]] += 1.8 * carriage_m + wrist_m
    shoulders = [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT, *_ARMS[0], *_ARMS[1]]
    joints_m[:, :, shoulders] += draw((by.shoulders_m, by.shoulders_m, 0), 3)
    joints_m[:, :, [Joint.HEAD]] += draw(by.head_m, 3)
    joints_m[:, :, _PELVIS] += draw((0, by.pelvis_slide_m, 0), 3)
    joints_m[:, :, _LEGS] *= 1 + draw(by.leg_length)
    joints_m[..., FORWARD] += draw(by.lean_rad)[..., 0] * np.maximum(joints_m[..., UP], 0)
    joints_m -= joints_m[:, :, [Joint.SPINE_BASE]]

    warp = np.eye(3, dtype=np.float32) * (1 + draw(by.size) + draw(by.stretch, 3))
    warp[..., FORWARD, RIGHT] = draw(by.yaw_rad)[..., 0, 0]
    warp[..., RIGHT, FORWARD] = -warp[..., FORWARD, RIGHT]
    varied = Clips(joints_m @ warp, velocities_m_s @ warp)
    for joints in _OPTIONAL:
        _stand_in(varied, joints, random.random(len(clips)) < by.share_with_stand_ins)
    return varied


def _stand_in(clips: Clips, joints: list[Joint], lacking: Bools) -> None:
    """Replaces joints by their stand-ins, so that a fit does not take missing feet for a trait."""
    for joint in joints:
        start, through, share = STAND_INS[joint]
        for vectors in (clips.joints_m, clips.velocities_m_s):
            first, second = vectors[lacking, :, start], vectors[lacking, :, through]
            vectors[lacking, :, joint] = first + share * (second - first)
