"""Draws a person's way of walking, and poses a body by it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from gaitway.arrays import Floats
from training.simulator.tubes import SIDES, TO_THE_RIGHT, Body, Bone, Build

# Typical angles through a stride from heel strike, in degrees: the thigh's swing forwards from the
# vertical, the knee's flexion and the ankle's dorsiflexion.
_NORMAL_CURVES = (
    (21, 20, 18, 14, 9, 4, -1, -6, -10, -14, -16, -15, -9, -1, 8, 16, 21, 24, 23, 21),
    (0, 6, 12, 13, 11, 8, 5, 3, 2, 4, 9, 19, 32, 48, 58, 58, 49, 31, 12, 0),
    (0, -4, -4, 1, 4, 6, 8, 9, 10, 10, 7, -2, -13, -17, -12, -5, -1, 1, 1, 1),
)
HARMONICS = np.arange(5)
_NORMAL_WAVES = np.fft.rfft(_NORMAL_CURVES)[:, HARMONICS] * np.where(HARMONICS, 2, 1) / 20
# The standard deviation of each harmonic of those curves between people, in degrees.
_WAVE_SPREADS = np.array([[1.5, 0.9, 0.6, 0.3, 0.1], [3, 2, 1.6, 0.7, 0.3], [3, 2, 1.7, 0.9, 0.4]])
_WAVES_BETWEEN_WALKS = 0.3
CLEARANCE_M = 0.012

# The mean, and the standard deviations between people and between one person's walks. Angles are
# in degrees.
TRAITS = {
    "strides_per_s": (0.96, 0.075, 0.035),
    "stride": (1.04, 0.095, 0.035),
    "hip_forward": (1.9, 0.7, 0.3),
    "limp": (0, 0.03, 0.01),
    "leg_spread": (-3.6, 0.9, 0.3),
    "knock_knees": (0, 1.6, 0.2),
    "leg_circling": (0.5, 1, 0.3),
    "toe_out": (6, 6, 1),
    "pelvis_turn": (4.5, 2, 0.6),
    "pelvis_drop": (2.5, 1.2, 0.3),
    "pelvis_tilt": (0, 2.5, 0.5),
    "lean": (-0.5, 2.5, 0.9),
    "nod": (0.9, 0.6, 0.2),
    "nod_lag": (180, 50, 15),
    "sway": (1, 1, 0.4),
    "sway_lag": (0, 40, 10),
    "side_lean": (0, 1, 0.4),
    "chest_turn": (3, 2, 0.6),
    "head_pitch": (5, 7, 3),
    "head_forward_m": (0.008, 0.01, 0.003),
    "shoulder_forward_m": (-0.003, 0.012, 0.002),
    "shoulder_drop_m": (0, 0.008, 0.002),
    "head_roll": (0, 2, 1),
    "head_turn": (0, 2, 6),
    "arm_swing": (17, 8, 2.2),
    "arm_imbalance": (0, 0.35, 0.08),
    "arm_forward": (-3, 4, 1),
    "arm_lag": (0, 12, 4),
    "arm_spread": (8.5, 2.5, 0.8),
    "arm_spread_swing": (1.5, 2, 0.5),
    "arm_twist": (10, 12, 3),
    "elbow": (18, 7, 2),
    "elbow_swing": (0.6, 0.35, 0.1),
    "forearm_spread": (-1, 3, 0.8),
}
# How traits correlate with being a woman, with weight, with height, and with a vigorous manner.
CORRELATIONS = {
    "strides_per_s": (0.35, -0.1, -0.35, 0.3),
    "stride": (0, -0.25, -0.15, 0.7),
    "leg_spread": (-0.5, 0.45, 0, 0),
    "knock_knees": (0.4, 0.2, 0, 0),
    "toe_out": (-0.5, 0.3, 0, 0),
    "pelvis_turn": (0.3, 0, 0, 0.5),
    "pelvis_drop": (0.5, 0, 0, 0.3),
    "lean": (-0.2, -0.2, 0.1, 0.2),
    "nod": (0, 0, 0, 0.4),
    "sway": (-0.5, 0.3, 0, 0.1),
    "chest_turn": (-0.2, 0, 0, 0.6),
    "head_forward_m": (-0.3, 0, 0.2, 0),
    "arm_swing": (0.1, 0, -0.1, 0.7),
    "arm_spread": (-0.45, 0.45, 0, 0.2),
    "arm_spread_swing": (0.2, 0, 0, 0.3),
    "arm_twist": (-0.4, 0.2, 0, 0),
    "forearm_spread": (0.6, 0, 0, 0),
}
_LOADINGS = np.array([CORRELATIONS.get(name, (0, 0, 0, 0)) for name in TRAITS])
_MEANS, _BETWEEN_PEOPLE, _BETWEEN_WALKS = np.array(list(TRAITS.values())).T


@dataclass(frozen=True, eq=False)
class Gait:
    """traits: as in `TRAITS`. waves: (3, harmonics), the leg's curves as a Fourier series."""

    traits: dict[str, float]
    waves: np.ndarray

    @classmethod
    def sample(cls, build: Build, rng: Generator) -> Self:
        causes = [2 * build.is_woman - 1, build.heaviness, build.tallness, rng.normal()]
        scores = rng.normal(_LOADINGS @ causes, np.sqrt(1 - (_LOADINGS**2).sum(axis=1)))
        traits = dict(zip(TRAITS, _MEANS + _BETWEEN_PEOPLE * scores, strict=True))
        return cls(traits, _NORMAL_WAVES + _wave_noise(rng))

    def varied(self, rng: Generator, amount: float) -> Self:
        """Returns the same person's gait in another walk."""
        values = rng.normal(list(self.traits.values()), amount * _BETWEEN_WALKS)
        waves = self.waves + amount * _WAVES_BETWEEN_WALKS * _wave_noise(rng)
        return type(self)(dict(zip(TRAITS, values, strict=True)), waves)

    def hurried(self, share: float) -> Self:
        """Returns the gait with strides longer and quicker by that share, and livelier arms."""
        powers = {"strides_per_s": 1, "stride": 1, "arm_swing": 3, "pelvis_turn": 2}
        changed = {name: self.traits[name] * (1 + share) ** power for name, power in powers.items()}
        return type(self)(self.traits | changed, self.waves)

    def speed_m_s(self) -> float:
        return 1.35 * self.traits["stride"] * self.traits["strides_per_s"]


def pose(body: Body, gait: Gait, times_s: Floats) -> Floats:
    """Returns (frames, bones, 4, 4): what moves each bone from standing to walking on the spot."""
    trait = gait.traits
    phase = 2 * np.pi * trait["strides_per_s"] * times_s
    swing, stance = np.cos(phase), np.sin(phase + 0.3)
    joints = body.joints_m
    pelvis = _turn(
        joints[Bone.PELVIS],
        trait["pelvis_tilt"],
        -trait["pelvis_drop"] * stance,
        -trait["pelvis_turn"] * swing,
    )
    chest = _turn(
        joints[Bone.CHEST],
        trait["lean"] + trait["nod"] * np.sin(2 * phase - np.radians(trait["nod_lag"])),
        trait["side_lean"] + trait["sway"] * np.sin(phase + 0.3 - np.radians(trait["sway_lag"])),
        trait["chest_turn"] * swing,
    )
    chest = _carried(chest, joints[Bone.CHEST], pelvis)
    head = _turn(joints[Bone.HEAD], trait["head_pitch"], trait["head_roll"], trait["head_turn"])
    head[1, 3] -= trait["head_forward_m"]
    bones = [pelvis, chest, _carried(head, joints[Bone.HEAD], chest)]
    for side, own_phase in ((1, phase), (-1, phase + np.pi)):
        own_joints = joints * [side, 1, 1]
        bones += _leg(own_joints, gait, side, own_phase, pelvis)
        bones += _arm(own_joints, gait, side, own_phase, chest)
    return _on_the_ground(np.stack(bones, axis=1), body, phase)


def _on_the_ground(poses: Floats, body: Body, phase: Floats) -> Floats:
    """Raises or lowers each leg, so that a standing foot touches the ground and a swinging one
    clears it. Else the heights of the feet would tell simulated people apart, but no real ones."""
    legs = np.add.outer([0, TO_THE_RIGHT], [Bone.THIGH, Bone.SHIN, Bone.FOOT])
    sole = np.column_stack([body.leg[-1:].corners()[0], np.ones(SIDES)])
    soles = sole * np.array([[[1, 1, 1, 1]], [[-1, 1, 1, 1]]])
    heights_m = np.einsum("flx,lsx->fls", poses[:, legs[:, 2], 2], soles).min(axis=2)
    through_stride = (phase[:, None] / (2 * np.pi) + [0, 0.5]) % 1
    standing = np.interp(through_stride, [0.56, 0.68, 0.85, 1], [1, 0, 0, 1])
    above_m = heights_m - np.average(heights_m, axis=1, weights=standing, keepdims=True)
    wanted_m = (1 - standing) * np.maximum(above_m, CLEARANCE_M)
    poses[:, legs, 2, 3] += (wanted_m - above_m)[..., None]
    return poses


def _leg(joints: Floats, gait: Gait, side: int, phase: Floats, pelvis: Floats) -> list[Floats]:
    trait = gait.traits
    hip, knee, ankle = (gait.waves @ np.exp(1j * HARMONICS[:, None] * phase)).real
    hip = hip * (trait["stride"] + side * trait["limp"]) + trait["hip_forward"]
    spread = trait["leg_spread"] - trait["knock_knees"] / 2 - trait["leg_circling"] * np.sin(phase)
    thigh = _turn(joints[Bone.THIGH], -hip, -side * spread, side * trait["toe_out"] / 3)
    thigh = _carried(thigh, joints[Bone.THIGH], pelvis)
    shin = thigh @ _turn(joints[Bone.SHIN], knee, -side * trait["knock_knees"], 0)
    return [
        thigh,
        shin,
        shin @ _turn(joints[Bone.FOOT], -ankle, 0, side * trait["toe_out"] * 2 / 3),
    ]


def _arm(joints: Floats, gait: Gait, side: int, phase: Floats, chest: Floats) -> list[Floats]:
    trait = gait.traits
    extent = abs(trait["arm_swing"]) * (1 + side * trait["arm_imbalance"])
    phase = phase - np.radians(trait["arm_lag"])
    shoulder = trait["arm_forward"] - extent * np.cos(phase)
    elbow = np.maximum(trait["elbow"] - trait["elbow_swing"] * extent * np.cos(phase - 0.3), 3)
    spread = trait["arm_spread"] + trait["arm_spread_swing"] * extent / 15 * np.cos(phase)
    upper_arm = _turn(joints[Bone.UPPER_ARM], -shoulder, -side * spread, 0)
    upper_arm = _carried(upper_arm, joints[Bone.UPPER_ARM], chest)
    upper_arm[:, 1:3, 3] -= trait["shoulder_forward_m"], trait["shoulder_drop_m"]
    forearm = _turn(
        joints[Bone.FOREARM], -elbow, -side * trait["forearm_spread"], -side * trait["arm_twist"]
    )
    return [upper_arm, upper_arm @ forearm]


def _turn(joint_m: Floats, *degrees: Floats | float) -> Floats:
    """Returns the (..., 4, 4) rotation about a joint: round x, then y, then z."""
    angles = np.radians(np.broadcast_arrays(*degrees))
    (cx, cy, cz), (sx, sy, sz) = np.cos(angles), np.sin(angles)
    rotation = np.array(
        [
            [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
            [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
            [-sy, sx * cy, cx * cy],
        ]
    ).T.swapaxes(-1, -2)
    transform = np.zeros((*cx.shape, 4, 4))
    transform[..., :3, :3] = rotation
    transform[..., :3, 3] = joint_m - rotation @ joint_m
    transform[..., 3, 3] = 1
    return transform


def _carried(transform: Floats, joint_m: Floats, parent: Floats) -> Floats:
    """Moves a bone along with its joint on the parent, without turning it with the parent."""
    moved = np.array(np.broadcast_to(transform, parent.shape))
    moved[:, :3, 3] += parent[:, :3] @ np.append(joint_m, 1) - joint_m
    return moved


def _wave_noise(rng: Generator) -> np.ndarray:
    return rng.normal(0, _WAVE_SPREADS) + 1j * rng.normal(0, _WAVE_SPREADS)
