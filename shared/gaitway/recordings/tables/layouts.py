"""Maps a table's columns to joints: by their names, by an SDK's order, or a joint to a row."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from gaitway.arrays import Floats
from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.skeletons.anatomy import Placement, find_humans
from gaitway.recordings.skeletons.rigs import SDK_ORDERS, rig_of
from gaitway.recordings.skeletons.rows import Rows, in_sdk_order
from gaitway.recordings.tables.context import context_columns, with_context
from gaitway.recordings.tables.dialect import SEPARATORS, WIDE
from gaitway.recordings.tables.header import AXES, NO_HEADER, STATES, Header, field_of, read_header
from gaitway.recordings.tables.joint_rows import gather_frames
from gaitway.recordings.tables.states import as_states, unnamed_states
from gaitway.recordings.tables.table import Table, read_table

_MOST_OTHER_COLUMNS = 8
"""Beside unnamed joints: a time, a frame number, a body id, a floor plane."""


def read_delimited(data: bytes) -> Rows:
    table = read_table(data)
    header = read_header(table.dialect.preamble)
    if header.joints:
        rows = _named_columns(table, header)
    elif table.width >= WIDE:
        rows = _sdk_order(table, header)
    else:
        rows = _one_joint_a_row(table, header)
    return replace(
        rows,
        separator=SEPARATORS[table.dialect.separator],
        rows_skipped=rows.rows_skipped + table.rows_skipped,
    )


def _named_columns(table: Table, header: Header) -> Rows:
    guesses = {_placed(header, shift, table.width): shift for shift in _shifts(table, header)}
    placement = find_humans(table.numbers, [*guesses]) if len(guesses) > 1 else next(iter(guesses))
    shift = guesses[placement]
    table.check_numbers(placement.columns.ravel().tolist())
    joints = _joints_within(header, shift, table.width).values()
    states = None
    if state := next((s for s in STATES if all(s in fields for fields in joints)), None):
        indices = [min(fields[state], table.width - 1) for fields in joints]
        states = as_states([table.column(index) for index in indices])
    rows = Rows("named columns", table.numbers, placement, states)
    leading = range(placement.columns.min())
    if shift < 0:  # Nothing says which of the first labels is the one too many.
        return with_context(rows, context_columns(table, NO_HEADER, leading))
    return with_context(rows, context_columns(table, header, leading[: shift + 1], shift))


def _shifts(table: Table, header: Header) -> range:
    """How far right of their labels the values may stand. Row names, or a date with a space in it,
    push them right; a leading "#", or a label with a space in it, pushes the labels right."""
    labels = max(column for column, name in enumerate(header.names, start=1) if name)
    before_joints = min(min(fields.values()) for fields in header.joints.values())
    leftmost = -min(max(labels - table.width, 0), before_joints, _MOST_OTHER_COLUMNS)
    rightmost = min(max(table.width - len(header.names), 0), _MOST_OTHER_COLUMNS)
    return range(leftmost, rightmost + 1)


@lru_cache(maxsize=32)
def _placed(header: Header, shift: int, width: int) -> Placement:
    joints = _joints_within(header, shift, width)
    columns = np.array([[fields[axis] for axis in AXES] for fields in joints.values()])
    return Placement(rig_of(tuple(joints)), columns)


@lru_cache(maxsize=32)
def _joints_within(header: Header, shift: int, width: int) -> dict[str, dict[str, int]]:
    return {
        joint: {field: column + shift for field, column in fields.items()}
        for joint, fields in header.joints.items()
        if max(fields[axis] for axis in AXES) + shift < width
    }


def _sdk_order(table: Table, header: Header) -> Rows:
    guesses = [
        in_sdk_order(joints, first, stride)
        for joints in SDK_ORDERS
        for stride in range(3, min(table.width // joints, 16) + 1)
        if (spare := table.width - joints * stride) <= _MOST_OTHER_COLUMNS
        for first in range(spare + stride - 2)
    ]
    if not guesses:
        raise UnreadableRecordingError(
            f"The {table.width} columns are not named after joints, and fit no Kinect's joints in"
            " its SDK's order. Name them in a header row, as in SpineBase_X, SpineBase_Y."
        )
    inner = range(_MOST_OTHER_COLUMNS, table.width - _MOST_OTHER_COLUMNS)
    table.check_numbers(table.oddities.keys() & inner)
    placement = find_humans(table.numbers, guesses)
    table.check_numbers(placement.columns.ravel().tolist())
    xs = placement.columns[:, 0]
    spare = table.width - len(xs) * (xs[1] - xs[0])
    outside = [*range(min(xs[0], spare)), *range(max(table.width - spare, xs[-1] + 3), table.width)]
    states = unnamed_states(table.numbers, xs, range(table.width))
    rows = Rows("SDK order", table.numbers, placement, states)
    return with_context(rows, context_columns(table, header, outside))


def _one_joint_a_row(table: Table, header: Header) -> Rows:
    frames = gather_frames(table)
    fields = [field_of(name) for name in header.names[: table.width]]
    if set(AXES) <= set(fields):
        triples = [[fields.index(axis) for axis in AXES]]
    else:
        triples = [[first, first + 1, first + 2] for first in range(table.width - 2)]
        triples = [each for each in triples if not {frames.joint_column, *table.texts} & {*each}]
    if not triples:
        raise UnreadableRecordingError("Each row names a joint, but has no x, y and z beside it.")
    starts = table.width * np.arange(len(frames.names))[:, None]
    guesses = [Placement(rig_of(frames.names), starts + triple) for triple in triples]
    is_certain = frames.joint_column in table.texts and len(guesses) == 1
    placement = guesses[0] if is_certain else find_humans(frames.numbers, guesses)
    table.check_numbers(placement.columns[0].tolist())
    unnamed = set(range(table.width)) - {frames.joint_column, *placement.columns[0].tolist()}
    states: Floats | None = None
    if state := next((each for each in STATES if each in fields), None):
        states = frames.gather(as_states([table.column(fields.index(state))])[:, 0])
    elif spare := unnamed - header.context.keys():
        states = unnamed_states(frames.numbers, placement.columns[:, 0], spare)
    rows = Rows("one joint a row", frames.numbers, placement, states, rows_skipped=frames.skipped)
    others = context_columns(table, header, sorted(unnamed))
    return with_context(rows, [(name, values[frames.first_rows]) for name, values in others])
