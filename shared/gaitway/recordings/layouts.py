"""Finds the joints, the time and the body ids among a table's columns."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaitway import limits
from gaitway.arrays import Floats, Ints
from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.anatomy import Placement, find_humans
from gaitway.recordings.clock import as_stamps, is_counter, runs_like_a_clock
from gaitway.recordings.dialect import SEPARATORS
from gaitway.recordings.header import (
    AXES,
    BODY_NAMES,
    STATES,
    Header,
    field_of,
    is_frame_number,
    is_time,
    read_header,
)
from gaitway.recordings.joint_rows import gather_frames
from gaitway.recordings.rigs import SDK_ORDERS, rig_of
from gaitway.recordings.rows import Rows, in_sdk_order
from gaitway.recordings.table import WIDE, Table, read_table

_MOST_OTHER_COLUMNS = 8
"""Beside unnamed joints: a time, a frame number, a body id, a floor plane."""
_STATE_WORDS = {b"tracked": 2, b"inferred": 1, b"high": 2, b"medium": 2, b"low": 1, b"true": 2}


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
    joints = {
        joint: fields
        for joint, fields in header.joints.items()
        if max(fields[axis] for axis in AXES) < table.width
    }
    columns = np.array([[fields[axis] for axis in AXES] for fields in joints.values()])
    placement = Placement(rig_of(tuple(joints)), columns)
    shift = 0
    if (unnamed := table.width - len(header.names)) > 0:
        # Row names, or a date with a space in it, push the values away from their labels.
        shifts = range(min(unnamed, _MOST_OTHER_COLUMNS) + 1)
        guesses = [replace(placement, columns=columns + each) for each in shifts]
        placement = find_humans(table.numbers, guesses)
        shift = guesses.index(placement)
    _check_numbers(table, placement.columns.flat)
    states = None
    if state := next((s for s in STATES if all(s in each for each in joints.values())), None):
        indices = [min(fields[state] + shift, table.width - 1) for fields in joints.values()]
        states = np.column_stack([_states(table.column(index)) for index in indices])
    rows = Rows("named columns", table.numbers, placement, states)
    return _with_context(rows, _others(table, ("",) * shift + header.names, range(shift + 1)))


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
    placement = find_humans(table.numbers, guesses)
    _check_numbers(table, placement.columns.flat)
    xs = placement.columns[:, 0]
    spare = table.width - len(xs) * (xs[1] - xs[0])
    outside = [*range(min(xs[0], spare)), *range(max(table.width - spare, xs[-1] + 3), table.width)]
    rows = Rows("SDK order", table.numbers, placement, _unnamed_states(table.numbers, xs))
    return _with_context(rows, _others(table, header.names, outside))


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
    _check_numbers(table, placement.columns[0])
    if state := next((each for each in STATES if each in fields), None):
        states: Floats | None = frames.gather(_states(table.column(fields.index(state))))
    else:
        states = _unnamed_states(frames.numbers, placement.columns[:, 0])
    rows = Rows("one joint a row", frames.numbers, placement, states, rows_skipped=frames.skipped)
    unnamed = set(range(table.width)) - {frames.joint_column, *placement.columns[0].tolist()}
    others = _others(table, header.names, sorted(unnamed))
    return _with_context(rows, [(name, values[frames.first_rows]) for name, values in others])


def _check_numbers(table: Table, columns: Iterable[int]) -> None:
    """A coordinate that looks like a number and is none could be read in more than one way."""
    for column in sorted({*table.oddities, *table.texts}.intersection(columns)):
        where = table.oddities.get(column) or f"The table has {table.texts[column][0][:40]!r}"
        raise UnreadableRecordingError(
            f"{where} in column {column + 1}, where a coordinate belongs. Write a plain number,"
            " such as -1234.5, or leave the cell empty."
        )


def _states(values: np.ndarray) -> Floats:
    if values.dtype.kind != "S":
        return values
    words, places = np.unique(values, return_inverse=True)
    return np.array([_STATE_WORDS.get(word.strip().lower(), 0.0) for word in words])[places]


def _unnamed_states(numbers: Floats, xs: Ints) -> Floats | None:
    """The column beside each joint's position that holds only 0, 1 and 2, and mostly 2."""
    stride = xs[1] - xs[0]
    for offset in (*range(3, stride), *range(3 - stride, 0)):
        if xs[0] + offset >= 0 and xs[-1] + offset < numbers.shape[1]:
            values = numbers[:, xs + offset]
            is_state = (values == 2) | (values == 1) | (values == 0) | np.isnan(values)
            if is_state.all() and (values == 2).any(axis=0).mean() > 0.5:
                return values
    return None


def _others(
    table: Table, names: tuple[str, ...], unnamed: Iterable[int]
) -> list[tuple[str, np.ndarray]]:
    """Columns that may hold the time or the body: those with such a name, and, under the name "",
    those of `unnamed` that have no label or come first. A mere row number says nothing."""
    known = {
        index: name
        for index, name in enumerate(names[: table.width])
        if is_time(name) or is_frame_number(name) or name in BODY_NAMES
    }
    for index in unnamed:
        if index == 0 or index >= len(names) or not names[index].strip("0123456789"):
            known.setdefault(index, "")
    return [
        (name, table.column(index))
        for index, name in known.items()
        if name in BODY_NAMES or not (np.diff(table.numbers[:, index]) == 1).all()
    ]


def _with_context(rows: Rows, others: list[tuple[str, np.ndarray]]) -> Rows:
    stamp_name, stamps = _best_clock(others)
    named = [each for each in others if each[0] in BODY_NAMES]
    if named:
        _, ids = min(named, key=lambda each: BODY_NAMES.index(each[0]))
    else:
        ids = next((v for name, v in others if not name and _tells_bodies_apart(v, stamps)), None)
    return replace(rows, stamps=stamps, stamp_name=stamp_name, ids=ids)


def _best_clock(others: list[tuple[str, np.ndarray]]) -> tuple[str, Floats | None]:
    """A time before a frame number, a named one before a guess, and a finer before a coarser."""
    clocks = []
    for name, values in others:
        if name in BODY_NAMES:
            continue
        stamps = as_stamps(values, name)
        if np.isfinite(stamps).any() and (name or runs_like_a_clock(stamps)):
            if values.dtype.kind == "S" and b":" in values[0]:
                name = "seconds"
            changes = np.count_nonzero(np.diff(stamps) > 0)
            rank = (changes > 0, not is_counter(stamps, name), bool(name), changes)
            clocks.append((rank, name, stamps))
    return max(clocks, key=lambda clock: clock[0])[1:] if clocks else ("", None)


def _tells_bodies_apart(values: np.ndarray, stamps: Floats | None) -> bool:
    """Takes few values, and another in each row of one instant."""
    if stamps is None or not (together := np.flatnonzero(np.diff(stamps) == 0)).size:
        return False
    differs = values[together] != values[together + 1]
    return bool(differs.all() and 1 < len(np.unique(values)) <= min(limits.BODIES, len(values) / 4))
