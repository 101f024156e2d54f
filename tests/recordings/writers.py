"""Writes skeletons as other tools do. It shares no table with the readers that it checks."""

import io
import json

import numpy as np

V2 = (  # noqa: SIM905
    "SpineBase SpineMid Neck Head ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight"
    " ElbowRight WristRight HandRight HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight"
    " AnkleRight FootRight SpineShoulder HandTipLeft ThumbLeft HandTipRight ThumbRight"
).split()
V1 = ["HipCenter", "Spine", "ShoulderCenter", *V2[3:20]]
V1_FROM_V2 = [0, 1, 20, *range(3, 20)]
AZURE = (  # noqa: SIM905
    "PELVIS SPINE_NAVEL SPINE_CHEST NECK CLAVICLE_LEFT SHOULDER_LEFT ELBOW_LEFT WRIST_LEFT"
    " HAND_LEFT HANDTIP_LEFT THUMB_LEFT CLAVICLE_RIGHT SHOULDER_RIGHT ELBOW_RIGHT WRIST_RIGHT"
    " HAND_RIGHT HANDTIP_RIGHT THUMB_RIGHT HIP_LEFT KNEE_LEFT ANKLE_LEFT FOOT_LEFT HIP_RIGHT"
    " KNEE_RIGHT ANKLE_RIGHT FOOT_RIGHT HEAD NOSE EYE_LEFT EAR_LEFT EYE_RIGHT EAR_RIGHT"
).split()
AZURE_FROM_V2 = [0, 1, 1, 2, 20, 4, 5, 6, 7, 21, 22, 20, 8, 9, 10, 11, 23, 24, *range(12, 20)]
AZURE_FROM_V2 += [3] * 6


def as_azure(joints_m):
    """Millimetres, with y down, and the clavicles to either side of the spine."""
    joints = joints_m[:, AZURE_FROM_V2].astype(float)
    aside = 0.1 * (joints[:, 5] - joints[:, 12])
    joints[:, 4] += aside
    joints[:, 11] -= aside
    return joints * [-1000, -1000, 1000]


def cell(value):
    return f"{value:.9g}" if isinstance(value, np.floating) else str(value)


def text(rows, separator=","):
    return "".join(separator.join(map(cell, row)) + "\n" for row in rows).encode()


def named_rows(joints, names=V2, label="{joint}_{axis}", **columns):
    """A header and a row for each frame; `columns` come first."""
    header = [label.format(joint=name, axis=axis) for name in names for axis in "XYZ"]
    return [[*columns, *header], *plain_rows(joints, *columns.values())]


def plain_rows(joints, *columns):
    return [[*before, *frame.ravel()] for frame, *before in zip(joints, *columns, strict=True)]


def grouped_rows(joints, group, *columns):
    """`group` gives one joint's cells from its number and position."""
    return [
        [*before, *(value for n, point in enumerate(frame) for value in group(n, point))]
        for frame, *before in zip(joints, *columns, strict=True)
    ]


def joint_rows(joints, names, *columns):
    return [
        [*before, name, *point]
        for frame, *before in zip(joints, *columns, strict=True)
        for name, point in zip(names, frame, strict=True)
    ]


def ntu(frames):
    """frames: for each frame, each body's joints by its tracking id."""
    rows = [[len(frames)]]
    for bodies in frames:
        rows.append([len(bodies)])
        for tracking_id, joints in bodies.items():
            rows += [[tracking_id, 0, 1, 1, 1, 1, 0, 0.02, 0.05, 2], [25]]
            rows += [
                [*point, 277.4, 191.8, 1036.2, 519.1, 0.1, 0.2, 0.9, 0.3, 2] for point in joints
            ]
    return text(rows, " ")


def offline_processor(joints, times_s):
    frames = [
        {
            "bodies": [{"body_id": 1, "joint_orientations": [], "joint_positions": frame.tolist()}],
            "frame_id": number,
            "num_bodies": 1,
            "timestamp_usec": round(time_s * 1e6),
        }
        for number, (frame, time_s) in enumerate(zip(joints, times_s, strict=True))
    ]
    nobody = {"bodies": [], "frame_id": 0, "num_bodies": 0, "timestamp_usec": 0}
    return json.dumps({"frames": [nobody, *frames], "joint_names": AZURE}, indent=4).encode()


def kinectron(joints, times_s, in_frames=False):
    items = []
    for frame, time_s in zip(joints.tolist(), times_s, strict=True):
        points = [{"cameraX": x, "cameraY": y, "cameraZ": z, "depthX": 0.5} for x, y, z in frame]
        body = {"tracked": True, "trackingId": "72057594037928243", "joints": points}
        item = {"bodies": [{"tracked": False}, body]} if in_frames else body
        items.append(item | {"record_timestamp": time_s * 1000})
    return json.dumps(items).encode()


def frames_json(joints, times_s, **members):
    frames = [
        {"time_s": float(time_s), "joints": frame}
        for frame, time_s in zip(joints.tolist(), times_s, strict=True)
    ]
    return json.dumps({"version": 1, "frames": frames, **members}).encode()


def npy(array, save=np.save):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()
