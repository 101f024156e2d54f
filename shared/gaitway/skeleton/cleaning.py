"""Finds the frames of a track that can be trusted (the paper's section 3.2)."""

from enum import IntEnum

import numpy as np

from gaitway.arrays import Bools, Bytes, Floats
from gaitway.skeleton.geometry import angles_deg, bone_lengths_m, quantiles
from gaitway.skeleton.joints import BONES, Joint, TrackingState
from gaitway.skeleton.vectors import reach
from gaitway.walk import Skeletons

FARTHEST_M = 1e4
HIP_ANGLE_REACH_DEG = 25
HIP_ANGLE_REACH_SPREADS = 1.5
"""The paper keeps hip angles of 70 to 105°, which suits one tracker seen from the front. Here the
bounds lie around the track's median, and widen with its spread (20th to 80th percentile)."""
SIZE_TOLERANCE = 0.25
"""How far a frame's summed bone lengths may lie from the track's median, as a share of it."""

HIP_ANGLES = np.array(
    [
        (Joint.SPINE_BASE, Joint.HIP_LEFT, Joint.KNEE_LEFT),
        (Joint.SPINE_BASE, Joint.HIP_RIGHT, Joint.KNEE_RIGHT),
    ]
)
_BONES = np.array(BONES)
# A missing joint is extrapolated along the line from one joint (at 0) through another (at 1).
STAND_INS = {
    Joint.SPINE_MID: (Joint.SPINE_BASE, Joint.SPINE_SHOULDER, 0.57),
    Joint.HAND_LEFT: (Joint.ELBOW_LEFT, Joint.WRIST_LEFT, 1.3),
    Joint.HAND_RIGHT: (Joint.ELBOW_RIGHT, Joint.WRIST_RIGHT, 1.3),
    Joint.FOOT_LEFT: (Joint.KNEE_LEFT, Joint.ANKLE_LEFT, 1.15),
    Joint.FOOT_RIGHT: (Joint.KNEE_RIGHT, Joint.ANKLE_RIGHT, 1.15),
}
_NEEDED = np.setdiff1d(_BONES, list(STAND_INS))


class FrameStatus(IntEnum):
    """Whether a frame is kept, or why it is dropped."""

    KEPT = 0
    UNDETECTED = 1
    REPEATED = 2
    DISTORTED = 3
    STANDING = 4


def clean(skeletons: Skeletons) -> tuple[Floats, Bytes]:
    """Returns the joints with stand-ins for missing extremities, and each frame's `FrameStatus`."""
    joints_m, is_whole = _completed(skeletons.joints_m, skeletons.states)
    statuses = _statuses(skeletons.times_s, joints_m, is_whole)
    if len(frames := (statuses == FrameStatus.KEPT).nonzero()[0]):
        statuses[frames[_is_distorted(joints_m.take(frames, axis=0))]] = FrameStatus.DISTORTED
    return joints_m, statuses


def is_present(joints_m: Floats, states: Bytes) -> Bools:
    """Returns (frames, 25): which joints the tracker found, at a place that is possible."""
    reach_m = reach(joints_m)
    # Trackers write zeros for a joint they lost; the spine's base may be the origin.
    is_placed = reach_m > 0
    is_placed[:, Joint.SPINE_BASE] = True
    return np.asarray(is_placed & (reach_m < FARTHEST_M) & (states != TrackingState.NOT_TRACKED))


def _completed(tracked_m: Floats, states: Bytes) -> tuple[Floats, Bools]:
    """Returns the joints, zero where they are missing, and which frames have all needed joints."""
    present = is_present(tracked_m, states)
    joints_m = np.where(present[..., None], tracked_m, 0).astype(float)
    for joint, (start, through, share) in STAND_INS.items():
        stand_in_m = joints_m[:, start] + share * (joints_m[:, through] - joints_m[:, start])
        np.copyto(joints_m[:, joint], stand_in_m, where=~present[:, joint, None])
    return joints_m, np.asarray(present[:, _NEEDED].all(axis=1))


def _statuses(times_s: Floats, joints_m: Floats, is_whole: Bools) -> Bytes:
    """Marks undetected frames, and those repeated by a program that polls its sensor too often."""
    statuses = np.full(len(times_s), FrameStatus.UNDETECTED, np.uint8)
    frames = np.flatnonzero(is_whole & np.isfinite(times_s))
    times_s, joints_m = times_s[frames], joints_m[frames]
    has_moved = (joints_m[1:] != joints_m[:-1]).any(axis=(1, 2))
    is_later = times_s[1:] > np.maximum.accumulate(times_s)[:-1]
    statuses[frames] = FrameStatus.KEPT
    statuses[frames[1:][~(has_moved & is_later)]] = FrameStatus.REPEATED
    return statuses


def _is_distorted(joints_m: Floats) -> Bools:
    size_m = bone_lengths_m(joints_m, _BONES).sum(axis=1)
    hips_deg = angles_deg(joints_m, HIP_ANGLES)
    [usual_size_m] = quantiles(size_m, 0.5).tolist()
    low_deg, usual_deg, high_deg = quantiles(hips_deg.ravel(), 0.2, 0.5, 0.8).tolist()
    reach_deg = max(HIP_ANGLE_REACH_DEG, HIP_ANGLE_REACH_SPREADS * (high_deg - low_deg))
    left, right = (abs(hips_deg - usual_deg) > reach_deg).T
    return np.asarray(left | right | (abs(size_m - usual_size_m) > SIZE_TOLERANCE * usual_size_m))
