"""The joints that each tracker has, what files call them, and which `Joint` each one is."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from gaitway.arrays import Ints
from gaitway.errors import UnreadableRecordingError
from gaitway.skeleton.joints import BONES, Joint, SkeletonModel


def bare_name(name: str) -> str:
    """Returns a name in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def _sides(*parts: str) -> list[str]:
    return [part + side for side in ("left", "right") for part in parts]


_V2 = [bare_name(joint.name) for joint in Joint]
_V1 = ["hipcenter", "spine", "shouldercenter", *_V2[Joint.HEAD : Joint.SPINE_SHOULDER]]
_AZURE = [
    *("pelvis", "spinenavel", "spinechest", "neck"),
    *_sides("clavicle", "shoulder", "elbow", "wrist", "hand", "handtip", "thumb"),
    *_sides("hip", "knee", "ankle", "foot"),
    *("head", "nose"),
    *_sides("eye", "ear"),
]
SDK_ORDERS = {32: _AZURE, 25: _V2, 21: _V2[:21], 20: _V1}
"""The SDKs' orders of joints, by their number; 21 is a Kinect v2 without hand tips and thumbs."""

_JOINTS = {
    **dict(zip(_V2, Joint, strict=True)),
    **dict.fromkeys(("hipcenter", "pelvis"), Joint.SPINE_BASE),
    **dict.fromkeys(("spine", "spinenavel"), Joint.SPINE_MID),
    "shouldercenter": Joint.SPINE_SHOULDER,
}
# A joint that a tracker lacks, as a point on the way from one of its joints to another.
_BETWEEN = [
    (Joint.SPINE_SHOULDER, "clavicleleft", "clavicleright", 0.5),
    (Joint.SPINE_SHOULDER, "spinemid", "neck", 0.75),
    (Joint.NECK, "shouldercenter", "head", 0.5),
]
_NEEDED = {joint for bone in BONES for joint in bone} - {
    Joint.SPINE_MID,
    *(Joint.HAND_LEFT, Joint.HAND_RIGHT, Joint.FOOT_LEFT, Joint.FOOT_RIGHT),
}


@dataclass(frozen=True, eq=False)
class JointMap:
    """Maps a file's joints to `Joint`.

    sources: (25,) for each `Joint`, its place among the file's joints, or -1 where there is none.
    blends: each joint that is interpolated, the place that it is moved towards, and by what share.
    """

    model: SkeletonModel
    sources: Ints
    blends: tuple[tuple[Joint, int, float], ...]


def map_joints(names: Sequence[str]) -> JointMap:
    """names: the file's joints in its own order, as `find_joint` names them."""
    sources = np.full(len(Joint), -1)
    for place, name in enumerate(names):
        if name in _JOINTS:
            sources[_JOINTS[name]] = place
    blends = []
    for joint, start, end, share in _BETWEEN:
        if sources[joint] < 0 and start in names and end in names:
            sources[joint] = names.index(start)
            blends.append((joint, names.index(end), share))
    if missing := [joint.name.title() for joint in sorted(_NEEDED) if sources[joint] < 0]:
        raise UnreadableRecordingError(
            f"The x, y and z of these joints are needed, and missing: {', '.join(missing)}."
        )
    return JointMap(_model_of(names), sources, tuple(blends))


@cache
def sdk_joint_map(joints: int) -> JointMap:
    if joints not in SDK_ORDERS:
        raise UnreadableRecordingError(
            f"A skeleton here has {joints} joints. Kinect v2 has 25 (21 without hand tips and"
            " thumbs), Kinect v1 has 20 and Azure Kinect has 32."
        )
    return map_joints(SDK_ORDERS[joints])


def _model_of(names: Sequence[str]) -> SkeletonModel:
    if "pelvis" in names:
        return SkeletonModel.AZURE_KINECT
    return SkeletonModel.KINECT_V1 if "hipcenter" in names else SkeletonModel.KINECT_V2


def find_joint(label: str) -> tuple[str, str] | None:
    """Splits a label into its joint and the rest: "L_Knee (x)" gives "kneeleft" and "x"."""
    bare = bare_name(label)
    # The longest match wins, since "sensor_KneeLeft" holds "rknee" too.
    if spelling := max(_ANY_SPELLING.findall(bare), key=len, default=""):
        return _SPELLINGS[spelling], bare.replace(spelling, "", 1)
    return None


def _spellings() -> dict[str, str]:
    spellings = {name: name for name in (*_V1, *_V2, *_AZURE)}
    for name in list(spellings):
        if found := re.fullmatch("(.+)(left|right|center)", name):
            part, side = found.groups()
            words = ("center", "centre", "centro") if side == "center" else (side, side[0])
            spellings |= {both: name for word in words for both in (part + word, word + part)}
        elif name.startswith("spine"):
            spellings[name.removeprefix("spine") + "spine"] = name
    return spellings | {"spinenaval": "spinenavel"}  # Early Azure SDKs spelt it so.


_SPELLINGS = _spellings()
# The lookahead lets matches overlap.
_ANY_SPELLING = re.compile(f"(?=({'|'.join(sorted(_SPELLINGS, key=len, reverse=True))}))")
