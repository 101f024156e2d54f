"""The enrolled templates of one kind of walk, for one method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.methods import Arrays, Scorer, Scores
from gaitway.recognition.search import can_shortlist
from gaitway.recognition.search.storage import with_room


@dataclass(frozen=True, eq=False)
class Group:
    """Alike walks of one subject. A group that is in doubt never gives the subject's name."""

    subject: str
    walks: Sequence[Arrays]
    in_doubt: bool = False


@dataclass(frozen=True, eq=False)
class Comparison:
    """One probe's scores. The arrays have one row for each template that was scored."""

    subjects: np.ndarray
    owners: Ints
    in_doubt: Bools
    templates: Floats
    scorer: Scorer
    scores: Scores

    def between(self, row: int, others: Ints) -> Floats:
        """Returns the verdict's distances from one template to some others."""
        return self.scorer.score(self.templates[row], self.templates[others], others).distances


class TemplateTable:
    """Holds one row for each template. The last rows move into the places of removed ones."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._search = scorer.search()
        self._count = 0
        self._most_of_a_subject = 1
        self._templates: Floats = np.zeros((0, 0), np.float32)
        self._subjects = np.zeros(0, object)
        # Comparing the subjects' hashes is far quicker than comparing their ids.
        self._owners = np.zeros(0, np.int64)
        self._in_doubt = np.zeros(0, bool)

    def add(self, groups: Sequence[Group]) -> None:
        """Adds subjects that the table does not hold, each with all of its groups."""
        walks = [walk for group in groups for walk in group.walks]
        numbers = np.arange(len(groups)).repeat([len(group.walks) for group in groups])
        owners = np.array([hash(group.subject) for group in groups])
        templates, sources = self._scorer.templates(walks, numbers, owners[numbers])
        rows = np.arange(self._count, self._count + len(templates))
        self._count += len(rows)
        self._templates = self._templates.reshape(len(self._templates), templates.shape[1])
        self._templates, self._subjects, self._owners, self._in_doubt = (
            with_room(column, self._count) for column in self._columns()
        )
        self._templates[rows] = templates
        self._subjects[rows] = np.array([group.subject for group in groups], object)[sources]
        self._owners[rows] = owners[sources]
        self._in_doubt[rows] = np.array([group.in_doubt for group in groups])[sources]
        _, counts = np.unique(self._owners[rows], return_counts=True)
        self._most_of_a_subject = max(self._most_of_a_subject, int(counts.max()))
        self._note_changes(rows)

    def remove(self, subject: str) -> None:
        rows = self._rows_of(subject)
        vacated = np.arange(self._count - len(rows), self._count)
        self._count -= len(rows)
        holes, movers = rows[rows < self._count], np.setdiff1d(vacated, rows)
        for column in self._columns():
            column[holes], column[vacated] = column[movers], 0
        self._note_changes(np.append(holes, vacated))

    def compare(
        self, passes: Sequence[Arrays], top: int, claimed: str | None = None, near: float = np.inf
    ) -> Comparison:
        """Scores at least the `top` nearest subjects and the claimed one. `near` is the distance of
        a match: where nobody comes within it, no rival needs to be sought."""
        probe, wanted = self._scorer.probe(passes), top * self._most_of_a_subject
        if not (self._search and wanted < self._count and can_shortlist(self._count)):
            return self._score(probe, slice(self._count))
        rows = self._search.shortlist(
            self._templates[: self._count], probe, wanted, near if claimed is None else np.inf
        )
        return self._score(
            probe, rows if claimed is None else np.union1d(rows, self._rows_of(claimed))
        )

    def distance(self, walk: Arrays, to: str | Sequence[Arrays]) -> float:
        """Returns the verdict's distance to a subject that the table holds, or to some walks."""
        probe = self._scorer.probe([walk])
        if isinstance(to, str):
            return float(self._score(probe, self._rows_of(to)).scores.distances.min())
        one = np.zeros(len(to), int)
        templates, owners = self._scorer.templates(to, one, one)
        return float(self._scorer.score(probe, templates, owners).distances.min())

    def _score(self, probe: Floats, rows: Ints | slice) -> Comparison:
        templates, subjects, owners, in_doubt = (column[rows] for column in self._columns())
        scores = self._scorer.score(probe, templates, owners)
        return Comparison(subjects, owners, in_doubt, templates, self._scorer, scores)

    def _note_changes(self, rows: Ints) -> None:
        if self._search:
            self._search.note_changes(self._templates, rows)
            can_shortlist(self._count)  # This starts loading the kernels once the table is large.

    def _rows_of(self, subject: str) -> Ints:
        rows = np.flatnonzero(self._owners[: self._count] == hash(subject))
        return np.asarray(rows[self._subjects[rows] == subject])

    def _columns(self) -> tuple[np.ndarray, ...]:
        return self._templates, self._subjects, self._owners, self._in_doubt
