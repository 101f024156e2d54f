"""Computes the body and gait features that `fused` learns from, for each clip.

Every number is averaged with its mirror image's. A tracker sees the near side of a body better than
the far one, and a fit would otherwise learn where the camera stood instead of who walked.
"""

from functools import cache

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.skeleton.clips import CLIP_FRAMES, Clips
from gaitway.skeleton.joints import OPPOSITES, SPINE, Joint, chain
from gaitway.skeleton.orientation import FORWARD, RIGHT
from gaitway.skeleton.vectors import length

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

# How far each signal commonly varies: in metres, in metres a second, and as a direction cosine.
USUAL_VARIATION = np.concatenate(
    [
        np.full(len(_SIZES), 0.04),
        np.full(len(_GAPS), 0.12),
        np.tile([0.05, 0.07, 0.04], len(_TRUNK)),
        np.tile([0.15, 0.07, 0.06], len(_SWINGING)),
        np.tile([0.6, 0.3], len(_MOVING)),
        np.full(3 * len(_BONES), 0.15),
    ]
)
HARMONICS = 3
WAVES = 1024
_WAVE_NUMBERS = 1.0, 2.4
"""In radians per usual variation. Slow waves tolerate a limp; fast ones tell people apart."""
_RANKS = np.array([CLIP_FRAMES // 8, CLIP_FRAMES // 2, -CLIP_FRAMES // 8 - 1])
_STRIDE_RAD_S = 5.5
# A constant, then cosines, then sines.
_ORDERS = np.array([0, *2 * [*range(1, HARMONICS + 1)]], np.float32)[:, None]
_SHIFTS = np.array([0] * (1 + HARMONICS) + [np.pi / 2] * HARMONICS, np.float32)[:, None]
_RIDGE = np.diag(np.float32(0.05 * CLIP_FRAMES) * (_ORDERS[:, 0] > 0))
_SIGNALS = len(USUAL_VARIATION)
WIDTHS = {"body": WAVES, "gait": _SIGNALS * (len(_RANKS) + 1 + 2 * HARMONICS)}


def signal_levels(gait: Floats) -> Floats:
    """Returns (walks, 4, signals) from the cue `gait`: three quantiles of each, and its mean."""
    return gait.reshape(len(gait), -1, _SIGNALS)[:, : len(_RANKS) + 1]


def cue_features(clips: Clips) -> dict[str, Floats]:
    """Returns (clips, features) for each cue."""
    return {cue: (both[:, 0] + both[:, 1]) / 2 for cue, both in features_by_side(clips).items()}


def features_by_side(clips: Clips) -> dict[str, Floats]:
    """Returns (clips, 2, features) for each cue: those of each clip and of its mirror image."""
    signals, phases = _signals(_with_mirror(clips.joints_m), _with_mirror(clips.velocities_m_s))
    ranked = np.sort(signals)[..., _RANKS].mT
    gait = np.concatenate([ranked, _harmonics(signals, phases)], axis=2)
    return {"body": _poses(signals), "gait": gait.reshape(len(clips), 2, -1)}


def _with_mirror(vectors: Floats) -> Floats:
    """Turns (clips, frames, 25, 3) into (clips, 2, 25, 3, frames): each clip and its mirror."""
    both = vectors.transpose(0, 2, 3, 1).take([np.arange(len(Joint)), OPPOSITES], axis=1)
    both[:, 1, :, RIGHT] *= -1
    return both


def _signals(joints_m: Floats, velocities_m_s: Floats) -> tuple[Floats, Floats]:
    """Returns the signals of the spine and the left side, and the phase of the stride.

    The signals are (clips, 2, signals, frames): link lengths, joint positions, joint speeds and
    bone directions. The phase is (clips, 2, frames). It is the angle of the left leg's lead against
    its rate of change, so it needs no peaks.
    """
    links_m = joints_m[:, :, _LINKS[:, 1]] - joints_m[:, :, _LINKS[:, 0]]
    lengths_m = length(links_m.mT)
    directions = links_m[:, :, : len(_BONES)] / np.maximum(
        lengths_m[:, :, : len(_BONES), None], 1e-3
    )
    parts = joints_m[:, :, _TRUNK + _SWINGING], velocities_m_s[:, :, _MOVING, :RIGHT], directions
    flat = [part.reshape(len(part), 2, -1, CLIP_FRAMES) for part in parts]
    phases = np.arctan2(_lead(velocities_m_s) / _STRIDE_RAD_S, _lead(joints_m))
    return np.concatenate([lengths_m, *flat], axis=2), phases


def _lead(vectors: Floats) -> Floats:
    """Returns the forward component of the left knee and ankle minus that of the right ones."""
    left = vectors[:, :, Joint.ANKLE_LEFT, FORWARD] + vectors[:, :, Joint.KNEE_LEFT, FORWARD]
    # The mirror image's left leg is this one's right.
    return np.asarray(left - left[:, ::-1])


def _poses(signals: Floats) -> Floats:
    """Describes the body's poses by means of random Fourier features (Rahimi and Recht, 2007).

    They let a linear fit learn that a bone reads short in one pose and long in another. They are
    bounded, so a wild frame or a limp does little harm.
    """
    # The mirror image's left side is this one's right. Every other frame is enough.
    left = signals[..., ::2]
    poses = np.concatenate([left, left[:, ::-1]], axis=2).transpose(2, 0, 1, 3)
    inputs, frequencies, phases = _waves()
    angles = frequencies[:, None] @ poses.reshape(len(poses), -1)[inputs]
    angles += phases[:, None, None]
    sums = np.einsum("wcsf->csw", np.cos(angles, out=angles).reshape(WAVES, *poses.shape[1:]))
    return np.asarray(sums / poses.shape[3])


@cache
def _waves() -> tuple[Ints, Floats, Floats]:
    """Returns each wave's four signals, of either side, their frequencies, and its phase."""
    # Stored signatures depend on these draws, and only RandomState's never change.
    random = np.random.RandomState(0)
    spreads = np.tile(USUAL_VARIATION, 2)
    inputs = random.rand(len(spreads), WAVES).argsort(axis=0)[:4]
    frequencies = np.take_along_axis(random.randn(len(spreads), WAVES), inputs, axis=0)
    frequencies *= (
        np.linspace(*_WAVE_NUMBERS, WAVES) / np.linalg.norm(frequencies, axis=0) / spreads[inputs]
    )
    phases = random.uniform(0, 2 * np.pi, WAVES)
    return inputs.T.copy(), frequencies.T.astype("f4", "C"), phases.astype("f4")


def _harmonics(signals: Floats, phases: Floats) -> Floats:
    """Fits a Fourier series in the phase of the stride to each signal, by ridge regression."""
    basis = np.cos(phases[:, :, None] * _ORDERS - _SHIFTS)
    return np.asarray(np.linalg.inv(basis @ basis.mT + _RIDGE) @ basis @ signals.mT)
