"""Reads the columns' names from the rows above a table's numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest
from string import digits

from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.skeletons.clock import is_frame_number, is_time
from gaitway.recordings.skeletons.joint_names import bare_name, find_joint

AXES = ("x", "y", "z")
STATES = ("trackingstate", "confidencelevel", "confidence", "conf", "c", "tracked", "state")
"""Labels of a tracking state, the surest first: `HandLeftState` may say if the hand is open."""
BODY_NAMES = tuple(
    owner + suffix
    for owner in ("tracking", "track", "body", "skeleton", "person", "user", "player", "subject")
    for suffix in ("id", "idx", "index", "")
    if owner + suffix != "tracking"
)

_FILLERS = re.compile(
    "k4abt|jointtype|joints?|(pose)?landmarks?|keypoints?|(18|34|38)parts|position|pos"
    "|camera(space)?|world|coord(inate)?|body|skeleton|3d"
    "|(?<=[xyz])(in)?(mm|cm|m)$"
)


@dataclass(frozen=True, eq=False)
class Header:
    """names: each column's label, as a `bare_name`.
    joints: for each joint that has an x, a y and a z, its columns by field.
    is_2d: whether the columns are named as an x and a y, and none as a z.
    """

    names: tuple[str, ...]
    joints: dict[str, dict[str, int]]
    is_2d: bool = False

    @cached_property
    def times_and_ids(self) -> dict[int, str]:
        """The columns that are named as a time, a frame number or a body."""
        return {
            column: name
            for column, name in enumerate(self.names)
            if is_time(name) or is_frame_number(name) or name in BODY_NAMES
        }


NO_HEADER = Header((), {})


def read_header(preamble: list[list[str]]) -> Header:
    """Picks the row, or pair of rows, that names the most. Titles and units name nothing."""
    rows = [cells for cells in preamble if len(cells) >= 3 and any(cells)]
    headers = (_parse(labels) for labels in _candidates(rows[:12]))
    return max(headers, key=_count_named, default=NO_HEADER)


def _count_named(header: Header) -> tuple[int, bool, int]:
    axes = sum(field_of(name) in AXES for name in header.names)
    return len(header.joints), header.is_2d, len(header.times_and_ids) + axes


def field_of(name: str) -> str:
    """Removes the filler words from a bare name: "positionxmm" becomes "x"."""
    return _FILLERS.sub("", name)


def _candidates(rows: list[list[str]]) -> Iterator[tuple[str, ...]]:
    yield from map(tuple, reversed(rows))
    for upper, lower in pairwise(rows):
        labels, group = [], ""
        for above, below in zip_longest(upper, lower, fillvalue=""):
            # A joint's name stands over the first of its columns only.
            is_field = field_of(bare_name(below)) in AXES + STATES
            group = above.strip() or group
            labels.append(f"{group if is_field else above} {below}")
        yield tuple(labels)


@lru_cache(maxsize=32)
def _parse(labels: tuple[str, ...]) -> Header:
    """This is cached, because a site's files share one header, which costs as much as the rest."""
    labels = _without_picture_axes(labels)
    joints: dict[str, dict[str, int]] = {}
    for column, label in enumerate(labels):
        if found := find_joint(label):
            fields, field = joints.setdefault(found[0], {}), field_of(found[1])
            if field in AXES and field in fields:
                raise UnreadableRecordingError(
                    f"Columns {fields[field] + 1} and {column + 1} are both"
                    f" {label.strip()[:40]!r}. Give each body rows of its own."
                )
            fields[field] = column
    joints = {joint: _without_prefix(fields) for joint, fields in joints.items()}
    whole = {joint: fields for joint, fields in joints.items() if fields.keys() >= set(AXES)}
    names = tuple(map(bare_name, labels))
    named = {field_of(name).strip(digits) for name in names}.union(*joints.values())
    is_2d = named >= {"x", "y"} and not any(field.endswith(("z", "depth")) for field in named)
    return Header(names, whole, is_2d and not whole)


def _without_picture_axes(labels: tuple[str, ...]) -> tuple[str, ...]:
    """Where a table has both `nose_x` and `nose_world_x`, the first is a place in the picture."""
    names = [bare_name(label) for label in labels]
    doubled = {name.replace("world", "") for name in names if "world" in name}
    return tuple(
        "picture" if n in doubled else label for label, n in zip(labels, names, strict=True)
    )


def _without_prefix(fields: dict[str, int]) -> dict[str, int]:
    """Takes a joint's only x, y and z as its position, whatever prefix they share, as in
    "kinect_Head_x". Fields that come with a w are its orientation."""
    prefixes = [
        prefix
        for prefix in {field[:-1] for field in fields}
        if all(prefix + axis in fields for axis in AXES) and prefix + "w" not in fields
    ]
    if len(prefixes) != 1:
        return fields
    [prefix] = prefixes
    return {f.removeprefix(prefix): column for f, column in fields.items() if f.startswith(prefix)}
