"""Finds the time and the body ids among the columns of a table that hold no joints."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from gaitway import limits
from gaitway.arrays import Floats
from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.skeletons import clock
from gaitway.recordings.skeletons.rows import Rows
from gaitway.recordings.tables.header import BODY_NAMES, Header
from gaitway.recordings.tables.table import Table, example
from gaitway.recordings.tables.text_times import as_stamps

Columns = list[tuple[str, np.ndarray]]


def candidate_columns(
    table: Table, header: Header, unnamed: Iterable[int], shift: int = 0
) -> Columns:
    """Returns the columns that may hold the time or the body: those with such a name, and, under
    the name "", those of `unnamed` that have no label or come first. Row numbers are left out."""
    known = {index + shift: name for index, name in header.times_and_ids.items()}
    for index in unnamed:
        if index <= shift or not "".join(header.names[index : index + 1]).strip("0123456789"):
            known.setdefault(index, "")
    table.check_numbers(index for index in known.keys() - table.texts if known[index] or not index)
    return [
        (name, table.column(index))
        for index, name in known.items()
        if index < table.width
        and (name in BODY_NAMES or not (np.diff(table.numbers[:, index]) == 1).all())
    ]


def with_times_and_ids(rows: Rows, others: Columns) -> Rows:
    stamp_name, stamps = _best_clock(others)
    named = [each for each in others if each[0] in BODY_NAMES]
    named.sort(key=lambda each: BODY_NAMES.index(each[0]))
    guessed = (each for each in others if not each[0] and _tells_bodies_apart(each[1], stamps))
    ids = next((values for _, values in chain(named, guessed)), None)
    return replace(rows, stamps=stamps, stamp_name=stamp_name, ids=ids)


def _best_clock(others: Columns) -> tuple[str, Floats | None]:
    clocks, faults = [], []
    for name, values in (each for each in others if each[0] not in BODY_NAMES):
        stamps, is_text = as_stamps(values), values.dtype.kind == "S"
        if not np.isfinite(stamps).any():
            if is_text and clock.is_time(name) and name != "date":
                faults.append(f"{example(values)} is not a number, a time of day or a duration")
        elif name and clock.rises_and_falls(stamps):
            faults.append(f"in the column {name[:40]!r} falls as often as it rises")
        elif name or clock.runs_like_a_clock(stamps):
            clocks.append(("seconds" if is_text and b":" in values[0] else name, stamps))
    if faults and not clocks:
        raise UnreadableRecordingError(
            f"The time {faults[0]}. Give each row its time, the earliest first, or take that"
            " column out and give the frame rate (fps)."
        )
    return max(clocks, key=lambda each: _merit(*each)) if clocks else ("", None)


def _merit(name: str, stamps: Floats) -> tuple[bool, bool, bool, int]:
    """Ranks a time above a frame number, a named one above a guess, and fine above coarse."""
    changes = int(np.count_nonzero(np.diff(stamps) > 0))
    return changes > 0, not clock.is_counter(stamps, name), bool(name), changes


def _tells_bodies_apart(values: np.ndarray, stamps: Floats | None) -> bool:
    """Tells whether a column has few values, and they differ between the rows of one instant."""
    if stamps is None or not (together := np.flatnonzero(np.diff(stamps) == 0)).size:
        return False
    differs = values[together] != values[together + 1]
    return bool(differs.all() and 1 < len(np.unique(values)) <= min(limits.BODIES, len(values) / 4))
