"""Finds the bodies in one frame of JSON, by the names that the trackers' libraries use."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from gaitway.recordings.skeletons import clock
from gaitway.recordings.skeletons.joint_names import bare_name, find_joint
from gaitway.recordings.skeletons.rows import MOST_OTHER_COLUMNS
from gaitway.recordings.tables.header import BODY_NAMES
from gaitway.recordings.tables.states import state_named
from gaitway.skeleton.conversion import map_order
from gaitway.skeleton.picture_points import keypoints_2d_error
from gaitway.skeleton.trackers import ORDERS

# The members that hold joints, or bodies. Of several the first is followed, so metres come first.
_HOLDERS = [
    re.compile(pattern)
    for pattern in (
        "(pose)?world(landmarks?)?",
        "(pose)?(keypoints?|joints|landmarks)3d",
        "jointpositions|keypoint|joints",
        "skeletons?|bodies|bodylist|objectlist|people|instances|poses",
        "(pose)?landmarks?|keypoints|points|pose|body",
        "(pose)?keypoints?2d",
    )
]
_AXES = (("x", "y", "z"), ("X", "Y", "Z"), ("cameraX", "cameraY", "cameraZ"))
_STATES = ("trackingState", "confidence_level", "confidence")
_SCALARS = (int, float, str)
_FEWEST_JOINTS = 12
_LONGEST_NAME = 100
_LOST = (None, None, None, None)

Labels = dict[str, float | str]
"""The times, frame numbers and ids that stand beside a body or above it, by their bare names."""


class JsonBody(NamedTuple):
    """names: the joints, or None where they stand in their tracker's order.
    points: each joint's x, y, z and state, as the file has them.
    """

    names: tuple[str, ...] | None
    points: list[tuple[Any, ...]]
    labels: Labels


def bodies_in(node: Any, labels: Labels | None = None) -> Iterator[JsonBody]:
    """labels: those of the objects around `node`; None for a frame itself."""
    if isinstance(node, list):
        if points := _as_points(node):
            yield _body(points, [_own_name(each) for each in points], labels or {})
        else:
            for each in node:
                yield from bodies_in(each, labels or {})
    elif isinstance(node, dict) and node.get("tracked") is not False:
        holders, label_names, joints = _members(tuple(node))
        own = {name: node[key] for key, name in label_names if type(node[key]) in _SCALARS}
        # On a frame itself, `id` is more often its number.
        if (body := own.pop("id", None)) is not None and (labels is not None or "skeleton" in node):
            own["bodyid"] = body
        if held := [key for key in holders if node[key] and isinstance(node[key], list | dict)]:
            if held[0].lower().endswith("2d"):
                raise keypoints_2d_error()
            yield from bodies_in(node[held[0]], (labels or {}) | own)
        elif points := _as_points([node[key] for key, _ in joints]):
            yield _body(points, [name for _, name in joints], (labels or {}) | own)


@lru_cache(maxsize=64)
def _members(
    keys: tuple[str, ...],
) -> tuple[list[str], list[tuple[str, str]], list[tuple[str, str | None]]]:
    """Sorts an object's keys into holders, labels and joints. Every frame has the same keys."""
    names = {key: bare_name(key) for key in keys}
    labels = {
        key: name
        for key, name in names.items()
        if clock.is_time(name) or clock.is_frame_number(name) or name in (*BODY_NAMES, "id")
    }
    others = [key for key in keys if key not in labels]
    joints = [(key, name) for key in others if (name := _joint_in(key[:_LONGEST_NAME]))]
    numbered = sorted((n, key) for key in others if (n := number_in_key(key)) is not None)
    return (
        holders_among(keys),
        list(labels.items())[:MOST_OTHER_COLUMNS],
        [*joints] or [(key, None) for _, key in numbered],
    )


def holders_among(keys: tuple[str, ...]) -> list[str]:
    names = [(key, bare_name(key)) for key in keys]
    return [key for holder in _HOLDERS for key, name in names if holder.fullmatch(name)]


def number_in_key(key: str) -> float | None:
    """Returns the number in a key such as "frame_12", if it has exactly one."""
    found = re.fullmatch(r"\D*(\d{1,20}(?:\.\d+)?)\D*", key)
    return float(found[1]) if found else None


@lru_cache(maxsize=256)
def _joint_in(label: str) -> str | None:
    found = find_joint(label)
    return found and found[0]


def _own_name(point: Any) -> str | None:
    name = point.get("name") if isinstance(point, dict) else None
    return _joint_in(name[:_LONGEST_NAME]) if isinstance(name, str) else None


def _as_points(items: list[Any]) -> list[Any]:
    """Returns a body's joints, or nothing if the items are something else, such as bodies."""
    if len(items) < _FEWEST_JOINTS:
        return []
    first = next((each for each in items if each is not None), None)
    if isinstance(first, int | float):
        widths = [n for n in (3, 4, 2) if len(items) % n == 0 and len(items) // n in ORDERS]
        return [items[n : n + each] for each in widths[:1] for n in range(0, len(items), each)]
    if isinstance(first, dict):
        is_point = any(axes[0] in first for axes in _AXES) or "position" in first
        return items if is_point and not _members(tuple(first))[0] else []
    if isinstance(first, list) and 1 < len(first) < _FEWEST_JOINTS:
        return [] if isinstance(first[0], list | dict) else items
    return []


def _body(points: list[Any], names: list[str | None], labels: Labels) -> JsonBody:
    if not any(names):
        map_order(len(points))  # Refuses a number of joints that no tracker has.
        return JsonBody(None, [_point(each) for each in points], labels)
    named = {name: _point(each) for name, each in zip(names, points, strict=True) if name}
    return JsonBody(tuple(named), list(named.values()), labels)


def _point(joint: Any) -> tuple[Any, ...]:
    state = None
    if isinstance(joint, dict):
        state = next((joint[key] for key in _STATES if key in joint), None)
        joint = joint.get("position", joint)
    if isinstance(joint, dict):
        x, y, z = next((axes for axes in _AXES if axes[0] in joint), _AXES[0])
        joint = [joint[key] for key in (x, y, z) if key in joint]
    if not (joint and isinstance(joint, list)):
        return _LOST
    if len(joint) < 3:
        raise keypoints_2d_error()
    return joint[0], joint[1], joint[2], _state(state)


def _state(given: Any) -> float | None:
    """Takes a level, a confidence or a word. Numbers may be written as text."""
    if not isinstance(given, str):
        return given if isinstance(given, int | float) else None
    try:
        return float(given)
    except ValueError:
        return state_named(given[:_LONGEST_NAME].lower().encode())


def is_empty_frame(node: Any) -> bool:
    """Tells whether a frame in which no body was found has a place for one."""
    return isinstance(node, dict) and bool(
        {"tracked", "frames", "is_new"} & node.keys() or _members(tuple(node))[0]
    )
