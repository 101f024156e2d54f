"""What `fused` measures in a clip: the cues body and gait, before any learning.

Every number is averaged with its mirror image's. A tracker sees the near side of a body better than
the far one, and a fit would otherwise learn where the camera stood instead of who walked.
"""

from functools import cache

import numpy as np

from gaitway.arrays import Floats
from gaitway.skeleton.clips import CLIP_FRAMES, Clips
from gaitway.skeleton.geometry import bone_vectors_m, length
from gaitway.skeleton.joints import SPINE, Joint, chain
from gaitway.skeleton.orientation import FORWARD, UP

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

# How far each signal commonly varies, in metres or metres a second, in the order of `_signals`.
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
_RANKS = [CLIP_FRAMES // 8, CLIP_FRAMES // 2, -CLIP_FRAMES // 8 - 1]
_STRIDE_RAD_S = 5.5
# A constant, then cosines, then sines.
_ORDERS = np.array([0, *2 * [*range(1, HARMONICS + 1)]], np.float32)[:, None]
_SHIFTS = np.array([0] * (1 + HARMONICS) + [np.pi / 2] * HARMONICS, np.float32)[:, None]
_RIDGE = np.diag(np.float32(0.05 * CLIP_FRAMES) * (_ORDERS[:, 0] > 0))
WIDTHS = {
    "body": WAVES,
    "gait": (len(_SPREADS) + 3 * len(_BONES)) * (len(_RANKS) + 1 + 2 * HARMONICS),
}


def cue_features(clips: Clips) -> dict[str, Floats]:
    """(clips, numbers) for each cue."""
    return {cue: (own + mirrored) / 2 for cue, (own, mirrored) in features_by_side(clips).items()}


def features_by_side(clips: Clips) -> dict[str, Floats]:
    """(2, clips, numbers) for each cue: of the clips, and of their mirror images."""
    both = clips.and_mirrored()
    signals, bearings = _signals(both)
    # The mirror image's left side is this one's right. Every other frame shows all the poses.
    left = signals[:, ::2]
    right = np.concatenate([left[len(clips) :], left[: len(clips)]])
    body = _poses(np.concatenate([left, right], axis=2))
    moving = np.concatenate([signals, bearings], axis=2)
    gait = np.hstack([np.sort(moving, axis=1)[:, _RANKS], _harmonics(both, moving)])
    return {"body": body.reshape(2, len(clips), -1), "gait": gait.reshape(2, len(clips), -1)}


def _signals(clips: Clips) -> tuple[Floats, Floats]:
    """For the spine and the left side, frame by frame: measurements, and the bones' directions."""
    links_m = bone_vectors_m(clips.joints_m, (*_SIZES, *_GAPS))
    lengths_m = length(links_m)
    bones = slice(len(_BONES))
    bearings = links_m[:, :, bones] / np.maximum(lengths_m[:, :, bones, None], 1e-3)
    places_m = clips.joints_m.take(_TRUNK + _SWINGING, axis=2)
    speeds_m_s = clips.velocities_m_s.take(_MOVING, axis=2)[..., [FORWARD, UP]]
    shape = (*lengths_m.shape[:2], -1)
    signals = np.concatenate([lengths_m, places_m.reshape(shape), speeds_m_s.reshape(shape)], 2)
    return signals, bearings.reshape(shape)


def _poses(signals: Floats) -> Floats:
    """Which shapes the body takes, as means of random Fourier features (Rahimi and Recht, 2007).

    They let a linear fit learn that a bone reads short in one pose and long in another. They are
    bounded, so a wild frame or a limp does little harm.
    """
    mix, phases = _waves()
    angles = signals.reshape(-1, len(mix)) @ mix
    angles += phases
    return np.asarray(np.cos(angles, out=angles).reshape(len(signals), -1, WAVES).mean(axis=1))


@cache
def _waves() -> tuple[Floats, Floats]:
    """Each wave runs along four signals of either side."""
    # Stored signatures depend on these draws, and only RandomState's never change.
    random = np.random.RandomState(0)
    spreads = np.tile(_SPREADS, 2)[:, None]
    chosen = random.rand(len(spreads), WAVES).argsort(axis=0).argsort(axis=0) < 4
    mix = random.randn(len(spreads), WAVES) * chosen
    mix *= 1.3 / np.linalg.norm(mix, axis=0) / spreads
    return mix.astype(np.float32), random.uniform(0, 2 * np.pi, WAVES).astype(np.float32)


def _harmonics(clips: Clips, signals: Floats) -> Floats:
    """Each signal as a Fourier series in the phase of the stride, by ridge regression.

    The phase is the angle of the left leg's lead against its rate, so it needs no peaks.
    """
    lead_m, rate_m_s = (
        (joints[:, :, Joint.ANKLE_LEFT] + joints[:, :, Joint.KNEE_LEFT])[..., FORWARD]
        - (joints[:, :, Joint.ANKLE_RIGHT] + joints[:, :, Joint.KNEE_RIGHT])[..., FORWARD]
        for joints in (clips.joints_m, clips.velocities_m_s)
    )
    phases = np.arctan2(rate_m_s / _STRIDE_RAD_S, lead_m)[:, None]
    basis = np.cos(phases * _ORDERS - _SHIFTS)
    return np.asarray(np.linalg.inv(basis @ basis.transpose(0, 2, 1) + _RIDGE) @ basis @ signals)
