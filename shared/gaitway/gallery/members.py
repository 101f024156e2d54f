"""What a gallery holds on each subject: enough to match, and to be saved."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gaitway.measured import Pass

Row = dict[str, Any]
"""A row of a backup file."""


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordedPass(Pass):
    """A pass with what it was measured from.

    frames: returns `Walk.to_bytes()`.
    source: the name of its file.
    record: the ids and dates that a backup had for it.
    """

    frames: Callable[[], bytes]
    source: str = ""
    record: Row = field(default_factory=dict)


@dataclass(eq=False)
class Member:
    """A subject in a gallery.

    passes, settled: by digest.
    record: its row in the backup that it was loaded from, or last saved in.
    unusable: loaded walks that this release cannot use. They are kept to be saved again.
    """

    passes: dict[str, Pass] = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)
    record: Row = field(default_factory=dict)
    unusable: list[Row] = field(default_factory=list)
