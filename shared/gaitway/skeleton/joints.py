"""The joints of a skeleton, in the order of the Kinect v2 SDK."""

from enum import IntEnum
from itertools import pairwise

import numpy as np


class TrackingState(IntEnum):
    NOT_TRACKED = 0
    INFERRED = 1
    TRACKED = 2


class Joint(IntEnum):
    SPINE_BASE = 0
    SPINE_MID = 1
    NECK = 2
    HEAD = 3
    SHOULDER_LEFT = 4
    ELBOW_LEFT = 5
    WRIST_LEFT = 6
    HAND_LEFT = 7
    SHOULDER_RIGHT = 8
    ELBOW_RIGHT = 9
    WRIST_RIGHT = 10
    HAND_RIGHT = 11
    HIP_LEFT = 12
    KNEE_LEFT = 13
    ANKLE_LEFT = 14
    FOOT_LEFT = 15
    HIP_RIGHT = 16
    KNEE_RIGHT = 17
    ANKLE_RIGHT = 18
    FOOT_RIGHT = 19
    SPINE_SHOULDER = 20
    HAND_TIP_LEFT = 21
    THUMB_LEFT = 22
    HAND_TIP_RIGHT = 23
    THUMB_RIGHT = 24

    @property
    def opposite(self) -> "Joint":
        """The same joint on the other side of the body; a joint of the spine is its own."""
        stem, _, side = self.name.rpartition("_")
        other = {"LEFT": "RIGHT", "RIGHT": "LEFT"}.get(side)
        return Joint[f"{stem}_{other}"] if other else self


OPPOSITES = np.array([joint.opposite for joint in Joint])
"""As an index along the joints, it exchanges left and right."""

Bone = tuple[Joint, Joint]


def chain(*joints: Joint) -> tuple[Bone, ...]:
    return tuple(pairwise(joints))


def other_side(bones: tuple[Bone, ...]) -> tuple[Bone, ...]:
    return tuple((start.opposite, end.opposite) for start, end in bones)


SPINE = chain(Joint.SPINE_BASE, Joint.SPINE_MID, Joint.SPINE_SHOULDER, Joint.HEAD)
LEFT_ARM = chain(Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT, Joint.WRIST_LEFT, Joint.HAND_LEFT)
LEFT_LEG = chain(Joint.HIP_LEFT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT)
_LEFT_SIDE = (
    (Joint.SPINE_SHOULDER, Joint.SHOULDER_LEFT),
    *LEFT_ARM,
    (Joint.SPINE_BASE, Joint.HIP_LEFT),
    *LEFT_LEG,
    (Joint.ANKLE_LEFT, Joint.FOOT_LEFT),
)
BONES = (*SPINE, *_LEFT_SIDE, *other_side(_LEFT_SIDE))
"""The links that every skeleton model has."""
