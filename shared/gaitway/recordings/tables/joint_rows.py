"""Tables with one joint a row: which joint each row is, and which rows make a frame."""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.skeletons.joint_names import find_joint
from gaitway.recordings.skeletons.rows import check_frames
from gaitway.recordings.tables.header import field_of
from gaitway.recordings.tables.table import Table, Texts
from gaitway.skeleton.trackers import ORDERS

_FIRST_JOINTS = {"head", *(order[0] for _, order in ORDERS.values())}


@dataclass(frozen=True, eq=False)
class JointRows:
    """rows: (frames, joints), the table's row for each joint of each frame; -1 where it has none.
    numbers: (frames, joints × the table's columns), the rows of each frame side by side.
    """

    joint_column: int
    names: tuple[str, ...]
    rows: Ints
    numbers: Floats
    skipped: int

    @property
    def first_rows(self) -> Ints:
        return np.where(self.rows[:, 0] < 0, self.rows.max(axis=1), self.rows[:, 0])

    def gather(self, column: Floats) -> Floats:
        return np.where(self.rows < 0, np.nan, column[self.rows])


def gather_frames(table: Table) -> JointRows:
    column, names, joints = _joint_column(table)
    joints[: _first_whole_frame(joints, names)] = -1
    rows = _rows_by_frame(joints, len(names))
    check_frames(len(rows))
    numbers = table.numbers.take(rows, axis=0)
    numbers[rows < 0] = np.nan
    skipped = len(joints) - int(np.count_nonzero(rows >= 0))
    return JointRows(column, names, rows, numbers.reshape(len(rows), -1), skipped)


def _joint_column(table: Table) -> tuple[int, tuple[str, ...], Ints]:
    """Finds the column of joints. Returns it, its joints, and each row's place among them or -1."""
    for column, labels in table.texts.items():
        if any(_joint_named(label) for label in labels[:8].tolist()):
            return column, *_named_joints(labels)
    for column in range(table.width):
        numbers = table.numbers[:, column]
        if numbers[0] % 1 == 0 and numbers.min() in (0, 1) and not (numbers % 1).any():
            count = int(min(numbers.max() - numbers.min(), 99)) + 1
            if count in ORDERS and (numbers[1:] != numbers[:-1]).mean() > 0.9:
                return column, ORDERS[count][1], (numbers - numbers.min()).astype(int)
    raise UnreadableRecordingError(
        f"This is no recording that Gaitway reads. As a table, its {table.width} columns are too"
        " few for a skeleton in each row, and none of them names or numbers a joint in each row,"
        " with the rows of a frame together. 2-D keypoints are not read."
    )


def _joint_named(label: bytes) -> str | None:
    found = find_joint(label.decode(errors="replace"))
    return found[0] if found and not field_of(found[1]) else None


def _named_joints(labels: Texts) -> tuple[tuple[str, ...], Ints]:
    # Nearly every label repeats the one a frame above it, and comparing is quicker than sorting.
    frame = int(np.argmax(labels[1:256] == labels[0])) + 1 if len(labels) > 1 else 1
    is_new = np.concatenate([np.ones(frame, bool), labels[frame:] != labels[:-frame]])
    distinct = np.unique(labels[is_new])
    if len(distinct) > 256:
        raise UnreadableRecordingError(f"This table names {len(distinct):,} different joints.")
    named = [_joint_named(label) for label in distinct]
    names = tuple(dict.fromkeys(name for name in named if name))
    places = np.array([names.index(name) if name else -1 for name in named])
    return names, places[distinct.searchsorted(labels)]


def _first_whole_frame(joints: Ints, names: tuple[str, ...]) -> int:
    """Returns the row where the first whole frame starts. A file starts within a frame if its first
    joint is an unusual one, and its last joint is elsewhere followed by a usual first joint."""
    usual = [place for place, name in enumerate(names) if name in _FIRST_JOINTS]
    if joints[0] in usual:
        return 0
    after_last = int(np.argmax(joints == joints[-1])) + 1
    return after_last if after_last < len(joints) and joints[after_last] in usual else 0


def _rows_by_frame(joints: Ints, count: int) -> Ints:
    """Starts a new frame wherever the joints' usual order starts again, even if rows are lost."""
    kept = np.flatnonzero(joints >= 0)
    joints = joints[kept]
    steps = np.arange(len(joints))
    since_start = steps - np.maximum.accumulate(np.where(joints == joints[0], steps, 0))
    appearances = np.maximum(np.bincount(joints, minlength=count), 1)
    order = (np.bincount(joints, since_start, minlength=count) / appearances)[joints]
    frames = np.concatenate([[0], np.cumsum(order[1:] <= order[:-1])])
    if len(joints) < (frames[-1] + 1) * count / 2:
        raise UnreadableRecordingError(
            "The rows of this table do not come a frame at a time. Sort them by frame, then by"
            " body, then by joint."
        )
    rows = np.full((frames[-1] + 1, count), -1)
    rows[frames, joints] = kept
    is_cut_off = len(rows) > 1 and (rows[-1] < 0).sum() > (rows[-2] < 0).sum()
    return rows[:-1] if is_cut_off else rows
