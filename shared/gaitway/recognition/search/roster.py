"""Who has walks of which kinds, and `fused` over several kinds at once."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import count

import numpy as np

from gaitway.arrays import Ints
from gaitway.recognition.recipe import Arrays, Comparison
from gaitway.recognition.search.shortlists import shortlist_together
from gaitway.recognition.search.storage import SHORTLIST_FROM_ROWS, with_room
from gaitway.recognition.search.templates import TemplateTable


class Roster:
    """Follows the `fused` table of each kind, and must hear of each change before the table does.

    A subject has another row in each table, but one number in all.
    """

    def __init__(self) -> None:
        self._tables: dict[str, TemplateTable] = {}
        self._numbers: dict[str, Ints] = {}
        self._unused = count()
        self._subjects_with: Counter[frozenset[str]] = Counter()

    def follow(self, kind: str, table: TemplateTable) -> None:
        self._tables[kind], self._numbers[kind] = table, np.zeros(0, np.intp)

    def kinds_of(self, subject: str) -> frozenset[str]:
        return frozenset(kind for kind, table in self._tables.items() if subject in table.rows)

    def count(self, kinds: Collection[str]) -> int:
        """The subjects who have any of these kinds."""
        return sum(n for own, n in self._subjects_with.items() if not own.isdisjoint(kinds))

    def add(self, kind: str, subjects: Sequence[str]) -> None:
        rows = self._tables[kind].rows
        newcomers = [subject for subject in dict.fromkeys(subjects) if subject not in rows]
        self._numbers[kind] = with_room(self._numbers[kind], len(rows) + len(newcomers))
        for row, subject in enumerate(newcomers, len(rows)):
            others = self.kinds_of(subject)
            self._numbers[kind][row] = self._number(subject) if others else next(self._unused)
            self._subjects_with[others] -= 1
            self._subjects_with[others | {kind}] += 1

    def remove(self, subject: str) -> None:
        kinds = self.kinds_of(subject)
        self._subjects_with[kinds] -= 1
        for kind in kinds:
            rows, numbers = self._tables[kind].rows, self._numbers[kind]
            numbers[rows[subject]] = numbers[len(rows) - 1]

    def compare(
        self,
        probes: Mapping[str, Sequence[Arrays]],
        anchors: Mapping[str, float | None],
        top: int,
        claimed: str | None,
    ) -> dict[str, Comparison]:
        """For each kind, against all who have it among one set of subjects."""
        tables = {kind: self._tables[kind] for kind in probes}
        if self.count(probes) <= max(SHORTLIST_FROM_ROWS, top):
            return {kind: table.compare(probes[kind], None, None) for kind, table in tables.items()}
        vectors = {kind: table.vector_of(probes[kind]) for kind, table in tables.items()}
        numbers = {kind: self._numbers[kind][: len(table.rows)] for kind, table in tables.items()}
        wanted = shortlist_together(
            [(table.estimate(vectors[k]), numbers[k], anchors[k]) for k, table in tables.items()],
            top,
        )
        if claimed is not None:
            wanted[self._number(claimed)] = True
        return {
            kind: table.compare_rows(vectors[kind], wanted[numbers[kind]].nonzero()[0])
            for kind, table in tables.items()
        }

    def _number(self, subject: str) -> int:
        kind = min(self.kinds_of(subject))
        return int(self._numbers[kind][self._tables[kind].rows[subject]])
