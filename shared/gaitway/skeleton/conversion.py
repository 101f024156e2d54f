"""Converts a tracker's own joints to `Joint`, deriving those that it lacks."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from gaitway.arrays import Bytes, Floats, Ints
from gaitway.errors import UnreadableRecordingError
from gaitway.skeleton.cleaning import STAND_INS
from gaitway.skeleton.joints import BONES, Joint, TrackingState
from gaitway.skeleton.picture_points import refuse_picture_points
from gaitway.skeleton.trackers import ORDERS, SkeletonModel, known_counts, model_named

HALF_TURN = np.array([-1, -1, 1])
"""Turns camera coordinates whose y points down into the Kinect v2's."""

# Where a `Joint` is found if no joint has its name: at the mean of the first of these groups that
# the skeleton has. A joint that is named twice counts twice.
_FOUND_AT = {
    Joint.SPINE_BASE: ("hipcenter", "pelvis"),
    Joint.SPINE_MID: ("spine", "spinenavel"),
    Joint.SPINE_SHOULDER: (
        "shouldercenter",
        "clavicleleft clavicleright",
        "spinemid neck neck neck",
    ),
    Joint.NECK: ("shouldercenter head",),
    Joint.HAND_LEFT: ("indexleft pinkyleft",),
    Joint.HAND_RIGHT: ("indexright pinkyright",),
    Joint.FOOT_LEFT: ("footindexleft",),
    Joint.FOOT_RIGHT: ("footindexright",),
}
# The same for a tracker that lacks a spine. Each group serves in the frames that have lost those
# before it, as a view from the side loses the far ear.
_DERIVED_SPINE = {
    Joint.SPINE_BASE: ("hipleft hipright",),
    Joint.SPINE_MID: ("hipleft hipright shoulderleft shoulderright",),
    Joint.SPINE_SHOULDER: ("shoulderleft shoulderright",),
    Joint.HEAD: ("earleft earright", "earleft", "earright", "nose", "head"),
}
_NEEDED = {joint for bone in BONES for joint in bone} - STAND_INS.keys()


@dataclass(frozen=True, eq=False)
class JointMap:
    """Maps a skeleton's own joints to `Joint`. A place is an index among its own joints.

    sources: (25,) the place of each `Joint`, or -1 where it has none of its own.
    derived: each other `Joint`, with the places whose mean it is. Where one is listed again, that
        entry serves in the frames in which the earlier places are lost.
    """

    model: SkeletonModel
    sources: Ints
    derived: tuple[tuple[Joint, list[int]], ...]

    def joints(self, own: Floats) -> Floats:
        """Turns (frames, its own joints, 3) into (frames, 25, 3), with NaN for a missing joint."""
        joints = own.take(self.sources, axis=1)
        joints[:, self.sources < 0] = np.nan
        for joint, places in self.derived:
            points = own[:, places]
            # Trackers write zeros for a joint they lost.
            is_wanted = np.isnan(joints[:, joint, 0]) & np.all(points.any(axis=2), axis=1)
            joints[is_wanted, joint] = points[is_wanted].mean(axis=1)
        return joints

    def states(self, own: Floats | Bytes | None, joints: Floats) -> Bytes:
        """Turns (frames, its own joints) into (frames, 25). A joint that has a position and no
        state counts as tracked, and a derived one has the worst state of those it is made of."""
        states = np.full(joints.shape[:2], float(TrackingState.TRACKED))
        if own is not None:
            given = own[:, self.sources].astype(float)
            given[:, self.sources < 0] = 0
            for joint, places in self.derived:
                given[:, joint] = np.maximum(given[:, joint], own[:, places].min(axis=1))
            states = np.fmin(given, states).clip(0)
        return np.where(np.isnan(joints[..., 0]), 0, states).astype(np.uint8)

    def is_y_down(self, joints: Floats) -> bool:
        """Where the tracker leaves the axes to its user, the body tells. joints: (frames, 25, 3)"""
        if self.model.tracker.y_down is not None:
            return self.model.tracker.y_down
        x, y, z = np.nansum(joints[:, Joint.SHOULDER_LEFT] - joints[:, Joint.HIP_LEFT], axis=0)
        return bool(-y > np.hypot(x, z))


@lru_cache(maxsize=64)
def map_joints(names: tuple[str, ...], model: SkeletonModel | None = None) -> JointMap:
    """names: a skeleton's joints in its own order. Without `model`, they tell the tracker."""
    model = model or model_named(names)
    places = direct = {name: place for place, name in enumerate(names)}
    spine = {}
    if model and model.tracker.lacks_spine:
        # Only what every order has is read. Else a person enrolled in another order than the others
        # would be nearest to every stranger who comes in that order.
        shared = set(places).intersection(*model.tracker.orders)
        direct, spine = {name: places[name] for name in shared}, _DERIVED_SPINE
    sources, derived = np.full(len(Joint), -1), []
    for joint in Joint:
        found = _places_of((joint.name.replace("_", "").lower(), *_FOUND_AT.get(joint, ())), direct)
        if found and len(found[0]) == 1:
            [sources[joint]] = found[0]
        else:
            derived += [
                (joint, each) for each in found[:1] or _places_of(spine.get(joint, ()), places)
            ]
    _check_whole(model, {*np.flatnonzero(sources >= 0), *dict(derived)})
    assert model
    return JointMap(model, sources, tuple(derived))


def _places_of(groups: tuple[str, ...], places: dict[str, int]) -> list[list[int]]:
    """Returns the places of each group whose joints are all there."""
    whole = [group.split() for group in groups if places.keys() >= set(group.split())]
    return [[places[name] for name in group] for group in whole]


def _check_whole(model: SkeletonModel | None, joints: set[int]) -> None:
    if missing := [joint.name.title() for joint in sorted(_NEEDED) if joint not in joints]:
        raise UnreadableRecordingError(
            f"The x, y and z of these joints are needed, and missing: {', '.join(missing)}."
        )
    if model is None:
        raise UnreadableRecordingError(
            "The names of these joints do not tell which tracker placed them. Save all of its"
            " joints, such as an Azure Kinect's SPINE_NAVEL or a ZED's NAVAL_SPINE."
        )


@cache
def map_order(count: int) -> JointMap:
    """Returns the map for unnamed joints, whose number tells the tracker."""
    if count not in ORDERS:
        raise UnreadableRecordingError(f"A skeleton here has {count} joints: {known_counts()}.")
    model, names = ORDERS[count]
    return map_joints(names, model)


def converted(own_m: Floats, states: Bytes | None) -> tuple[Floats, Bytes]:
    """Returns joints and states by `Joint`, with y up, from those in a tracker's own order."""
    joint_map = map_order(own_m.shape[1])
    with np.errstate(all="ignore"):
        joints_m = joint_map.joints(own_m)
        refuse_picture_points(joint_map.model, joints_m)
        if joint_map.is_y_down(joints_m):
            joints_m *= HALF_TURN
    return joints_m, joint_map.states(states, joints_m)
