"""Reads the JSON that programs make of a tracker's results: frames in a list, or by their times."""

import re
from typing import Any

import msgspec
import numpy as np

from gaitway import limits
from gaitway.arrays import Floats
from gaitway.errors import GaitwayError, SeveralPeopleError, UnreadableRecordingError
from gaitway.recordings.json.bodies import (
    Labels,
    bodies_in,
    holders_among,
    is_empty_frame,
    number_in_key,
)
from gaitway.recordings.json.decoding import (
    RAW_DOCUMENT,
    Document,
    check_json,
    decode,
    decode_frame,
)
from gaitway.recordings.skeletons.anatomy import JointColumns, find_joint_columns, no_body_error
from gaitway.recordings.skeletons.rows import Rows, check_frames, in_sdk_order
from gaitway.recordings.tables.states import as_states
from gaitway.recordings.tables.times_and_ids import Columns, with_times_and_ids
from gaitway.skeleton.conversion import map_joints

_VALUES = 4
"""Each joint's x, y, z and state."""
_FRAME_LISTS = ("frames", "data", "results", "instance_info")
_FPS = re.compile(rb'"(?:fps|frame_?rate)"\s*:\s*(\d+(?:\.\d+)?)', re.IGNORECASE)
_PLACE = "framecounter"
_Row = tuple[tuple[str, ...] | None, Floats, Labels]


def read_tracker_json(document: Document) -> Rows:
    rows: list[_Row] = []
    frames, bodies_by_frame = _frames(document), []
    for number, (labels, raw) in enumerate(frames, start=1):
        found = list(bodies_in(decode_frame(raw, Any, number)))
        place = labels or {_PLACE: number}
        rows += [(b.names, _numbers(b.points, number), b.labels | place) for b in found]
        check_frames(len(rows))
        bodies_by_frame.append(len(found))
    if not rows:
        raise _no_joints_error(document, frames)
    numbers, joints = _side_by_side(rows)
    # Where each item is one body, two bodies of one instant are two items.
    others = _columns([labels for *_, labels in rows], has_frames=set(bodies_by_frame) != {1})
    model = joints.joint_map.model
    states = as_states(list(numbers.T[_VALUES - 1 :: _VALUES]))
    read = with_times_and_ids(Rows(f"{model} JSON", numbers, joints, states), others)
    if model.tracker.hip_centred and read.ids is None and max(bodies_by_frame) > 1:
        raise SeveralPeopleError(
            f"Frame {np.argmax(bodies_by_frame) + 1} has several poses, and nothing tells which is"
            ' whose from frame to frame. Save one pose a frame, or give each an "id".'
        )
    return read


def stated_fps(data: bytes) -> float | None:
    """Returns the frame rate that a document gives before its frames or after them."""
    found = _FPS.search(data[:4096] + data[-4096:])
    return float(found[1]) if found else None


def _frames(document: Document, *, is_member: bool = False) -> list[tuple[Labels, msgspec.Raw]]:
    """Returns each frame, still encoded, with the time or number that its key gives."""
    if isinstance(document, list):
        return [({}, raw) for raw in document]
    for key in (*_FRAME_LISTS, *holders_among(tuple(document))):
        if bytes(memoryview(document.get(key, b""))[:1]) in (b"[", b"{"):
            if is_member:  # The first check counted the items of two levels only.
                check_json(bytes(document[key]))
            member = decode(document[key], RAW_DOCUMENT, f"The member {key!r}")
            return _frames(member, is_member=True)
    keys = [key for key in document if re.search(r"\d", key)]
    numbers = {key: number for key in keys if (number := number_in_key(key)) is not None}
    if len(numbers) == len(keys) > 0:  # A program that sorts its keys puts "10" before "2".
        return [
            ({"": numbers[key]}, document[key]) for key in sorted(keys, key=numbers.__getitem__)
        ]
    return [({"": key}, document[key]) for key in keys]


def _numbers(points: list[tuple[Any, ...]], frame: int) -> Floats:
    try:
        return np.array(points, float).reshape(len(points), _VALUES)
    except (TypeError, ValueError, OverflowError) as error:
        raise UnreadableRecordingError(
            f"A joint in frame {frame} has something else than numbers for its x, y and z."
        ) from error


def _side_by_side(rows: list[_Row]) -> tuple[Floats, JointColumns]:
    """Returns a row of numbers for each body. A named joint may be left out of some frames."""
    namings = dict.fromkeys(names for names, _, _ in rows)
    if None in namings:
        counts = sorted({len(values) for _, values, _ in rows})
        if len(counts) > 1 or len(namings) > 1:
            raise UnreadableRecordingError(f"Frames here have {counts[0]} or {counts[-1]} joints.")
        numbers = np.array([values.ravel() for _, values, _ in rows])
        joints = in_sdk_order(counts[0], stride=_VALUES)
        return numbers, find_joint_columns(numbers, [joints])
    every = tuple(dict.fromkeys(name for names in namings for name in names or ()))
    places = {names: [every.index(name) for name in names or ()] for names in namings}
    numbers = np.full((len(rows), len(every), _VALUES), np.nan)
    for row, (names, values, _) in zip(numbers, rows, strict=True):
        row[places[names]] = values
    columns = _VALUES * np.arange(len(every))[:, None] + np.arange(3)
    return numbers.reshape(len(rows), -1), JointColumns(map_joints(every), columns)


def _columns(labels: list[Labels], *, has_frames: bool) -> Columns:
    """Returns the labels as a table's columns of text."""
    names = [name for name in labels[0] if has_frames or name != _PLACE]
    cells = (
        [str(each.get(name, ""))[: limits.TEXT_LENGTH].encode() for each in labels]
        for name in names
    )
    return list(zip(names, map(np.array, cells), strict=True))


def _no_joints_error(document: Document, frames: list[tuple[Labels, msgspec.Raw]]) -> GaitwayError:
    first = decode_frame(frames[0][1], Any, 1) if frames else document
    if not first or is_empty_frame(first):
        return no_body_error()
    found = ", ".join(map(repr, first)) if isinstance(first, dict) else "a list of something else"
    return UnreadableRecordingError(
        f"This JSON has no joints that Gaitway can find, only {found:.120}. Save a list of frames,"
        ' each with "joints": a list of [x, y, z] in its tracker\'s order.'
    )
