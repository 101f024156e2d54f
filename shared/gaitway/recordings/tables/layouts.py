"""Maps a table's columns to joints: by their names, by an SDK's order, or a joint to a row."""

from dataclasses import replace

import numpy as np

from gaitway.arrays import Floats
from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.skeletons.anatomy import JointColumns, find_joint_columns
from gaitway.recordings.skeletons.rows import MOST_OTHER_COLUMNS, Rows, sdk_orders
from gaitway.recordings.tables.dialect import SEPARATORS, WIDE
from gaitway.recordings.tables.header import AXES, NO_HEADER, STATES, Header, field_of, read_header
from gaitway.recordings.tables.joint_rows import gather_frames
from gaitway.recordings.tables.states import as_states, unnamed_states
from gaitway.recordings.tables.table import Table, read_table
from gaitway.recordings.tables.times_and_ids import candidate_columns, with_times_and_ids
from gaitway.skeleton.conversion import map_joints
from gaitway.skeleton.picture_points import keypoints_2d_error


def read_delimited(data: bytes) -> Rows:
    table = read_table(data)
    header = read_header(table.dialect.preamble)
    if header.is_2d:
        raise keypoints_2d_error()
    if header.joints:
        rows = _named_columns(table, header)
    elif table.width >= WIDE:
        rows = _sdk_order(table, header)
    else:
        rows = _one_joint_a_row(table, header)
    skipped = rows.rows_skipped + table.problems.rows_skipped
    return replace(rows, separator=SEPARATORS[table.dialect.separator], rows_skipped=skipped)


def _named_columns(table: Table, header: Header) -> Rows:
    shifted = {shift: _shifted(header, shift, table.width) for shift in _shifts(table, header)}
    guesses = {_columns_of(fields): shift for shift, fields in shifted.items()}
    first, *others = guesses
    joints = find_joint_columns(table.numbers, [*guesses]) if others else first
    shift = guesses[joints]
    table.check_numbers(joints.columns.ravel().tolist())
    states, fields = None, shifted[shift].values()
    if state := next((s for s in STATES if all(s in each for each in fields)), None):
        states = as_states([table.column(min(each[state], table.width - 1)) for each in fields])
    rows = Rows("named columns", table.numbers, joints, states)
    leading = range(joints.columns.min())
    if shift < 0:  # Nothing says which of the first labels is the one too many.
        return with_times_and_ids(rows, candidate_columns(table, NO_HEADER, leading))
    return with_times_and_ids(rows, candidate_columns(table, header, leading[: shift + 1], shift))


def _shifts(table: Table, header: Header) -> range:
    """Returns how far right of their labels the values may stand. Row names or a date with a space
    push the values right; a leading "#" or a label with a space pushes the labels right."""
    labels = max(column for column, name in enumerate(header.names, start=1) if name)
    before_joints = min(min(fields.values()) for fields in header.joints.values())
    leftmost = -min(max(labels - table.width, 0), before_joints, MOST_OTHER_COLUMNS)
    rightmost = min(max(table.width - len(header.names), 0), MOST_OTHER_COLUMNS)
    return range(leftmost, rightmost + 1)


def _columns_of(joints: dict[str, dict[str, int]]) -> JointColumns:
    columns = np.array([[fields[axis] for axis in AXES] for fields in joints.values()])
    return JointColumns(map_joints(tuple(joints)), columns)


def _shifted(header: Header, shift: int, width: int) -> dict[str, dict[str, int]]:
    return {
        joint: {field: column + shift for field, column in fields.items()}
        for joint, fields in header.joints.items()
        if max(fields[axis] for axis in AXES) + shift < width
    }


def _sdk_order(table: Table, header: Header) -> Rows:
    if not (guesses := sdk_orders(table.width)):
        raise UnreadableRecordingError(
            f"The {table.width} columns are not named after joints, and fit no tracker's joints in"
            " its SDK's order. Name them in a header row, as in SpineBase_X, SpineBase_Y."
        )
    inner = range(MOST_OTHER_COLUMNS, table.width - MOST_OTHER_COLUMNS)
    table.check_numbers(table.problems.bad_cells.keys() & inner)
    joints = find_joint_columns(table.numbers, guesses)
    table.check_numbers(joints.columns.ravel().tolist())
    xs = joints.columns[:, 0]
    spare = table.width - len(xs) * (xs[1] - xs[0])
    outside = [*range(min(xs[0], spare)), *range(max(table.width - spare, xs[-1] + 3), table.width)]
    states = unnamed_states(table.numbers, xs, range(table.width))
    rows = Rows("SDK order", table.numbers, joints, states)
    return with_times_and_ids(rows, candidate_columns(table, header, outside))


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
    guesses = [JointColumns(map_joints(frames.names), starts + triple) for triple in triples]
    is_certain = frames.joint_column in table.texts and len(guesses) == 1
    joints = guesses[0] if is_certain else find_joint_columns(frames.numbers, guesses)
    table.check_numbers(joints.columns[0].tolist())
    unnamed = set(range(table.width)) - {frames.joint_column, *joints.columns[0].tolist()}
    states: Floats | None = None
    if state := next((each for each in STATES if each in fields), None):
        states = frames.gather(as_states([table.column(fields.index(state))])[:, 0])
    elif spare := unnamed - header.times_and_ids.keys():
        states = unnamed_states(frames.numbers, joints.columns[:, 0], spare)
    rows = Rows("one joint a row", frames.numbers, joints, states, rows_skipped=frames.skipped)
    others = candidate_columns(table, header, sorted(unnamed))
    return with_times_and_ids(rows, [(name, values[frames.first_rows]) for name, values in others])
