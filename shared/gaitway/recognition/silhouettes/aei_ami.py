"""The silhouette paper's method: moment invariants of the active energy image, strip by strip."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.errors import InvalidInputError
from gaitway.recognition.evidence import ImpostorModel
from gaitway.recognition.fusion import ranges_of
from gaitway.recognition.methods import LEFT_OUT, Arrays, Example, Fit, MethodSpec, Scores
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


def spec(strips: int = STRIPS, components: int = COMPONENTS) -> MethodSpec:
    """Takes the paper's K and M. A fit remembers both, so any index can serve it."""
    if not (1 <= strips <= MOST_STRIPS and 1 <= components <= INVARIANTS):
        raise InvalidInputError(
            f"K runs from 1 to {MOST_STRIPS} and M from 1 to {INVARIANTS}, so K = {strips} with"
            f" M = {components} cannot be."
        )
    built_in = ImpostorModel(distance=0.44, power=12)
    return MethodSpec(partial(_prepare_fit, strips, components), PaperScorer, built_in)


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


class PaperScorer:
    """Each walk is a template: the ten levels of each strip, then the M components of each.

    A subject ranks by its best walk. The paper's totals are relative to the gallery and cannot say
    whether anybody is near, so the verdict rests on the levels: the invariants' logarithms.
    """

    weights = WEIGHTS

    def __init__(self, fitted: Arrays | None) -> None:
        self._fitted = fitted
        self._strips = STRIPS if fitted is None else len(fitted["level spreads"])

    def templates(self, walks: Sequence[Arrays], groups: Ints, owners: Ints) -> tuple[Floats, Ints]:
        return self._rows([walk["paper"] for walk in walks]), groups

    def probe(self, passes: Sequence[Arrays]) -> Floats:
        image = np.array([each["paper"] for each in passes], np.float32).mean(axis=0)
        return np.asarray(self._rows([image])[0])

    def score(self, probe: Floats, templates: Floats, owners: Ints) -> Scores:
        levels, components = np.split(templates - probe, [self._strips * INVARIANTS], axis=1)
        gaps = components.reshape(len(templates), self._strips, -1)
        distances = np.sqrt(np.einsum("wkm,wkm->kw", gaps, gaps))  # Equation 9.
        _, subjects = np.unique(owners, return_inverse=True)
        totals = adaptive_distances(distances, subjects)
        best = np.full(subjects.max() + 1, np.inf)
        np.minimum.at(best, subjects, totals)
        return Scores(totals[:, None], ranges_of(best[:, None]), np.log1p(abs(levels)).mean(axis=1))

    def search(self) -> None:
        """The paper's thresholds depend on every walk, so nothing can be shortlisted."""

    def _rows(self, images: Sequence[np.ndarray]) -> Floats:
        """An empty strip stands at the mean. With no fit yet, levels stand in for components."""
        found = _invariants(images, self._strips)
        levels = _levels(found)
        components = levels[..., :COMPONENTS]
        if self._fitted is not None:
            whitened = np.nan_to_num((found - self._fitted["mean"]) @ self._fitted["whitening"])
            levels, components = levels / self._fitted["level spreads"], whitened.clip(-1e12, 1e12)
        parts = [each.reshape(len(images), -1) for each in (levels, components)]
        return np.hstack(parts, dtype=np.float32)


def _prepare_fit(strips: int, components: int, examples: Sequence[Example]) -> Fit:
    found = _invariants([example.whole.features["paper"] for example in examples], strips)

    def fit(classes: Ints) -> Arrays:
        chosen = classes != LEFT_OUT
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
    """Returns (walks, strips, 10)."""
    return invariants(central_moments(cut_into_strips(enlarged(np.array(images)), strips)))
