"""The silhouette paper's method: moment invariants of the active energy image, strip by strip."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.errors import InvalidInputError
from gaitway.recognition.evidence import Tail
from gaitway.recognition.fusion import ranges_of
from gaitway.recognition.recipe import Arrays, Comparison, Example, Recipe
from gaitway.recognition.search.storage import Numbering, with_room
from gaitway.silhouette.features import enlarged
from gaitway.silhouette.moments import central_moments, cut_into_strips, invariants

STRIPS = 23
COMPONENTS = 5
MOST_STRIPS = 64
INVARIANTS = 10
PRIOR_WALKS = 20
WEIGHTS = {"moments": 1.0}
# A product of more moments varies more, so each level's spread starts from its invariant's degree.
_USUAL_SPREADS = 0.2 * np.array([2, 4, 3, 5, 7, 2, 3, 3, 4, 6])


def recipe(strips: int = STRIPS, components: int = COMPONENTS) -> Recipe:
    """The paper's K and M. A fit remembers both, so any index can serve it."""
    if not (1 <= strips <= MOST_STRIPS and 1 <= components <= INVARIANTS):
        raise InvalidInputError(
            f"K runs from 1 to {MOST_STRIPS} and M from 1 to {INVARIANTS}, so K = {strips} with"
            f" M = {components} cannot be."
        )
    return Recipe(partial(_study, strips, components), PaperTable, Tail(distance=0.44, power=12))


def adaptive_distances(distances: Floats, owners: Ints) -> Floats:
    """Section 3.3: from (strips, walks) distances to totals. `owners` numbers the subjects."""
    walks = np.bincount(owners)
    totals = np.zeros(len(owners))
    greatest = distances.max()
    for strip in distances.astype(np.float64):
        threshold = (np.bincount(owners, strip) / walks).min()  # Equations 10 and 11.
        selected = np.zeros(len(walks), bool)
        selected[owners[strip <= threshold]] = True
        totals += np.where(selected[owners], strip, greatest)
    return totals


class PaperTable:
    """One row for each walk: in each strip, the ten levels and the M components.

    A subject ranks by its best walk. The paper's totals are relative to the gallery and cannot say
    whether anybody is near, so the verdict rests on the levels: the invariants' logarithms. The
    nearest by one need not be near by the other, so nothing is shortlisted.
    """

    def __init__(self, fitted: Arrays | None) -> None:
        self._fitted = fitted
        self._strips = STRIPS if fitted is None else len(fitted["level spreads"])
        components = COMPONENTS if fitted is None else fitted["whitening"].shape[1]
        self._members = Numbering()
        self._owners = np.zeros(0, np.intp)
        self._levels = np.zeros((0, self._strips * INVARIANTS), np.float32)
        self._components = np.zeros((0, self._strips, components), np.float32)
        self._count = 0

    def add(self, subjects: Sequence[str], walks: Sequence[Arrays]) -> None:
        rows = slice(self._count, self._count + len(walks))
        self._owners, self._levels, self._components = (
            with_room(each, rows.stop) for each in (self._owners, self._levels, self._components)
        )
        self._owners[rows] = self._members.add(subjects)
        self._levels[rows], self._components[rows] = self._rows([walk["paper"] for walk in walks])
        self._count = rows.stop

    def remove(self, subject: str) -> None:
        for row in self._rows_of(subject)[::-1]:
            self._count -= 1
            for each in (self._owners, self._levels, self._components):
                each[row], each[self._count] = each[self._count], 0
        number, last = self._members.remove(subject)
        owners = self._owners[: self._count]
        owners[owners == last] = number

    def compare(self, probe: Sequence[Arrays], top: int | None, claimed: str | None) -> Comparison:
        image = np.array([walk["paper"] for walk in probe], np.float32).mean(axis=0)
        [levels], [components] = self._rows([image])
        gaps = self._components[: self._count] - components
        distances = np.sqrt(np.einsum("wkm,wkm->kw", gaps, gaps))  # Equation 9.
        totals = self._least_of_each(adaptive_distances(distances, self._owners[: self._count]))
        apart = self._least_of_each(_apart(self._levels[: self._count], levels))
        cues = totals[:, None]
        return Comparison(list(self._members.subjects), WEIGHTS, cues, ranges_of(cues), apart)

    def distance(self, walk: Arrays, subject: str) -> float:
        [levels], _ = self._rows([walk["paper"]])
        return float(_apart(self._levels[self._rows_of(subject)], levels).min())

    def _rows_of(self, subject: str) -> Ints:
        return np.flatnonzero(self._owners[: self._count] == self._members.numbers[subject])

    def _least_of_each(self, by_walk: Floats) -> Floats:
        least = np.full(len(self._members), np.inf, by_walk.dtype)
        np.minimum.at(least, self._owners[: self._count], by_walk)
        return least

    def _rows(self, images: Sequence[np.ndarray]) -> tuple[Floats, Floats]:
        """An empty strip stands at the mean. With no fit yet, levels stand in for components."""
        found = _invariants(images, self._strips)
        levels = _levels(found)
        components = levels[..., :COMPONENTS]
        if self._fitted is not None:
            whitened = np.nan_to_num((found - self._fitted["mean"]) @ self._fitted["whitening"])
            levels, components = levels / self._fitted["level spreads"], whitened.clip(-1e12, 1e12)
        return levels.reshape(len(images), -1).astype("f4"), components.astype("f4")


def _apart(levels: Floats, probe: Floats) -> Floats:
    gaps = levels - probe
    return np.asarray(np.log1p(np.abs(gaps, out=gaps), out=gaps).mean(axis=1))


def _study(strips: int, components: int, examples: Sequence[Example]) -> Callable[[Bools], Arrays]:
    found = _invariants([example.whole.features["paper"] for example in examples], strips)

    def fit(chosen: Bools) -> Arrays:
        levels = _levels(found[chosen])
        offsets = np.abs(levels - np.median(levels, axis=0))
        spreads = (offsets.sum(axis=0) + PRIOR_WALKS * _USUAL_SPREADS) / (len(levels) + PRIOR_WALKS)
        rows = found[chosen].reshape(-1, INVARIANTS)
        return _whitening(rows[np.isfinite(rows).all(axis=1)], components) | {
            "level spreads": spreads
        }

    return fit


def _whitening(rows: Floats, components: int) -> Arrays:
    """Standardises the ten columns, then whitens by PCA: one transform for all strips."""
    if not len(rows):
        return {"mean": np.zeros(INVARIANTS), "whitening": np.zeros((INVARIANTS, components))}
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-30
    standard = (rows - mean) / spread
    variances, axes = np.linalg.eigh(standard.T @ standard / len(rows))
    whitening = (axes / np.sqrt(np.maximum(variances, 1e-12)))[:, ::-1][:, :components]
    return {"mean": mean, "whitening": whitening / spread[:, None]}


def _levels(found: Floats) -> Floats:
    return np.asarray(np.nan_to_num(np.log(np.abs(found) + 1e-30)))


def _invariants(images: Sequence[np.ndarray], strips: int) -> Floats:
    """(walks, strips, 10)."""
    return invariants(central_moments(cut_into_strips(enlarged(np.array(images)), strips)))
