"""The trackers whose skeletons are read. A further one is one more member of `SkeletonModel`.

Joints are named in lower case, without punctuation, and with the side last. Each order is that of
the maker's own enumeration, which is named beside it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

Order = tuple[str, ...]


def _order(*groups: str) -> Order:
    """Spells out groups of joints. "left right: hip knee" is the left hip and knee, then the right
    ones; "pairs: hip knee" is both hips and then both knees, each time the left one first."""
    names = []
    for group in groups:
        sides, _, parts = (text.split() if text else [""] for text in group.rpartition(":"))
        if sides == ["pairs"]:
            names += [part + side for part in parts for side in ("left", "right")]
        else:
            names += [part + side for side in sides for part in parts]
    return tuple(names)


_LEGS = "left right: hip knee ankle foot"
_KINECT_LIMBS = ("left right: shoulder elbow wrist hand", _LEGS)
_AZURE_LIMBS = ("left right: clavicle shoulder elbow wrist hand handtip thumb", _LEGS)
_AZURE_HEAD = ("head nose", "left right: eye ear")

# NUI_SKELETON_POSITION_INDEX
_KINECT_V1 = _order("hipcenter spine shouldercenter head", *_KINECT_LIMBS)
# JointType
_KINECT_V2 = _order(
    "spinebase spinemid neck head", *_KINECT_LIMBS, "spineshoulder", "left right: handtip thumb"
)
# k4abt_joint_id_t
_AZURE = _order("pelvis spinenavel spinechest neck", *_AZURE_LIMBS, *_AZURE_HEAD)
# BODY_18_PARTS, BODY_34_PARTS and BODY_38_PARTS
_ZED_18 = _order(
    "nose neck",
    *("right left: shoulder elbow wrist", "right left: hip knee ankle"),
    *("right left: eye", "right left: ear"),
)
_ZED_34 = _order("pelvis navalspine chestspine neck", *_AZURE_LIMBS, *_AZURE_HEAD, "pairs: heel")
_ZED_38 = _order(
    "pelvis spine1 spine2 spine3 neck nose",
    "pairs: eye ear clavicle shoulder elbow wrist hip knee ankle bigtoe smalltoe heel",
    "pairs: handthumb4 handindex1 handmiddle4 handpinky1",
)
# PoseLandmark
_MEDIAPIPE = _order(
    "nose",
    "left right: eyeinner eye eyeouter",
    "pairs: ear mouth shoulder elbow wrist pinky index thumb hip knee ankle heel footindex",
)
# The keypoints of COCO's category "person"
_COCO = _order("nose", "pairs: eye ear shoulder elbow wrist hip knee ankle")


@dataclass(frozen=True)
class Tracker:
    """orders: each set of joints that the tracker can give, in its own order.
    marks: a file with named joints is this tracker's if it has all the joints of one mark.
    lacks_spine: whether it may come without a spine or a head, which are then derived.
    y_down: whether its y points down; None where the user chooses the axes.
    hip_centred: whether its metres are measured from the hips, so that the walker never travels.
    """

    orders: tuple[Order, ...]
    marks: tuple[str, ...]
    lacks_spine: bool = False
    y_down: bool | None = False
    hip_centred: bool = False


class SkeletonModel(StrEnum):
    """The tracker that placed the joints. Each places them differently, so none is compared with
    another. Where a file bears the marks of several, the first here is taken."""

    MEDIAPIPE = "mediapipe", Tracker(
        orders=(_MEDIAPIPE,),
        marks=("footindexleft", "eyeinnerleft", "pinkyleft"),
        lacks_spine=True,
        y_down=True,
        hip_centred=True,
    )  # fmt: skip
    ZED = "zed", Tracker(
        orders=(_ZED_38, _ZED_34, _ZED_18),
        marks=("navalspine", "chestspine", "clavicleleft heelleft", "clavicleleft spine2"),
        lacks_spine=True,
        y_down=None,
    )  # fmt: skip
    AZURE_KINECT = "azure-kinect", Tracker((_AZURE,), ("spinenavel", "spinechest"), y_down=True)
    KINECT_V1 = "kinect-v1", Tracker((_KINECT_V1,), ("hipcenter",))
    KINECT_V2 = "kinect-v2", Tracker((_KINECT_V2, _KINECT_V2[:21]), ("spinebase", "spineshoulder"))
    COCO = "coco", Tracker((_COCO,), ("nose", "earleft"), lacks_spine=True, y_down=None)

    tracker: Tracker

    def __new__(cls, name: str, tracker: Tracker = Tracker((), ())) -> Self:
        member = str.__new__(cls, name)
        member._value_, member.tracker = name, tracker
        return member


ORDERS = {len(order): (model, order) for model in SkeletonModel for order in model.tracker.orders}
"""Each order with its tracker, by its number of joints, which no two share."""


def model_named(names: Collection[str]) -> SkeletonModel | None:
    """Returns the tracker that has exactly these joints, or else the first that they mark."""
    have = set(names)
    exact = [model for model, order in ORDERS.values() if have == set(order)]
    marked = [
        model
        for model in SkeletonModel
        if any(have.issuperset(mark.split()) for mark in model.tracker.marks)
    ]
    return next(iter(exact + marked), None)


def known_counts() -> str:
    """Lists each tracker's numbers of joints, for an error message."""
    return "; ".join(
        f"{model} has {' or '.join(str(len(order)) for order in model.tracker.orders)}"
        for model in SkeletonModel
    )
