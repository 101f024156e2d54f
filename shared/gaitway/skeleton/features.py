"""The 7 body and 35 gait features of Nambiar et al. (2017), Table 1."""

from statistics import fmean

import numpy as np

from gaitway.arrays import Floats
from gaitway.skeleton.cleaning import HIP_ANGLES
from gaitway.skeleton.cycles import ANKLES_SHARE_OF_STEP
from gaitway.skeleton.gait import Gait
from gaitway.skeleton.geometry import angles_deg, bone_lengths_m
from gaitway.skeleton.joints import LEFT_ARM, LEFT_LEG, SPINE, Bone, Joint, other_side
from gaitway.skeleton.orientation import FORWARD, UP


def _across(joint: Joint) -> Bone:
    return joint, joint.opposite


_ARMS = dict.fromkeys((*LEFT_ARM, *other_side(LEFT_ARM)), 0.5)
_LEGS = dict.fromkeys((*LEFT_LEG, *other_side(LEFT_LEG)), 0.5)
_TORSO = dict.fromkeys(SPINE, 1.0)
# A length is the sum of its links; limbs are the mean of left and right.
_LENGTHS = {
    "height_m": _TORSO | _LEGS,
    "arm_length_m": _ARMS,
    "upper_torso_m": _TORSO,
    "lower_torso_m": _LEGS,
    "chest_size_m": {_across(Joint.SHOULDER_LEFT): 1.0},
    "hip_size_m": {_across(Joint.HIP_LEFT): 1.0},
}
_LINKS = tuple(dict.fromkeys(link for links in _LENGTHS.values() for link in links))
_LINK_SHARES = np.array([[links.get(link, 0) for links in _LENGTHS.values()] for link in _LINKS])
_UPPER, _LOWER = (list(_LENGTHS).index(f"{half}_torso_m") for half in ("upper", "lower"))

_ANGLES = {
    "hip_angle_left": HIP_ANGLES[0],
    "hip_angle_right": HIP_ANGLES[1],
    "knee_angle_left": (Joint.HIP_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT),
    "knee_angle_right": (Joint.HIP_RIGHT, Joint.KNEE_RIGHT, Joint.ANKLE_RIGHT),
}
_DISTANCES = {
    f"{part}_distance": _across(Joint[f"{part.upper()}_LEFT"])
    for part in ("foot", "knee", "hand", "elbow")
}
_POSITIONS = [Joint.HEAD, Joint.SPINE_MID] + [
    Joint[f"{part}_{side}"]
    for part in ("HIP", "KNEE", "ANKLE", "HAND", "SHOULDER")
    for side in ("LEFT", "RIGHT")
]
_BONES, _CORNERS, _SPANS = map(np.array, (_LINKS, [*_ANGLES.values()], [*_DISTANCES.values()]))
_COORDINATES = np.array([3 * joint + axis for joint in _POSITIONS for axis in (FORWARD, UP)])

BODY = (*_LENGTHS, "upper_lower_ratio")
STRIDE = ("stride_length_m", "stride_time_s", "speed_m_s")
SIGNALS = (
    *_ANGLES,
    *_DISTANCES,
    *(f"{joint.name.lower()}_{axis}" for joint in _POSITIONS for axis in "xy"),
)
SCALARS = (*BODY, *STRIDE)
FEATURES = (*SCALARS, *SIGNALS)


def paper_features(gait: Gait) -> Floats:
    """(74,): the scalars, then each signal's mean, then each signal's variance.

    Each is taken over a cycle and averaged over the cycles; with no whole cycle, over all frames.
    """
    joints_m = gait.joints_m
    lengths_m = bone_lengths_m(joints_m, _BONES) @ _LINK_SHARES
    columns = (
        lengths_m,
        lengths_m[:, _UPPER, None] / lengths_m[:, _LOWER, None],
        angles_deg(joints_m, _CORNERS),
        bone_lengths_m(joints_m, _SPANS),
        joints_m.reshape(len(joints_m), -1).take(_COORDINATES, axis=1),
    )
    values = np.concatenate(columns, axis=1)
    spans = [values[cycle.frames] for cycle in gait.cycles] or [values]
    means = np.mean([span.mean(axis=0) for span in spans], axis=0)
    variances = np.mean([span.var(axis=0) for span in spans], axis=0)
    strides = [(c.stride_length_m, c.stride_time_s) for c in gait.cycles]
    paces = [(m, s, m / s) for m, s in strides or [_part_of_a_stride(gait)]]
    stride = [fmean(values) for values in zip(*paces, strict=True)]
    body, signals = slice(len(BODY)), slice(len(BODY), None)
    return np.concatenate([means[body], stride, means[signals], variances[signals]], dtype="f4")


def _part_of_a_stride(gait: Gait) -> tuple[float, float]:
    """Length and time of a stride, taking the lead of one foot to swing like a pendulum."""
    widest_m = max(float(np.abs(gait.lead_m).max()), 0.01)
    swept_m = max(float(np.abs(np.diff(gait.lead_m)).sum()), widest_m)
    return 2 * widest_m / ANKLES_SHARE_OF_STEP, gait.duration_s * 4 * widest_m / swept_m
