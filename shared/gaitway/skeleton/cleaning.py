"""Which frames of a track can be trusted (the paper's section 3.2)."""

from enum import IntEnum
from math import isfinite

import numpy as np

from gaitway.arrays import Bools, Bytes, Floats
from gaitway.compiled import compiled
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

HIP_ANGLES = np.array(
    [
        (Joint.SPINE_BASE, Joint.HIP_LEFT, Joint.KNEE_LEFT),
        (Joint.SPINE_BASE, Joint.HIP_RIGHT, Joint.KNEE_RIGHT),
    ]
)
_BONES = np.array(BONES)
# A joint that a recording may lack, as a point on the line from one joint (0) through another (1).
STAND_INS = {
    Joint.SPINE_MID: (Joint.SPINE_BASE, Joint.SPINE_SHOULDER, 0.57),
    Joint.HAND_LEFT: (Joint.ELBOW_LEFT, Joint.WRIST_LEFT, 1.3),
    Joint.HAND_RIGHT: (Joint.ELBOW_RIGHT, Joint.WRIST_RIGHT, 1.3),
    Joint.FOOT_LEFT: (Joint.KNEE_LEFT, Joint.ANKLE_LEFT, 1.15),
    Joint.FOOT_RIGHT: (Joint.KNEE_RIGHT, Joint.ANKLE_RIGHT, 1.15),
}
_STAND_INS = tuple(
    (int(joint), int(a), int(b), share) for joint, (a, b, share) in STAND_INS.items()
)
_NEEDED = np.setdiff1d(_BONES, list(STAND_INS))


class FrameStatus(IntEnum):
    """What became of a frame."""

    KEPT = 0
    UNDETECTED = 1
    REPEATED = 2
    DISTORTED = 3
    STANDING = 4


def clean(skeletons: Skeletons) -> tuple[Floats, Bytes]:
    """The joints with stand-ins for missing extremities, and each frame's `FrameStatus`."""
    joints_m, is_whole = _completed(skeletons.joints_m, skeletons.states)
    fates = _fates(skeletons.times_s, joints_m, is_whole)
    if len(frames := (fates == FrameStatus.KEPT).nonzero()[0]):
        fates[frames[_is_distorted(joints_m.take(frames, axis=0))]] = FrameStatus.DISTORTED
    return joints_m, fates


@compiled("f4[:, :, :], u1[:, :]")
def _completed(tracked_m: Floats, states: Bytes) -> tuple[Floats, Bools]:
    """The joints, zero where they are missing; and which frames have all that are needed."""
    joints_m, is_whole = np.empty(tracked_m.shape), np.empty(len(tracked_m), np.bool_)
    present = np.empty(tracked_m.shape[1], np.bool_)
    for frame in range(len(tracked_m)):
        tracked, pose_m = tracked_m[frame], joints_m[frame]
        for joint in range(len(present)):
            x, y, z = abs(tracked[joint, 0]), abs(tracked[joint, 1]), abs(tracked[joint, 2])
            is_near = x < FARTHEST_M and y < FARTHEST_M and z < FARTHEST_M
            # Trackers write zeros for a joint they lost; the spine's base may be the origin.
            is_placed = is_near and (x + y + z > 0 or joint == Joint.SPINE_BASE)
            present[joint] = is_placed and states[frame, joint] != TrackingState.NOT_TRACKED
            for axis in range(3):
                pose_m[joint, axis] = tracked[joint, axis] if present[joint] else 0
        for joint, start, through, share in _STAND_INS:
            for axis in range(0 if present[joint] else 3):
                start_m = pose_m[start, axis]
                pose_m[joint, axis] = start_m + share * (pose_m[through, axis] - start_m)
        is_whole[frame] = True
        for joint in _NEEDED:
            is_whole[frame] &= present[joint]
    return joints_m, is_whole


@compiled("f8[:], f8[:, :, :], b1[:]")
def _fates(times_s: Floats, joints_m: Floats, is_whole: Bools) -> Bytes:
    """A poller that outruns its sensor repeats frames, under the old time or under a new one."""
    fates = np.empty(len(times_s), np.uint8)
    last, latest_s = -1, -np.inf
    for frame in range(len(times_s)):
        fates[frame] = FrameStatus.UNDETECTED
        if is_whole[frame] and isfinite(times_s[frame]):
            has_moved = last < 0
            for joint in range(joints_m.shape[1]):
                for axis in range(3):
                    has_moved |= joints_m[frame, joint, axis] != joints_m[last, joint, axis]
            fates[frame] = (
                FrameStatus.KEPT
                if has_moved and times_s[frame] > latest_s
                else FrameStatus.REPEATED
            )
            last, latest_s = frame, max(latest_s, times_s[frame])
    return fates


def _is_distorted(joints_m: Floats) -> Bools:
    size_m = bone_lengths_m(joints_m, _BONES).sum(axis=1)
    hips_deg = angles_deg(joints_m, HIP_ANGLES)
    [usual_size_m] = quantiles(size_m, 0.5).tolist()
    low_deg, usual_deg, high_deg = quantiles(hips_deg.ravel(), 0.2, 0.5, 0.8).tolist()
    reach_deg = max(HIP_ANGLE_REACH_DEG, HIP_ANGLE_REACH_SPREADS * (high_deg - low_deg))
    left, right = (abs(hips_deg - usual_deg) > reach_deg).T
    return np.asarray(left | right | (abs(size_m - usual_size_m) > SIZE_TOLERANCE * usual_size_m))
