"""Writes a Kinect v2's joints as other trackers give them. It shares no table with the readers."""

import numpy as np

from tests.recordings.writers import AZURE, V2

MEDIAPIPE = (  # noqa: SIM905
    "nose left_eye_inner left_eye left_eye_outer right_eye_inner right_eye right_eye_outer left_ear"
    " right_ear mouth_left mouth_right left_shoulder right_shoulder left_elbow right_elbow"
    " left_wrist right_wrist left_pinky right_pinky left_index right_index left_thumb right_thumb"
    " left_hip right_hip left_knee right_knee left_ankle right_ankle left_heel right_heel"
    " left_foot_index right_foot_index"
).split()
COCO = (  # noqa: SIM905
    "nose left_eye right_eye left_ear right_ear left_shoulder right_shoulder left_elbow right_elbow"
    " left_wrist right_wrist left_hip right_hip left_knee right_knee left_ankle right_ankle"
).split()
ZED_18 = (  # noqa: SIM905
    "NOSE NECK RIGHT_SHOULDER RIGHT_ELBOW RIGHT_WRIST LEFT_SHOULDER LEFT_ELBOW LEFT_WRIST RIGHT_HIP"
    " RIGHT_KNEE RIGHT_ANKLE LEFT_HIP LEFT_KNEE LEFT_ANKLE RIGHT_EYE LEFT_EYE RIGHT_EAR LEFT_EAR"
).split()
ZED_34 = (  # noqa: SIM905
    "PELVIS NAVAL_SPINE CHEST_SPINE NECK LEFT_CLAVICLE LEFT_SHOULDER LEFT_ELBOW LEFT_WRIST"
    " LEFT_HAND LEFT_HANDTIP LEFT_THUMB RIGHT_CLAVICLE RIGHT_SHOULDER RIGHT_ELBOW RIGHT_WRIST"
    " RIGHT_HAND RIGHT_HANDTIP RIGHT_THUMB LEFT_HIP LEFT_KNEE LEFT_ANKLE LEFT_FOOT RIGHT_HIP"
    " RIGHT_KNEE RIGHT_ANKLE RIGHT_FOOT HEAD NOSE LEFT_EYE LEFT_EAR RIGHT_EYE RIGHT_EAR LEFT_HEEL"
    " RIGHT_HEEL"
).split()
ZED_38 = (  # noqa: SIM905
    "PELVIS SPINE_1 SPINE_2 SPINE_3 NECK NOSE LEFT_EYE RIGHT_EYE LEFT_EAR RIGHT_EAR LEFT_CLAVICLE"
    " RIGHT_CLAVICLE LEFT_SHOULDER RIGHT_SHOULDER LEFT_ELBOW RIGHT_ELBOW LEFT_WRIST RIGHT_WRIST"
    " LEFT_HIP RIGHT_HIP LEFT_KNEE RIGHT_KNEE LEFT_ANKLE RIGHT_ANKLE LEFT_BIG_TOE RIGHT_BIG_TOE"
    " LEFT_SMALL_TOE RIGHT_SMALL_TOE LEFT_HEEL RIGHT_HEEL LEFT_HAND_THUMB_4 RIGHT_HAND_THUMB_4"
    " LEFT_HAND_INDEX_1 RIGHT_HAND_INDEX_1 LEFT_HAND_MIDDLE_4 RIGHT_HAND_MIDDLE_4"
    " LEFT_HAND_PINKY_1 RIGHT_HAND_PINKY_1"
).split()
NAMES = {
    "mediapipe": MEDIAPIPE,
    "coco": COCO,
    "zed 18": ZED_18,
    "zed 34": ZED_34,
    "zed 38": ZED_38,
    "azure-kinect 32": AZURE,
}

# The Kinect's joint that stands for a joint with this word in its name; the first word decides.
_STAND_INS = {
    **dict.fromkeys(("toe", "foot"), "Foot{side}"),
    **dict.fromkeys(("hand", "pinky", "index", "thumb"), "Hand{side}"),
    **{part.lower(): part + "{side}" for part in ("Shoulder", "Elbow", "Wrist", "Hip", "Knee")},
    **dict.fromkeys(("ankle", "heel"), "Ankle{side}"),
    **{"pelvis": "SpineBase", "spine": "SpineMid", "clavicle": "SpineShoulder", "neck": "Neck"},
    "": "Head",
}


def as_tracker(joints_m, names):
    """Returns metres with y down. Ears and clavicles lie to either side of their Kinect joint."""
    aside_m = 0.2 * (joints_m[:, V2.index("ShoulderLeft")] - joints_m[:, V2.index("ShoulderRight")])
    columns = []
    for name in map(str.lower, names):
        side, sign = ("Left", 1) if "left" in name else ("Right", -1)
        joint = next(joint for word, joint in _STAND_INS.items() if word in name)
        is_aside = "ear" in name or "clavicle" in name
        columns.append(joints_m[:, V2.index(joint.format(side=side))] + is_aside * sign * aside_m)
    joints = np.stack(columns, axis=1).astype(float) * [-1, -1, 1]
    if names is MEDIAPIPE:
        joints -= joints[:, 23:25].mean(axis=1, keepdims=True)
    return joints
