"""The 7 body and 35 gait features of Nambiar et al. (2017), Table 1."""

from statistics import median

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.skeleton.cleaning import HIP_ANGLES
from gaitway.skeleton.clips import without_gaps_s
from gaitway.skeleton.cycles import ANKLES_SHARE_OF_STEP
from gaitway.skeleton.gait import Gait
from gaitway.skeleton.geometry import angles_deg, bone_lengths_m
from gaitway.skeleton.joints import LEFT_ARM, LEFT_LEG, SPINE, Bone, Joint, other_side
from gaitway.skeleton.orientation import FORWARD
from gaitway.skeleton.vectors import level, mean_over, unit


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
    """Returns 74 numbers: the scalars, each signal's mean, and each signal's standard deviation.

    The paper has the variance. Its unit is the square of the mean's, so one of the two would make
    up nearly all of a signal's Euclidean distance.
    """
    strides = [(c.stride_length_m, c.stride_time_s) for c in gait.cycles]
    each = ((m, s, m / s) for m, s in strides or [_part_of_a_stride(gait)])
    stride = [median(column) for column in zip(*each, strict=True)]
    values = _frame_values(gait)
    cycles = _sliding_cycles(gait.times_s, stride[1])
    means = mean_over(values, cycles)
    variances = (mean_over(values**2, cycles) - means**2).mean(axis=0)
    body, signals = np.split(means.mean(axis=0), [len(BODY)])
    deviations = np.sqrt(np.maximum(variances[len(BODY) :], 0))
    return np.concatenate([body, stride, signals, deviations], dtype="f4")


def _frame_values(gait: Gait) -> Floats:
    """Returns (frames, 39): the body features and the signals."""
    joints_m = gait.joints_m
    lengths_m = bone_lengths_m(joints_m, _BONES) @ _LINK_SHARES
    ahead = unit(level(np.eye(3)[FORWARD], gait.vertical))
    positions_m = joints_m[:, _POSITIONS] @ np.stack([ahead, gait.vertical], axis=2)
    columns = (
        lengths_m,
        lengths_m[:, _UPPER, None] / lengths_m[:, _LOWER, None],
        angles_deg(joints_m, _CORNERS),
        bone_lengths_m(joints_m, _SPANS),
        positions_m.reshape(len(joints_m), -1),
    )
    return np.concatenate(columns, axis=1)


def _sliding_cycles(times_s: Floats, stride_time_s: float) -> Ints:
    """Returns the first and last frame of every window one stride long, or else of the whole walk.

    A window starts at each frame, so frames count even where their steps were not detected.
    """
    elapsed_s = without_gaps_s(times_s)
    stops = elapsed_s.searchsorted(elapsed_s + stride_time_s)
    count = max(int((stops < len(stops)).sum()), 1)
    return np.stack([np.arange(count), stops[:count] - 1], axis=1)


def _part_of_a_stride(gait: Gait) -> tuple[float, float]:
    """Estimates a stride's length and time, taking one foot's lead to swing like a pendulum."""
    widest_m = max(float(np.abs(gait.lead_m).max()), 0.01)
    swept_m = max(float(np.abs(np.diff(gait.lead_m)).sum()), widest_m)
    return 2 * widest_m / ANKLES_SHARE_OF_STEP, gait.duration_s * 4 * widest_m / swept_m
