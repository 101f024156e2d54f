"""How a body moves: the true joints at each phase of the stride, with every bone rigid.

The feet are placed first and the knees are solved to fit, so a foot on the ground does not slide.
Axes are the walker's own: right, forward, up, from the floor. A phase counts strides, and the left
heel lands at each whole number. Paired joints are computed together, shaped (2, frames, 3).
"""

import numpy as np

from gaitway.arrays import Floats
from gaitway.simulation.person import Person
from gaitway.skeleton.joints import Joint

_OUTWARD = np.array([[-1.0], [1.0]])  # left, right
_PHASE_LAG = np.array([[0.0], [0.5]])
_FORWARD = np.array([0.0, 1.0, 0.0])
_ONE_STRIDE = np.linspace(0, 1, 64, endpoint=False)

# Where a Kinect v2 puts its joints, which is not where an anatomist would.
_FOOT_HEIGHT_M = 0.07
_FOOT_SLOPE_DEG = 32.0
_HIPS_AHEAD_DEG = 20.0
_SHOULDERS_AHEAD_DEG = 7.0


def pose(person: Person, phases: Floats) -> Floats:
    """Returns the joints at these phases, (frames, 25, 3) in metres."""
    base = _pelvis(person, phases)
    base[:, 2] += _pelvis_height_m(person)
    spine = _spine(person, phases, base)
    pairs = _legs(person, phases, base) | _arms(person, phases, spine[Joint.SPINE_SHOULDER])
    joints = np.empty((len(phases), len(Joint), 3))
    for joint, positions in spine.items():
        joints[:, joint] = positions
    for left, positions in pairs.items():
        joints[:, left], joints[:, left.opposite] = positions
    return joints


def _pelvis(person: Person, phases: Floats) -> Floats:
    """The pelvis is highest, and furthest to the side, as it passes over the standing foot."""
    gait = person.gait
    return _vectors(
        -gait.sway_m * _wave(phases - 0.3),
        gait.stride_length_m * phases,
        gait.bounce_m * _wave(2 * (phases - 0.28)),
    )


def _pelvis_height_m(person: Person) -> float:
    """Returns the greatest height at which both legs reach their feet throughout the stride."""
    hips = _hips(person, _ONE_STRIDE, _pelvis(person, _ONE_STRIDE))
    right, forward, up = np.moveaxis(_feet(person, _ONE_STRIDE)[0] - hips, -1, 0)
    reach_m = 0.995 * person.body.leg_m
    return float(np.min(up + np.sqrt(reach_m**2 - right**2 - forward**2)))


def _hips(person: Person, phases: Floats, base: Floats) -> Floats:
    ahead_deg = _HIPS_AHEAD_DEG + person.gait.twist_deg * _wave(phases - _PHASE_LAG)
    return base + person.body.pelvis_m * _sideways(ahead_deg, 0.0)


def _feet(person: Person, phases: Floats) -> tuple[Floats, Floats]:
    """Returns the ankles and feet. In stance the foot joint stays put, and the heel rises."""
    gait = person.gait
    strides, within = np.divmod(phases - _PHASE_LAG, 1)
    swing = np.clip((within - gait.stance_share) / (1 - gait.stance_share), 0, 1)
    travelled = strides + _PHASE_LAG + _ease(swing)
    heel_rise = _ease((within - 0.3) / 0.35) - _ease((within - 0.65) / 0.33)
    feet = _vectors(
        _OUTWARD * gait.step_width_m / 2,
        gait.stride_length_m * (travelled + 0.21) + person.body.foot_m,
        _FOOT_HEIGHT_M + gait.foot_lift_m * np.sin(np.pi * swing**0.7) ** 2,
    )
    towards_toes = _sideways(90 - gait.toe_out_deg, _FOOT_SLOPE_DEG + 55 * heel_rise)
    return feet - person.body.foot_m * towards_toes, feet


def _legs(person: Person, phases: Floats, base: Floats) -> dict[Joint, Floats]:
    hips = _hips(person, phases, base)
    ankles, feet = _feet(person, phases)
    # The law of cosines puts the knee on a circle round the line from hip to ankle.
    thigh_m, shin_m = person.body.thigh_m, person.body.shin_m
    span_m = np.linalg.norm(ankles - hips, axis=-1, keepdims=True)
    along = (ankles - hips) / span_m
    across = _FORWARD - along * along[..., 1:2]
    across /= np.linalg.norm(across, axis=-1, keepdims=True)
    along_m = (span_m**2 + thigh_m**2 - shin_m**2) / (2 * span_m)
    knees = hips + along_m * along + np.sqrt(thigh_m**2 - along_m**2) * across
    return {
        Joint.HIP_LEFT: hips,
        Joint.KNEE_LEFT: knees,
        Joint.ANKLE_LEFT: ankles,
        Joint.FOOT_LEFT: feet,
    }


def _spine(person: Person, phases: Floats, base: Floats) -> dict[Joint, Floats]:
    body, gait = person.body, person.gait
    lean_deg = gait.lean_deg + 0.8 * _wave(2 * (phases - 0.15))
    side_deg = gait.side_lean_deg - 1.0 * _wave(phases - 0.25)
    middle = base + body.lower_spine_m * _upwards(lean_deg - 1.5, side_deg)
    top = middle + body.upper_spine_m * _upwards(lean_deg, side_deg)
    to_head = body.head_m * _upwards(lean_deg + gait.head_tilt_deg, side_deg)
    return {
        Joint.SPINE_BASE: base,
        Joint.SPINE_MID: middle,
        Joint.SPINE_SHOULDER: top,
        Joint.NECK: top + 0.34 * to_head,
        Joint.HEAD: top + to_head,
    }


def _arms(person: Person, phases: Floats, spine_top: Floats) -> dict[Joint, Floats]:
    body, gait = person.body, person.gait
    swing = -_wave(phases - _PHASE_LAG)  # each arm goes forward with the other side's leg
    upper_deg = np.array([[gait.left_arm_swing_deg], [gait.right_arm_swing_deg]]) * swing
    lower_deg = gait.elbow_bend_deg + 1.3 * upper_deg
    collar = _sideways(_SHOULDERS_AHEAD_DEG + gait.twist_deg * swing, gait.shoulder_slope_deg)
    shoulders = spine_top + body.collar_m * collar
    elbows = shoulders + body.upper_arm_m * _downwards(upper_deg - 2, gait.arm_spread_deg)
    wrists = elbows + body.forearm_m * _downwards(lower_deg, gait.arm_spread_deg - 12)
    hands = wrists + body.hand_m * _downwards(lower_deg + 3, -4.0)
    return {
        Joint.SHOULDER_LEFT: shoulders,
        Joint.ELBOW_LEFT: elbows,
        Joint.WRIST_LEFT: wrists,
        Joint.HAND_LEFT: hands,
        Joint.HAND_TIP_LEFT: hands + 0.94 * body.hand_m * _downwards(lower_deg - 5, -8.0),
        Joint.THUMB_LEFT: hands + 0.62 * body.hand_m * _downwards(lower_deg + 60, -25.0),
    }


def _upwards(forward_deg: Floats | float, right_deg: Floats | float) -> Floats:
    forward, right = np.radians(forward_deg), np.radians(right_deg)
    return _vectors(np.sin(right), np.cos(right) * np.sin(forward), np.cos(right) * np.cos(forward))


def _downwards(forward_deg: Floats, outward_deg: float) -> Floats:
    return _upwards(180 - forward_deg, _OUTWARD * outward_deg)


def _sideways(forward_deg: Floats | float, down_deg: Floats | float) -> Floats:
    forward, down = np.radians(forward_deg), np.radians(down_deg)
    level = np.cos(down)
    return _vectors(_OUTWARD * level * np.cos(forward), level * np.sin(forward), -np.sin(down))


def _vectors(right: Floats, forward: Floats, up: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(right, forward, up), axis=-1)


def _wave(phases: Floats) -> Floats:
    return np.asarray(np.cos(2 * np.pi * phases))


def _ease(progress: Floats) -> Floats:
    """Cosine easing: rises from 0 to 1, starting and ending at rest."""
    return (1 - _wave(np.clip(progress, 0, 1) / 2)) / 2
