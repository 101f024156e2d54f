"""How `fused` scores: cosines between embeddings, block by block, normalised against a cohort.

A plain distance means different things for different walks. Some lie near everybody, and a subject
enrolled from an unusual source lies near everybody else from that source. So the verdict's distance
is the greater of two, one for each place that a stranger may come from:

- The gallery's own population. The distance is divided by how far the probe and the template lie
  from their neighbours in the cohort, which is the people whom the fit saw. Speaker recognition
  calls this adaptive score normalisation.
- The subject's own source. A template far from the gallery's centre has an offset that its source
  may give to everybody. Angles are widened to what they would be without that offset.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.discriminants import class_means
from gaitway.recognition.fusion import ranges_of
from gaitway.recognition.methods import LEFT_OUT, Arrays, Example, Fit, Scores, Search
from gaitway.recognition.search.quantised import QuantisedSearch

NEIGHBOURS_SHARE = 0.07
FEWEST_NEIGHBOURS = 3
HALF_TRUSTED_COHORT = 10
"""A cohort of this many people counts half, since a few say little about who is near everybody."""
PROBE_POWER, TEMPLATE_POWER = 1.3, 0.6
"""A template averages several walks, so its neighbours say less than the probe's do."""
USUAL_RADIUS = 1.3
"""People from one source lie within this many times their median distance from the centre."""
SOURCE_MARGIN = 1.3
"""An unusual source may also be a cleaner one, whose strangers lie nearer each other."""


@dataclass(frozen=True, eq=False)
class Embedding:
    """How a fit turns walks into vectors, and the cosines between those into cues.

    blocks: the width of each block of a vector.
    embed: takes walks' features, and returns (walks, the blocks' total width).
    weights: each cue's weight, by the name that operators see.
    cues: takes (blocks, ...) cosines, and returns (cues, ...) distances that are 0 for equal walks.
        It may overwrite the cosines.
    """

    blocks: Sequence[int]
    embed: Callable[[Sequence[Arrays]], Floats]
    weights: dict[str, float]
    cues: Callable[[Floats], Floats]

    @cached_property
    def edges(self) -> Ints:
        return np.cumsum([0, *self.blocks], dtype=np.int64)

    @cached_property
    def shares(self) -> Floats:
        weights = np.array(list(self.weights.values()), np.float32)
        return np.asarray(weights / weights.sum())

    def lengths(self, vectors: Floats) -> Floats:
        """Returns (vectors, blocks)."""
        return np.sqrt(np.add.reduceat(vectors * vectors, self.edges[:-1], axis=1)) + 1e-12

    def unit(self, vectors: Floats) -> Floats:
        """Returns the vectors with each block scaled to length 1."""
        return vectors / self.lengths(vectors).repeat(self.blocks, axis=1)

    def cosines(self, first: Floats, second: Floats) -> Floats:
        """Returns (blocks, first, second) for vectors whose blocks have length 1."""
        spans = zip(self.edges[:-1].tolist(), self.edges[1:].tolist(), strict=True)
        return np.array([first[:, start:stop] @ second[:, start:stop].T for start, stop in spans])

    def distances(self, cosines: Floats) -> Floats:
        """Returns (first, second): the weighted mean of the cues."""
        return np.asarray(np.einsum("c,cab->ab", self.shares, self.cues(cosines)))


class CosineScorer:
    """A vector is a unit embedding followed by its cohort factor and its squared radius."""

    def __init__(self, embedding: Embedding, fitted: Arrays | None) -> None:
        self.embedding = embedding
        self.weights = embedding.weights
        self._cohort = fitted["cohort"] if fitted else np.zeros((0, 0), np.float32)
        self._radii = fitted["radii"] if fitted else np.inf
        self._power = len(self._cohort) ** 2 / (len(self._cohort) ** 2 + HALF_TRUSTED_COHORT**2)
        self._usual_gap = np.median(self._gaps(self._cohort)) if fitted else 1

    def templates(self, walks: Sequence[Arrays], groups: Ints) -> tuple[Floats, Ints]:
        """Makes one template for each group of alike walks."""
        vectors = self.embedding.embed(walks)
        units = self.embedding.unit(class_means(self.embedding.unit(vectors), groups))
        factors = self._cohort_factors(units) ** TEMPLATE_POWER
        radii = self._squared_radii(class_means(vectors, groups))
        return np.column_stack([units, factors, radii]), np.arange(len(units))

    def probe(self, passes: Sequence[Arrays]) -> Floats:
        vectors = self.embedding.embed(passes)
        unit = self.embedding.unit(vectors)
        if len(passes) > 1:
            unit = self.embedding.unit(unit.sum(axis=0, keepdims=True))
            vectors = vectors.mean(axis=0, keepdims=True)
        factor = self._cohort_factors(unit) ** PROBE_POWER
        return np.concatenate([unit[0], factor, self._squared_radii(vectors)], dtype=np.float32)

    def score(self, probe: Floats, templates: Floats, owners: Ints) -> Scores:
        # A matrix product would round each row by its place, which differs between replicas.
        products = templates[:, :-2] * probe[:-2]
        cosines = np.add.reduceat(products, self.embedding.edges[:-1], axis=1).T[:, None]
        [in_source] = self.embedding.distances(1 - (1 - cosines) * _widenings(templates[:, -1]))
        cues = np.maximum(self.embedding.cues(cosines)[:, 0].T, 0)
        in_population = cues @ self.embedding.shares * (probe[-2] * templates[:, -2])
        distances = np.maximum(in_population, in_source)
        return Scores(cues, ranges_of(cues), distances, float(probe[-1]) ** 0.5)

    def search(self) -> Search:
        return QuantisedSearch(self.embedding.edges, self.embedding.shares, self.embedding.cues)

    def between(self, walks: Sequence[Arrays]) -> Floats:
        """Returns (walks, walks): their distances from each other, with no normalisation."""
        units = self.embedding.unit(self.embedding.embed(walks))
        return self.embedding.distances(self.embedding.cosines(units, units))

    def _cohort_factors(self, units: Floats) -> Floats:
        return np.asarray((self._usual_gap / self._gaps(units)) ** self._power, np.float32)

    def _gaps(self, units: Floats) -> Floats:
        """Returns each vector's mean distance to its neighbours in the cohort. The nearest is left
        out, since it may be the same person."""
        if len(self._cohort) < 2:
            return np.ones(len(units))
        distances = self.embedding.distances(self.embedding.cosines(units, self._cohort))
        count = max(round(NEIGHBOURS_SHARE * len(self._cohort)), FEWEST_NEIGHBOURS)
        return np.asarray(np.sort(distances)[:, 1 : 1 + count].mean(axis=1).clip(1e-3))

    def _squared_radii(self, vectors: Floats) -> Floats:
        return np.asarray(np.square(self.embedding.lengths(vectors) / self._radii).mean(axis=1))


def _widenings(squared_radii: Floats) -> Floats:
    """Returns what the squared angles to templates that lie so far out are multiplied by."""
    return np.asarray(np.maximum(1 + SOURCE_MARGIN * (squared_radii - USUAL_RADIUS**2), 0))


def with_cohort(
    fit: Fit, embedding_of: Callable[[Arrays], Embedding], examples: Sequence[Example]
) -> Fit:
    """Returns a fit that also keeps what `CosineScorer` needs of the people whom it saw."""

    def fit_with_cohort(classes: Ints) -> Arrays:
        embedding, seen = embedding_of(fitted := fit(classes)), np.flatnonzero(classes != LEFT_OUT)
        vectors = embedding.embed([examples[n].whole.features for n in seen.tolist()])
        people = class_means(vectors, classes[seen])
        radii = np.median(embedding.lengths(people), axis=0)
        return fitted | {"cohort": embedding.unit(people), "radii": radii}

    return fit_with_cohort
