"""What the rows above a table's numbers call its columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest

from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.skeletons.rigs import find_joint, squash

AXES = ("x", "y", "z")
STATES = ("trackingstate", "confidencelevel", "confidence", "conf", "c", "tracked", "state")
"""In order of trust: `HandLeftState` may say whether the hand is open."""
BODY_NAMES = tuple(
    owner + suffix
    for owner in ("tracking", "track", "body", "skeleton", "person", "user", "player", "subject")
    for suffix in ("id", "idx", "index", "")
    if owner + suffix != "tracking"
)

_FILLERS = re.compile(
    "k4abt|jointtype|joints?|position|pos|camera(space)?|world|coord(inate)?|body|skeleton|3d"
    "|(?<=[xyz])(in)?(mm|cm|m)$"
)
_TIME = re.compile(
    r".*(time|stamp|ticks|clock|elapsed).*|date|ts|t?[mun]s|t|[mu]?secs?|(milli|micro)?seconds?"
    r"|(zeit|tiempo|tempo|temps)(in)?m?s?"
)
_FRAME = re.compile(r"frames?(id|idx|index|n|no|nr|num|number|count|counter)?")


@dataclass(frozen=True, eq=False)
class Header:
    """names: each column's label, squashed.
    joints: for each joint that has an x, a y and a z, its columns by field.
    """

    names: tuple[str, ...]
    joints: dict[str, dict[str, int]]

    @cached_property
    def context(self) -> dict[int, str]:
        """The columns that are named as a time, a frame number or a body."""
        return {
            column: name
            for column, name in enumerate(self.names)
            if is_time(name) or is_frame_number(name) or name in BODY_NAMES
        }

    @cached_property
    def worth(self) -> tuple[int, int]:
        axes = sum(field_of(name) in AXES for name in self.names)
        return len(self.joints), len(self.context) + axes


NO_HEADER = Header((), {})


def read_header(preamble: list[list[str]]) -> Header:
    """The row, or pair of rows, that names the most; titles and rows of units name nothing."""
    rows = [cells for cells in preamble if len(cells) >= 3 and any(cells)]
    headers = (_parse(labels) for labels in _candidates(rows[:12]))
    return max(headers, key=lambda header: header.worth, default=NO_HEADER)


def field_of(name: str) -> str:
    """What a squashed label says once the fillers are gone: "positionxmm" is "x"."""
    return _FILLERS.sub("", name)


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch(name))


def is_frame_number(name: str) -> bool:
    return bool(_FRAME.fullmatch(name))


def _candidates(rows: list[list[str]]) -> Iterator[tuple[str, ...]]:
    yield from map(tuple, reversed(rows))
    for upper, lower in pairwise(rows):
        labels, group = [], ""
        for above, below in zip_longest(upper, lower, fillvalue=""):
            # A joint's name stands over the first of its columns only.
            is_field = field_of(squash(below)) in AXES + STATES
            group = above.strip() or group
            labels.append(f"{group if is_field else above} {below}")
        yield tuple(labels)


@lru_cache(maxsize=32)
def _parse(labels: tuple[str, ...]) -> Header:
    """Cached, because a site's files share one header, and it costs as much as their numbers."""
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
    return Header(tuple(map(squash, labels)), whole)


def _without_prefix(fields: dict[str, int]) -> dict[str, int]:
    """A joint's only x, y and z are its position, whatever stands before them, as in
    "kinect_Head_x". Those that have a w too are its orientation."""
    prefixes = [
        prefix
        for prefix in {field[:-1] for field in fields}
        if all(prefix + axis in fields for axis in AXES) and prefix + "w" not in fields
    ]
    if len(prefixes) != 1:
        return fields
    [prefix] = prefixes
    return {f.removeprefix(prefix): column for f, column in fields.items() if f.startswith(prefix)}
