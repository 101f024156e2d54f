"""The silhouette paper's method: moment invariants of the active energy image, strip by strip."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.errors import InvalidInputError
from gaitway.recognition.evidence import Tail
from gaitway.recognition.fusion import ranges_of
from gaitway.recognition.recipe import Arrays, Comparison, Example, Recipe
from gaitway.recognition.search.storage import with_room
from gaitway.silhouette.features import enlarged
from gaitway.silhouette.moments import central_moments, cut_into_strips, invariants

STRIPS = 23
COMPONENTS = 5
MOST_STRIPS = 64
INVARIANTS = 10


def recipe(strips: int = STRIPS, components: int = COMPONENTS) -> Recipe:
    """The paper's K and M. A fit remembers both, so any index can serve it."""
    if not (1 <= strips <= MOST_STRIPS and 1 <= components <= INVARIANTS):
        raise InvalidInputError(
            f"K runs from 1 to {MOST_STRIPS} and M from 1 to {INVARIANTS}, so K = {strips} with"
            f" M = {components} cannot be."
        )
    return Recipe(partial(_study, strips, components), PaperTable, Tail(distance=0.02, power=5))


def adaptive_distances(distances: Floats, owners: Ints) -> Floats:
    """Section 3.3: from (strips, walks) distances to each walk's total. owners: 0, 1, ... by walk."""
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
    """One row for each walk. A subject ranks by its best."""

    def __init__(self, fitted: Arrays | None) -> None:
        self._fitted = fitted
        self._strips = STRIPS if fitted is None else int(fitted["strips"][0])
        components = COMPONENTS if fitted is None else fitted["whitening"].shape[1]
        self._numbers: dict[str, int] = {}
        self._owners = np.zeros(0, np.intp)
        self._walks = np.zeros((0, self._strips, components), np.float32)
        self._count = 0

    def add(self, subjects: Sequence[str], walks: Sequence[Arrays]) -> None:
        rows = slice(self._count, self._count + len(walks))
        self._walks, self._owners = (with_room(a, rows.stop) for a in (self._walks, self._owners))
        self._walks[rows] = self._whitened([walk["paper"] for walk in walks])
        self._owners[rows] = [self._numbers.setdefault(s, len(self._numbers)) for s in subjects]
        self._count = rows.stop

    def remove(self, subject: str) -> None:
        number = self._numbers.pop(subject)
        kept = np.flatnonzero(self._owners[: self._count] != number)
        self._walks, self._owners, self._count = self._walks[kept], self._owners[kept], len(kept)
        self._owners -= self._owners > number
        self._numbers = {subject: number for number, subject in enumerate(self._numbers)}

    def compare(self, probe: Sequence[Arrays], top: int | None, claimed: str | None) -> Comparison:
        image = np.mean([walk["paper"] for walk in probe], axis=0, dtype=np.float32)
        gaps = self._walks[: self._count] - self._whitened([image])
        distances = np.sqrt(np.einsum("wkm,wkm->kw", gaps, gaps))  # Equation 9.
        owners = self._owners[: self._count]
        totals = self._least_of_each(adaptive_distances(distances, owners))[:, None]
        # The totals are relative to the gallery, so they cannot say whether anybody is near.
        typical = self._least_of_each(np.exp(np.log(distances + 1e-6).mean(axis=0)))
        return Comparison(list(self._numbers), {"moments": 1.0}, totals, ranges_of(totals), typical)

    def _least_of_each(self, by_walk: Floats) -> Floats:
        least = np.full(len(self._numbers), np.inf, by_walk.dtype)
        np.minimum.at(least, self._owners[: self._count], by_walk)
        return least

    def _whitened(self, images: Sequence[np.ndarray]) -> Floats:
        """An empty strip stands at the mean. With no fit yet, logarithms level the invariants."""
        found = _invariants(images, self._strips)
        if self._fitted is None:
            levelled = np.log(np.abs(found[..., :COMPONENTS]) + 1e-30)
        else:
            levelled = (found - self._fitted["mean"]) @ self._fitted["whitening"]
        return np.nan_to_num(levelled).clip(-1e12, 1e12).astype(np.float32)


def _study(strips: int, components: int, examples: Sequence[Example]) -> Callable[[Bools], Arrays]:
    found = _invariants([example.whole.features["paper"] for example in examples], strips)

    def fit(chosen: Bools) -> Arrays:
        rows = found[chosen].reshape(-1, INVARIANTS)
        rows = rows[np.isfinite(rows).all(axis=1)]
        mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-30
        standard = (rows - mean) / spread
        variances, axes = np.linalg.eigh(standard.T @ standard / len(rows))
        whitening = (axes / np.sqrt(np.maximum(variances, 1e-12)))[:, ::-1][:, :components]
        return {
            "strips": np.array([strips]),
            "mean": mean,
            "whitening": whitening / spread[:, None],
        }

    return fit


def _invariants(images: Sequence[np.ndarray], strips: int) -> Floats:
    """(walks, strips, 10)."""
    return invariants(central_moments(cut_into_strips(enlarged(np.array(images)), strips)))
