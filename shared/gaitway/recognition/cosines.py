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

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.embedding import Embedding
from gaitway.recognition.evidence import trust
from gaitway.recognition.fusion import ranges_of
from gaitway.recognition.methods import LEFT_OUT, Arrays, Example, Fit, Scores, Search, subjects_of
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
UNFAMILIAR_MARGIN = 0.1
"""The trials hold few strangers from a view that has seen few subjects, so its distances grow."""
KNOWN_SOURCE_SHARE = 0.5
"""A template's squared radius is scaled by this where the fit has removed its camera's offset."""


class CosineScorer:
    """A vector is a unit embedding followed by its cohort factor and its squared radius."""

    def __init__(self, embedding: Embedding, fitted: Arrays | None) -> None:
        self.embedding = embedding
        self.weights = embedding.weights
        self._cohort = fitted["cohort"] if fitted else np.zeros((0, 0), np.float32)
        self._people = fitted["people"] if fitted else np.zeros(0, int)
        self._radii = fitted["radii"] if fitted else np.inf
        self._power = trust(len(self._people), HALF_TRUSTED_COHORT)
        self._usual_gap = np.median(self._gaps(self._cohort)) if fitted else 1

    def templates(self, walks: Sequence[Arrays], groups: Ints, owners: Ints) -> tuple[Floats, Ints]:
        pooled = self.embedding.pool(self.embedding.embed(walks), groups, owners)
        factors = self._cohort_factors(pooled.units) ** TEMPLATE_POWER
        radii = self._squared_radii(pooled.means)
        radii[self.embedding.from_known_sources(pooled.units)] *= KNOWN_SOURCE_SHARE
        return np.column_stack([pooled.units, factors, radii]), pooled.groups

    def probe(self, passes: Sequence[Arrays]) -> Floats:
        vectors = self.embedding.embed(passes)
        unit = self.embedding.unit(vectors)
        if len(passes) > 1:
            unit = self.embedding.unit(unit.sum(axis=0, keepdims=True))
            vectors = vectors.mean(axis=0, keepdims=True)
        factor = self._cohort_factors(unit) ** PROBE_POWER
        factor *= 1 + UNFAMILIAR_MARGIN * self.embedding.unfamiliarity(unit)
        return np.concatenate([unit[0], factor, self._squared_radii(vectors)], dtype=np.float32)

    def score(self, probe: Floats, templates: Floats, owners: Ints) -> Scores:
        # A matrix product would round each row by its place, which differs between replicas.
        embedding, products = self.embedding, templates[:, :-2] * probe[:-2]
        cosines = np.add.reduceat(products, embedding.edges[:-1], axis=1).T
        similarities = embedding.similarities(cosines)
        cues = np.maximum(embedding.cues(similarities).T, 0)
        in_population = embedding.distances(similarities) * (probe[-2] * templates[:, -2])
        walker = cosines[embedding.of_the_walker]
        walker[:] = 1 - (1 - walker) * _widenings(templates[:, -1])
        distances = np.maximum(in_population, embedding.distances(embedding.similarities(cosines)))
        ranges, radius = ranges_of(cues), float(probe[-1]) ** 0.5
        fits_in_part = bool(ranges[0].min() < embedding.fits_in_part_within)
        return Scores(cues, ranges, distances, radius, fits_in_part)

    def search(self) -> Search:
        return QuantisedSearch(self.embedding)

    def between(self, walks: Sequence[Arrays]) -> Floats:
        """Returns (walks, walks): their distances from each other, with no normalisation."""
        units = self.embedding.unit(self.embedding.embed(walks))
        return self.embedding.distances(self.embedding.compare(units, units))

    def _cohort_factors(self, units: Floats) -> Floats:
        return np.asarray((self._usual_gap / self._gaps(units)) ** self._power, np.float32)

    def _gaps(self, units: Floats) -> Floats:
        """Returns each vector's mean distance to its neighbours in the cohort. The nearest is left
        out, since it may be the same person."""
        if len(self._people) < 2:
            return np.ones(len(units))
        distances = self.embedding.distances(self.embedding.compare(units, self._cohort))
        distances = np.minimum.reduceat(distances, self._people, axis=1)
        count = max(round(NEIGHBOURS_SHARE * len(self._people)), FEWEST_NEIGHBOURS)
        return np.asarray(np.sort(distances)[:, 1 : 1 + count].mean(axis=1).clip(1e-3))

    def _squared_radii(self, vectors: Floats) -> Floats:
        radii = self.embedding.lengths(vectors) / self._radii
        return np.asarray(np.square(radii[:, self.embedding.of_the_walker]).mean(axis=1))


def _widenings(squared_radii: Floats) -> Floats:
    """Returns what the squared angles to templates that lie so far out are multiplied by."""
    return np.asarray(np.maximum(1 + SOURCE_MARGIN * (squared_radii - USUAL_RADIUS**2), 0))


def with_cohort(
    fit: Fit, embedding_of: Callable[[Arrays], Embedding], examples: Sequence[Example]
) -> Fit:
    """Returns a fit that also keeps what `CosineScorer` needs of the people whom it saw."""
    subjects = subjects_of(examples)

    def fit_with_cohort(classes: Ints) -> Arrays:
        # A stored model is read in C order, and products round by their operands' order in memory.
        fitted = {name: np.asarray(array, order="C") for name, array in fit(classes).items()}
        embedding, seen = embedding_of(fitted), np.flatnonzero(classes != LEFT_OUT)
        vectors = embedding.embed([examples[n].whole.features for n in seen.tolist()])
        people = embedding.pool(vectors, classes[seen], subjects[seen])
        radii = np.median(embedding.lengths(people.means), axis=0)
        _, first_rows = np.unique(people.groups, return_index=True)
        return fitted | {"cohort": people.units, "people": first_rows, "radii": radii}

    return fit_with_cohort
