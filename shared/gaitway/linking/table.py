"""The held walks of one kind, as vectors."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.linking.comparer import Comparer
from gaitway.recognition.search import can_shortlist
from gaitway.recognition.search.quantised import QuantisedSearch
from gaitway.recognition.search.storage import with_room


class WalkTable:
    """Holds one row for each walk. The last row moves into the place of a removed one."""

    def __init__(self, comparer: Comparer) -> None:
        self.comparer = comparer
        self._search = QuantisedSearch(comparer.scorer.embedding)
        self._vectors: Floats = np.zeros((0, comparer.width), np.float32)
        self._ids: list[str] = []
        self._rows: dict[str, int] = {}

    def __contains__(self, walk_id: str) -> bool:
        return walk_id in self._rows

    def __getitem__(self, ids: Sequence[str]) -> Floats:
        return self._vectors[[self._rows[walk_id] for walk_id in ids]]

    def add(self, ids: Sequence[str], vectors: Floats) -> None:
        """Adds walks that the table does not hold."""
        rows = len(self._ids) + np.arange(len(ids))
        self._ids += ids
        self._rows.update(zip(ids, rows.tolist(), strict=True))
        self._vectors = with_room(self._vectors, len(self._ids))
        self._write(rows, vectors)

    def remove(self, walk_id: str) -> None:
        row, last = self._rows.pop(walk_id), self._ids.pop()
        if last != walk_id:
            self._ids[row], self._rows[last] = last, row
        end = len(self._ids)
        self._write(np.array([row]), self._vectors[[end]])
        self._write(np.array([end]), np.zeros_like(self._vectors[[end]]))

    def nearest(self, vector: Floats, top: int) -> list[str]:
        """Returns the `top` walks that are most like the vector's, and perhaps a few more."""
        count = len(self._ids)
        if top >= count:
            return list(self._ids)
        if can_shortlist(count):
            rows = self._search.nearest(count, vector, top)
        else:
            [evidence] = self.comparer.evidence(vector[None], self._vectors[:count])
            rows = np.argpartition(-evidence, top - 1)[:top]
        return [self._ids[row] for row in rows.tolist()]

    def odds(self, evidence: Floats) -> Floats:
        return self.comparer.found.mixture.odds(evidence, held=len(self._ids))

    def _write(self, rows: Ints, vectors: Floats) -> None:
        self._vectors[rows] = vectors
        self._search.note_changes(self._vectors, rows)
        can_shortlist(len(self._ids))  # This starts loading the kernels once the table is large.
