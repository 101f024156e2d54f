"""The method of Nambiar, Bernardino, Nascimento and Fred (2017), section 3.4."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.evidence import Tail
from gaitway.recognition.fusion import min_max, ranges_of, scales_of
from gaitway.recognition.recipe import Arrays, Comparison, Recipe
from gaitway.recognition.search.storage import SHORTLIST_FROM_ROWS, Tiles
from gaitway.skeleton.features import BODY, FEATURES, SCALARS, SIGNALS, STRIDE

COLUMNS = len(FEATURES) + len(SIGNALS)
# Weighting each cue by its number of features makes their mean rank as the paper's sum does.
WEIGHTS = {"body": float(len(BODY)), "gait": float(len(FEATURES) - len(BODY))}
LONGEST_SHORTLIST = 4_000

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


class NambiarTable:
    """One row for each walk. A subject ranks by its best."""

    def __init__(self) -> None:
        self._subjects: list[str] = []
        self._rows: dict[str, list[int]] = {}
        self._walks = Tiles(COLUMNS, np.float32)
        self._box = np.full((2, COLUMNS), [[np.inf], [-np.inf]], np.float32)

    def add(self, subjects: Sequence[str], walks: Sequence[Arrays]) -> None:
        rows = np.arange(len(subjects)) + len(self._subjects)
        self._walks[rows] = vectors = np.array([walk["paper"] for walk in walks])
        self._box[0] = np.minimum(self._box[0], vectors.min(axis=0))
        self._box[1] = np.maximum(self._box[1], vectors.max(axis=0))
        self._subjects += subjects
        for subject, row in zip(subjects, rows.tolist(), strict=True):
            self._rows.setdefault(subject, []).append(row)

    def remove(self, subject: str) -> None:
        for row in sorted(self._rows.pop(subject), reverse=True):
            moved, last = self._subjects.pop(), len(self._subjects)
            if row != last:
                self._subjects[row] = moved
                self._rows[moved][self._rows[moved].index(last)] = row
                self._walks[np.array([row])] = self._walks[np.array([last])]
            self._walks[np.array([last])] = np.zeros(COLUMNS)

    def compare(self, probe: Sequence[Arrays], top: int | None, claimed: str | None) -> Comparison:
        vector = np.mean([walk["paper"] for walk in probe], axis=0)
        if top is None or len(self._subjects) <= SHORTLIST_FROM_ROWS or len(self._rows) <= top:
            rows: Ints = np.arange(len(self._subjects))
            distances = feature_distances(vector, self._walks[rows])
            ranges = ranges_of(distances)
        else:
            rows, ranges = self._shortlist(vector, top)
            rows = np.append(rows, self._rows.get(claimed or "", [])).astype(int)
            distances = feature_distances(vector, self._walks[rows])
        normalised = min_max(distances, ranges)
        best: dict[str, int] = {}
        for place in np.argsort(normalised.sum(axis=1), kind="stable").tolist():
            best.setdefault(self._subjects[rows[place]], place)
        places = list(best.values())
        cues = [part.mean(axis=1) for part in np.split(normalised[places], [len(BODY)], axis=1)]
        in_spreads = (distances[places] / _SPREADS).mean(axis=1)
        already_normalised = np.array([[0.0, 0.0], [1.0, 1.0]])
        return Comparison(list(best), WEIGHTS, np.transpose(cues), already_normalised, in_spreads)

    def _shortlist(self, vector: Floats, top: int) -> tuple[Ints, Floats]:
        """The rows that may rank, and each feature's exact range.

        The weights depend on the ranges, which only a pass can tell. So the pass uses a guess from
        the gallery's bounding box, and the shortlist is widened by as much as the guess was off.
        """
        from gaitway.recognition.search.kernels import weighted_distances

        tiles = self._walks.covering(len(self._subjects))
        low, high = self._box
        corners = np.array([vector.clip(low, high), np.where(2 * vector > low + high, low, high)])
        guess = scales_of(feature_distances(vector, corners))
        for _ in range(2):
            totals, ranges = weighted_distances(
                tiles, len(self._subjects), vector, guess.astype(np.float32)
            )
            exact = scales_of(ranges)
            errors = exact[guess > 0] / guess[guess > 0] if guess.any() else np.ones(1)
            slack = errors.max() / errors.min() if errors.min() > 0 else np.inf
            rows = np.flatnonzero(totals <= (self._bound(totals, top) + 1e-6) * slack * 1.0001)
            if len(rows) <= LONGEST_SHORTLIST:
                break
            guess = exact
        return rows, ranges

    def _bound(self, totals: Floats, top: int) -> float:
        """A total that the best walks of `top` different subjects all lie within."""
        sample, rank = totals[::16], top
        while True:
            limit = np.partition(sample, rank)[rank] if rank < len(sample) else np.inf
            near = np.flatnonzero(totals <= limit)
            seen: set[str] = set()
            for row in near[np.argsort(totals[near])].tolist():
                seen.add(self._subjects[row])
                if len(seen) == top:
                    return float(totals[row])
            rank *= 8


# The method learns nothing: only its verdict is calibrated.
RECIPE = Recipe(
    study=lambda _examples: lambda _chosen: {},
    table=lambda _fitted: NambiarTable(),
    built_in=Tail(distance=0.54, power=12),
)
