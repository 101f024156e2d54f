"""What `fused` measures in a clip: the cues body and gait, before any learning.

Every number is averaged with its mirror image's. A tracker sees the near side of a body better than
the far one, and a fit would otherwise learn where the camera stood instead of who walked.
"""

from functools import cache
from math import atan2, sqrt

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.compiled import compiled
from gaitway.skeleton.clips import CLIP_FRAMES, Clips
from gaitway.skeleton.joints import OPPOSITES, SPINE, Joint, chain
from gaitway.skeleton.orientation import FORWARD, RIGHT, UP

# Hands are left out: trackers place them worst, and many recordings have none.
_LIMBS = (
    *chain(Joint.SPINE_SHOULDER, Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT, Joint.WRIST_LEFT),
    *chain(Joint.SPINE_BASE, Joint.HIP_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT, Joint.FOOT_LEFT),
)
_WIDTHS = (
    (Joint.SPINE_BASE, Joint.SPINE_SHOULDER),
    (Joint.SPINE_BASE, Joint.HEAD),
    (Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT),
    (Joint.HIP_LEFT, Joint.HIP_RIGHT),
)
_SPANS = (
    (Joint.SHOULDER_LEFT, Joint.HIP_LEFT),
    (Joint.SHOULDER_LEFT, Joint.WRIST_LEFT),
    (Joint.HEAD, Joint.SHOULDER_LEFT),
    (Joint.HEAD, Joint.ANKLE_LEFT),
    (Joint.HIP_LEFT, Joint.ANKLE_LEFT),
    (Joint.SPINE_MID, Joint.SHOULDER_LEFT),
    (Joint.SPINE_MID, Joint.HIP_LEFT),
)
_GAPS = tuple(
    (j, j.opposite) for j in (Joint.ELBOW_LEFT, Joint.WRIST_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT)
)
_BONES = (*SPINE, *_LIMBS)
_SIZES = (*_BONES, *_WIDTHS, *_SPANS)
_TRUNK = [
    Joint.SPINE_MID,
    Joint.SPINE_SHOULDER,
    Joint.HEAD,
    Joint.SHOULDER_LEFT,
    Joint.ELBOW_LEFT,
    Joint.HIP_LEFT,
]
_SWINGING = [Joint.WRIST_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT, Joint.FOOT_LEFT]
_MOVING = [Joint.HEAD, Joint.WRIST_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT]

_LINKS = np.array([*_SIZES, *_GAPS])
_PLACES = np.array([(joint, axis) for joint in _TRUNK + _SWINGING for axis in (FORWARD, UP, RIGHT)])
_SPEEDS = np.array([(joint, axis) for joint in _MOVING for axis in (FORWARD, UP)])
_BEARINGS = np.array([(bone, axis) for bone in range(len(_BONES)) for axis in (FORWARD, UP, RIGHT)])
_SIGNALS = len(_LINKS) + len(_PLACES) + len(_SPEEDS) + len(_BEARINGS)

# How far each signal but the bearings commonly varies, in metres or metres a second.
_SPREADS = np.concatenate(
    [
        np.full(len(_SIZES), 0.04),
        np.full(len(_GAPS), 0.12),
        np.tile([0.05, 0.07, 0.04], len(_TRUNK)),
        np.tile([0.15, 0.07, 0.06], len(_SWINGING)),
        np.tile([0.6, 0.3], len(_MOVING)),
    ]
)
HARMONICS = 3
WAVES = 1024
_POSES = CLIP_FRAMES // 2
_RANKS = np.array([CLIP_FRAMES // 8, CLIP_FRAMES // 2, -CLIP_FRAMES // 8 - 1])
_STRIDE_RAD_S = 5.5
# A constant, then cosines, then sines.
_ORDERS = np.array([0, *2 * [*range(1, HARMONICS + 1)]], np.float32)[:, None]
_SHIFTS = np.array([0] * (1 + HARMONICS) + [np.pi / 2] * HARMONICS, np.float32)[:, None]
_RIDGE = np.diag(np.float32(0.05 * CLIP_FRAMES) * (_ORDERS[:, 0] > 0))
_MEAN = np.full(_POSES, 1 / _POSES, np.float32)
WIDTHS = {"body": WAVES, "gait": _SIGNALS * (len(_RANKS) + 1 + 2 * HARMONICS)}


def cue_features(clips: Clips) -> dict[str, Floats]:
    """(clips, numbers) for each cue."""
    return {cue: (both[:, 0] + both[:, 1]) / 2 for cue, both in features_by_side(clips).items()}


def features_by_side(clips: Clips) -> dict[str, Floats]:
    """(clips, 2, numbers) for each cue: of each clip, and of its mirror image."""
    signals, phases = _signals(clips.joints_m, clips.velocities_m_s)
    ranked = np.sort(signals).take(_RANKS, axis=3).mT
    gait = np.concatenate([ranked, _harmonics(signals, phases)], axis=2)
    return {"body": _poses(signals), "gait": gait.reshape(len(clips), 2, -1)}


@compiled("f4[:, :, ::1], b1")
def _by_joint(vectors: Floats, is_mirrored: bool) -> Floats:
    """From a clip's (frames, 25, 3) to (25, 3, frames)."""
    turned = np.empty((len(OPPOSITES), 3, len(vectors)), np.float32)
    for joint in range(len(OPPOSITES)):
        source = OPPOSITES[joint] if is_mirrored else joint
        for axis in range(3):
            sign = np.float32(-1 if is_mirrored and axis == RIGHT else 1)
            for frame in range(len(vectors)):
                turned[joint, axis, frame] = sign * vectors[frame, source, axis]
    return turned


@compiled("f4[:, :, ::1], i8")
def _lead(vectors: Floats, frame: int) -> float:
    """Of the left leg over the right."""
    at = vectors[:, FORWARD, frame]
    left = at[Joint.ANKLE_LEFT] + at[Joint.KNEE_LEFT]
    return float(left - at[Joint.ANKLE_RIGHT] - at[Joint.KNEE_RIGHT])


@compiled("f4[:, :, :, ::1], f4[:, :, :, ::1]")
def _signals(joints_m: Floats, velocities_m_s: Floats) -> tuple[Floats, Floats]:
    """For the spine and the left side, of each clip and of its mirror image.

    (clips, 2, signals, frames): the lengths of links, places, speeds, and the bones' bearings.
    (clips, 2, frames): the phase of the stride. It is the angle of the left leg's lead against its
    rate, so it needs no peaks.
    """
    frames = joints_m.shape[1]
    signals = np.empty((len(joints_m), 2, _SIGNALS, frames), np.float32)
    phases = np.empty((len(joints_m), 2, frames), np.float32)
    for view in range(2 * len(joints_m)):
        clip, side = divmod(view, 2)
        at_m = _by_joint(joints_m[clip], side == 1)
        moves_m_s = _by_joint(velocities_m_s[clip], side == 1)
        for frame in range(frames):
            values, n = signals[clip, side, :, frame], 0
            for start, end in _LINKS:
                ahead_m = at_m[end, FORWARD, frame] - at_m[start, FORWARD, frame]
                above_m = at_m[end, UP, frame] - at_m[start, UP, frame]
                aside_m = at_m[end, RIGHT, frame] - at_m[start, RIGHT, frame]
                values[n], n = sqrt(ahead_m**2 + above_m**2 + aside_m**2), n + 1
            for joint, axis in _PLACES:
                values[n], n = at_m[joint, axis, frame], n + 1
            for joint, axis in _SPEEDS:
                values[n], n = moves_m_s[joint, axis, frame], n + 1
            for bone, axis in _BEARINGS:
                along_m = at_m[_LINKS[bone, 1], axis, frame] - at_m[_LINKS[bone, 0], axis, frame]
                values[n], n = along_m / max(values[bone], np.float32(1e-3)), n + 1
            rate_m_s, lead_m = _lead(moves_m_s, frame), _lead(at_m, frame)
            phases[clip, side, frame] = atan2(rate_m_s / _STRIDE_RAD_S, lead_m)
    return signals, phases


def _poses(signals: Floats) -> Floats:
    """Which shapes the body takes, as means of random Fourier features (Rahimi and Recht, 2007).

    They let a linear fit learn that a bone reads short in one pose and long in another. They are
    bounded, so a wild frame or a limp does little harm.
    """
    # The mirror image's left side is this one's right. Every other frame shows all the poses.
    left = signals[:, :, : len(_SPREADS), ::2]
    both = np.concatenate([left, left[:, ::-1]], axis=2).swapaxes(1, 2)
    angles = _angles(both.reshape(len(signals), -1, 2 * _POSES), *_waves())
    means = np.cos(angles, out=angles).reshape(-1, _POSES) @ _MEAN
    return np.asarray(means.reshape(-1, WAVES, 2).mT)


@compiled("f4[:, :, ::1], i4[:, ::1], f4[:, ::1], f4[::1]", fastmath=True)
def _angles(poses: Floats, along: Ints, rates: Floats, phases: Floats) -> Floats:
    """From (clips, signals, poses) to (clips, waves, poses)."""
    angles = np.empty((len(poses), WAVES, poses.shape[2]), np.float32)
    for clip in range(len(poses)):
        for wave in range(WAVES):
            a, b, c, d = along[wave, 0], along[wave, 1], along[wave, 2], along[wave, 3]
            p, q, r, s = rates[wave, 0], rates[wave, 1], rates[wave, 2], rates[wave, 3]
            at, phase = poses[clip], phases[wave]
            for n in range(poses.shape[2]):
                angle = p * at[a, n] + q * at[b, n] + r * at[c, n] + s * at[d, n]
                angles[clip, wave, n] = angle + phase
    return angles


@cache
def _waves() -> tuple[Ints, Floats, Floats]:
    """For each wave: the four signals of either side that it runs along, rates and a phase."""
    # Stored signatures depend on these draws, and only RandomState's never change.
    random = np.random.RandomState(0)
    spreads = np.tile(_SPREADS, 2)
    along = random.rand(len(spreads), WAVES).argsort(axis=0)[:4]
    rates = np.take_along_axis(random.randn(len(spreads), WAVES), along, axis=0)
    rates *= 1.3 / np.linalg.norm(rates, axis=0) / spreads[along]
    phases = random.uniform(0, 2 * np.pi, WAVES)
    return along.T.astype("i4", "C"), rates.T.astype("f4", "C"), phases.astype("f4")


def _harmonics(signals: Floats, phases: Floats) -> Floats:
    """Each signal as a Fourier series in the phase of the stride, by ridge regression."""
    basis = np.cos(phases[:, :, None] * _ORDERS - _SHIFTS)
    return np.asarray(np.linalg.inv(basis @ basis.mT + _RIDGE) @ basis @ signals.mT)
