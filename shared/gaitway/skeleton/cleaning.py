"""Which frames of a track can be trusted (the paper's section 3.2)."""

from enum import IntEnum

import numpy as np

from gaitway.arrays import Bools, Bytes, Floats
from gaitway.skeleton.geometry import angles_deg, bone_lengths_m, quantiles
from gaitway.skeleton.joints import BONES, Joint, TrackingState
from gaitway.walk import Skeletons

FARTHEST_M = 1e4
HIP_ANGLE_REACH_DEG = 25
HIP_ANGLE_REACH_SPREADS = 1.5
"""The paper keeps hip angles of 70 to 105°, which suits one tracker seen from the front. Here the
bounds lie around the track's median, and widen with its spread (20th to 80th percentile)."""
SIZE_TOLERANCE = 0.25
"""How far a frame's summed bone lengths may lie from the track's median, as a share of it."""

HIP_ANGLES = (
    (Joint.SPINE_BASE, Joint.HIP_LEFT, Joint.KNEE_LEFT),
    (Joint.SPINE_BASE, Joint.HIP_RIGHT, Joint.KNEE_RIGHT),
)
_USED = np.unique(BONES)
# A joint that a recording may lack, as a point on the line from one joint (0) through another (1).
STAND_INS = {
    Joint.SPINE_MID: (Joint.SPINE_BASE, Joint.SPINE_SHOULDER, 0.57),
    Joint.HAND_LEFT: (Joint.ELBOW_LEFT, Joint.WRIST_LEFT, 1.3),
    Joint.HAND_RIGHT: (Joint.ELBOW_RIGHT, Joint.WRIST_RIGHT, 1.3),
    Joint.FOOT_LEFT: (Joint.KNEE_LEFT, Joint.ANKLE_LEFT, 1.15),
    Joint.FOOT_RIGHT: (Joint.KNEE_RIGHT, Joint.ANKLE_RIGHT, 1.15),
}


class Fate(IntEnum):
    """What became of a frame."""

    KEPT = 0
    UNDETECTED = 1
    REPEATED = 2
    DISTORTED = 3
    STANDING = 4


def clean(skeletons: Skeletons) -> tuple[Floats, Bytes]:
    """The joints with stand-ins for missing extremities, and each frame's `Fate`."""
    joints_m, present = _completed(skeletons)
    fates = np.full(len(skeletons), Fate.UNDETECTED, np.uint8)
    frames = np.flatnonzero(present[:, _USED].all(axis=1) & np.isfinite(skeletons.times_s))
    for fate, is_sound in ((Fate.REPEATED, _is_new), (Fate.DISTORTED, _is_undistorted)):
        fates[frames] = fate
        if len(frames):
            frames = frames[is_sound(skeletons.times_s[frames], joints_m[frames])]
    fates[frames] = Fate.KEPT
    return joints_m, fates


def _completed(skeletons: Skeletons) -> tuple[Floats, Bools]:
    reach_m = np.abs(skeletons.joints_m)
    reach_m = np.maximum(np.maximum(reach_m[..., 0], reach_m[..., 1]), reach_m[..., 2])
    # Trackers write zeros for a joint they lost; the spine's base may be the origin, though.
    present = (reach_m > 0) & (reach_m < FARTHEST_M)
    present[:, Joint.SPINE_BASE] |= reach_m[:, Joint.SPINE_BASE] == 0
    present &= skeletons.states != TrackingState.NOT_TRACKED
    joints_m = skeletons.joints_m.copy()
    joints_m[~present] = 0
    joints_m = joints_m.astype(np.float64)
    ever_missing = np.ravel(~present.all(axis=0))
    for joint, (start, through, share) in STAND_INS.items():
        if ever_missing[joint]:
            missing = ~present[:, joint]
            ends = joints_m[missing]
            joints_m[missing, joint] = (1 - share) * ends[:, start] + share * ends[:, through]
            present[:, joint] = True
    return joints_m, present


def _is_new(times_s: Floats, joints_m: Floats) -> Bools:
    """A poller that outruns its sensor repeats frames, under the old time or under a new one."""
    new = np.ones(len(times_s), bool)
    later = times_s[1:] > np.maximum.accumulate(times_s)[:-1]
    new[1:] = later & (joints_m[1:] != joints_m[:-1]).any(axis=(1, 2))
    return new


def _is_undistorted(_: Floats, joints_m: Floats) -> Bools:
    size_m = bone_lengths_m(joints_m, BONES).sum(axis=1)
    hips_deg = angles_deg(joints_m, HIP_ANGLES)
    usual_size_m = quantiles(size_m, 0.5)
    sized = np.abs(size_m - usual_size_m) <= SIZE_TOLERANCE * usual_size_m
    low_deg, usual_deg, high_deg = quantiles(hips_deg.ravel(), 0.2, 0.5, 0.8)
    reach_deg = max(HIP_ANGLE_REACH_DEG, HIP_ANGLE_REACH_SPREADS * (high_deg - low_deg))
    upright = np.abs(hips_deg - usual_deg) <= reach_deg
    return np.asarray(sized & upright.all(axis=1))
