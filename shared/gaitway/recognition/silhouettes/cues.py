"""Compares mask walks, knowing the viewpoints of both.

For a subject who was enrolled at the probe's viewpoint, both the strips and the shape must fit. For
one who was not, only the shape can be compared, so a score for the strips is imputed from it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.discriminants import class_means
from gaitway.recognition.embedding import Embedding, Pooled, unit_rows
from gaitway.recognition.silhouettes import strips
from gaitway.recognition.silhouettes.offsets import by_viewpoint
from gaitway.recognition.silhouettes.viewpoints import memberships, numbers_of

WEIGHTS = {"upper-body": 0.42, "legs": 0.48, "shape": 0.1}
SHAPE, OWN_VIEW, ALL_VIEWS = range(len(strips.BLOCKS), len(strips.BLOCKS) + 3)
"""These blocks follow the strips'. The last holds every viewpoint that has seen the subject."""
SHAPE_SHARE = 0.33
"""The shape's part in the two other cues. Its own cue has little weight, since min-max would
magnify that cue's noise where the shape fits nobody, as in a coat."""
UNSEEN_LEAD, STEEPEST_LEAD = 0.45, 10
"""Shapes agree less across angles. So the ranking imputes the shape's score plus this lead, but no
more than this many times that score."""
UNSEEN_FACTOR = 2.3
"""The verdict imputes this many times the shape's score, so that strangers come equally near to
subjects who were seen from this viewpoint and to those who were not."""


@dataclass(frozen=True, eq=False)
class MaskEmbedding(Embedding):
    """Each array has a value for each viewpoint, and a last one for any that the fit has not seen.

    known_sources: whether its offset is known.
    shares_seen: the share of the fit's people whom it has seen.
    """

    known_sources: Bools
    shares_seen: Floats

    of_the_walker = slice(OWN_VIEW)
    runs = (strips.UPPER_BLOCKS, len(strips.BLOCKS) - strips.UPPER_BLOCKS, 1)
    fits_in_part_within = 0.68

    def from_known_sources(self, units: Floats) -> Bools:
        return np.asarray(self.known_sources[numbers_of(units[:, self._columns(OWN_VIEW)])])

    def unfamiliarity(self, units: Floats) -> Floats:
        return np.asarray(1 - memberships(units[:, self._columns(OWN_VIEW)]) @ self.shares_seen)

    def pool(self, vectors: Floats, groups: Ints, owners: Ints) -> Pooled:
        """Makes a template for each viewpoint of a group. They share the group's mean shape, and
        all the viewpoints of its subject."""
        shapes, views = self._columns(SHAPE), self._columns(ALL_VIEWS)
        parts, sources = by_viewpoint(vectors[:, views], groups)
        pooled = super().pool(vectors, parts, owners)
        units, means = pooled.units, unit_rows(class_means(pooled.units[:, shapes], sources))
        units[:, shapes] = means[np.unique(sources, return_inverse=True)[1]]
        subjects = np.empty(len(units), int)
        subjects[parts] = owners
        _, subjects = np.unique(subjects, return_inverse=True)
        seen = np.zeros_like(units[:, views])
        np.maximum.at(seen, subjects, units[:, views])
        units[:, views] = seen[subjects]
        return Pooled(units, pooled.means, sources)

    def cues(self, similarities: Floats) -> Floats:
        return _cues(similarities, _imputed_for_ranking)

    def distances(self, similarities: Floats) -> Floats:
        return self.weighted_mean(_cues(similarities, _imputed_for_the_verdict))

    def _columns(self, block: int) -> slice:
        return slice(*self.edges[block : block + 2])


def _imputed_for_ranking(shape: Floats, seen: Floats) -> Floats:
    return np.asarray((1 - seen**2) * np.minimum(shape + UNSEEN_LEAD, STEEPEST_LEAD * shape))


def _imputed_for_the_verdict(shape: Floats, seen: Floats) -> Floats:
    """It falls fast with `seen`, since strangers' shapes agree more at a like angle."""
    unseen = 1 - seen
    return np.asarray(unseen * unseen * unseen * (UNSEEN_FACTOR * shape).clip(0, 1))


def _cues(similarities: Floats, imputed: Callable[[Floats, Floats], Floats]) -> Floats:
    """Returns the distances of the upper body, the legs and the shape.

    imputed: takes the shape's score, and how far the subject has been seen from this viewpoint.
        Returns what stands in for the rest of the strips' score.
    """
    shape, same_view, seen = similarities[-3:]
    rest = 1 - SHAPE_SHARE * shape - (1 - SHAPE_SHARE) * imputed(shape, seen.clip(0, 1))
    cues = np.empty_like(similarities[:3])
    np.multiply((1 - SHAPE_SHARE) * same_view, similarities[:2], out=cues[:2])
    np.subtract(rest, cues[:2], out=cues[:2])
    np.subtract(1, shape, out=cues[2])
    return np.asarray(cues.clip(0, np.inf, out=cues))
