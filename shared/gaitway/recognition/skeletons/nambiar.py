"""The method of Nambiar, Bernardino, Nascimento and Fred (2017), section 3.4."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.evidence import Tail
from gaitway.recognition.fusion import min_max, ranges_of, scales_of
from gaitway.recognition.recipe import Arrays, Comparison, Recipe
from gaitway.recognition.search.sketch import Sketch
from gaitway.recognition.search.storage import SHORTLIST_FROM_ROWS, with_room
from gaitway.skeleton.features import BODY, FEATURES, SCALARS, SIGNALS, STRIDE

COLUMNS = len(FEATURES) + len(SIGNALS)
# Weighting each cue by its number of features makes their mean rank as the paper's sum does.
WEIGHTS = {"body": float(len(BODY)), "gait": float(len(FEATURES) - len(BODY))}

# About how far one person's walks lie apart in each feature. The verdict counts in these units.
_SPREADS = np.array(
    [0.015] * len(BODY)
    + [0.05] * len(STRIDE)
    + [40 if "angle" in signal else 0.02 for signal in SIGNALS],
    np.float32,
)


def feature_distances(probe: Floats, gallery: Floats) -> Floats:
    """Equation 6, (walks, 42): for a signal, Euclidean over its mean and variance."""
    gaps = gallery - probe
    scalars, means, variances = np.split(gaps, [len(SCALARS), len(FEATURES)], axis=1)
    return np.hstack([np.abs(scalars), np.sqrt(means * means + variances * variances)])


def normalised_distances(probe: Floats, gallery: Floats) -> Floats:
    """Equation 8, (walks, 42), in the order of `FEATURES`."""
    distances = feature_distances(probe, gallery)
    return min_max(distances, ranges_of(distances))


def _in_spreads(distances: Floats) -> Floats:
    return np.asarray((distances / _SPREADS).mean(axis=1))


class NambiarTable:
    """One row for each walk. A subject ranks by its best."""

    def __init__(self) -> None:
        self._subjects: list[str] = []
        # Finding a subject's rows by these is quick enough, and a tenth the size of a dictionary.
        self._hashes = np.zeros(0, np.int64)
        self._walks = np.zeros((0, COLUMNS), np.float32)
        # Made by the first search that needs it, so a site that keeps to `fused` pays nothing.
        self._sketch: Sketch | None = None
        self._sketching = threading.Lock()
        self._changed: set[int] = set()

    def add(self, subjects: Sequence[str], walks: Sequence[Arrays]) -> None:
        rows = range(len(self._subjects), len(self._subjects) + len(subjects))
        self._walks = with_room(self._walks, rows.stop)
        self._walks[rows.start : rows.stop] = [walk["paper"] for walk in walks]
        self._subjects += subjects
        self._hashes = with_room(self._hashes, rows.stop)
        self._hashes[rows.start : rows.stop] = list(map(hash, subjects))
        self._note_changes(rows)

    def remove(self, subject: str) -> None:
        rows = self._rows_of(subject)
        for row in reversed(rows):
            moved, last = self._subjects.pop(), len(self._subjects)
            if row != last:
                self._subjects[row], self._walks[row] = moved, self._walks[last]
                self._hashes[row] = hash(moved)
            self._walks[last] = 0
        self._note_changes(rows)

    def compare(self, probe: Sequence[Arrays], top: int | None, claimed: str | None) -> Comparison:
        vector = np.mean([walk["paper"] for walk in probe], axis=0)
        if top is None or len(self._subjects) <= SHORTLIST_FROM_ROWS:
            rows: Ints = np.arange(len(self._subjects))
            distances = feature_distances(vector, self._walks[: len(rows)])
            ranges = ranges_of(distances)
        else:
            rows, ranges = self._shortlist(vector, top)
            rows = np.append(rows, self._rows_of(claimed) if claimed else []).astype(int)
            distances = feature_distances(vector, self._walks[rows])
        normalised = min_max(distances, ranges)
        best = dict(self._best_of_each(rows, normalised.sum(axis=1)))
        places = list(best.values())
        cues = [part.mean(axis=1) for part in np.split(normalised[places], [len(BODY)], axis=1)]
        in_spreads = _in_spreads(distances[places])
        already_normalised = np.array([[0.0, 0.0], [1.0, 1.0]])
        return Comparison(list(best), WEIGHTS, np.transpose(cues), already_normalised, in_spreads)

    def distance(self, walk: Arrays, subject: str) -> float:
        own = self._walks[self._rows_of(subject)]
        return float(_in_spreads(feature_distances(walk["paper"], own)).min())

    def _shortlist(self, vector: Floats, top: int) -> tuple[Ints, Floats]:
        """The rows that may rank, and each feature's range over the whole gallery."""
        walks, sketch = self._walks[: len(self._subjects)], self._current_sketch()
        changed = np.array([row for row in self._changed if row < len(walks)], int)
        ends = [sketch.ranges(walks, vector), feature_distances(vector, walks[changed])]
        ranges = ranges_of(np.vstack(ends))
        scales = scales_of(ranges)
        bounds, unit, offset = sketch.bounds(vector, scales)

        def scored(most: float) -> tuple[Ints, Floats]:
            rows = np.union1d(np.flatnonzero(bounds[: len(walks)] <= int(most)), changed)
            return rows, feature_distances(vector, walks[rows]) @ scales

        # Score the likeliest rows until they hold enough subjects. Nobody worse can then rank.
        sample = np.sort(bounds[::16])
        for rank in (top // 8 * 4**turn + turn for turn in count()):
            rows, totals = scored(sample[rank] if rank < len(sample) else np.iinfo(np.uint16).max)
            best = list(islice(self._best_of_each(rows, totals), top))
            if len(best) == top or rank >= len(sample):
                break
        worst = float(totals[best[-1][1]]) + 1e-4
        rows, totals = scored(min((worst + offset) / unit, np.iinfo(np.uint16).max))
        return rows[totals <= worst], ranges

    def _rows_of(self, subject: str) -> list[int]:
        rows = np.flatnonzero(self._hashes[: len(self._subjects)] == hash(subject)).tolist()
        return [row for row in rows if self._subjects[row] == subject]

    def _best_of_each(self, rows: Ints, totals: Floats) -> Iterator[tuple[str, int]]:
        """Subjects from the nearest on, each with the place of its best walk among `rows`."""
        seen = set()
        for place in np.argsort(totals, kind="stable").tolist():
            if (subject := self._subjects[rows[place]]) not in seen:
                seen.add(subject)
                yield subject, place

    def _current_sketch(self) -> Sketch:
        with self._sketching:
            self._sketch = self._sketch or Sketch(self._walks[: len(self._subjects)])
            return self._sketch

    def _note_changes(self, rows: Iterable[int]) -> None:
        """Changed rows are scored one by one, until a new sketch would be cheaper."""
        if self._sketch:
            self._changed.update(rows)
            if len(self._changed) > max(SHORTLIST_FROM_ROWS, self._sketch.rows / 200):
                self._sketch, self._changed = None, set()


# The method learns nothing: only its verdict is calibrated.
RECIPE = Recipe(
    study=lambda _examples: lambda _chosen: {},
    table=lambda _fitted: NambiarTable(),
    built_in=Tail(distance=0.54, power=12),
)
