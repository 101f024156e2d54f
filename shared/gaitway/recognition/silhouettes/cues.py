"""Compares mask walks, knowing the viewpoints of both.

Each cue is close to a log-likelihood ratio. At the probe's own viewpoint, a subject who fits only
fairly is ruled out. From another, a fair fit is all that there can be.
"""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.discriminants import class_means
from gaitway.recognition.embedding import Embedding, Pooled
from gaitway.recognition.silhouettes import strips
from gaitway.recognition.silhouettes.offsets import by_viewpoint

WEIGHTS = {"upper-body": 0.3, "legs": 0.3, "shape": 0.4}
SHAPE, OWN_VIEW, ALL_VIEWS = range(len(strips.BLOCKS), len(strips.BLOCKS) + 3)
"""These blocks follow the strips'. The last holds every viewpoint that has seen the subject."""
SHAPE_ACROSS = 0.45
"""The cosine between one person's shapes at far angles, as a share of that at one viewpoint."""
NEUTRAL_SHAPE, NEUTRAL_STRIPS = 0.8, 0.5
"""At one viewpoint, these similarities speak neither for a subject nor against."""


@dataclass(frozen=True, eq=False)
class MaskEmbedding(Embedding):
    repeatability: float = 1

    of_the_walker = slice(OWN_VIEW)
    least_range = 0.8

    def pool(self, vectors: Floats, groups: Ints) -> Pooled:
        """Makes a template for each viewpoint of a group. They share the group's mean shape."""
        shapes, views = (slice(*self.edges[n : n + 2]) for n in (SHAPE, ALL_VIEWS))
        parts, owners = by_viewpoint(vectors[:, views], groups)
        pooled = super().pool(vectors, parts)
        _, firsts, own = np.unique(owners, return_index=True, return_inverse=True)
        units, means = pooled.units, class_means(pooled.units[:, shapes], owners)
        units[:, shapes] = (means / np.linalg.norm(means, axis=1, keepdims=True))[own]
        units[:, views] = np.maximum.reduceat(units[:, views], firsts)[own]
        return Pooled(units, pooled.means, owners)

    def cues(self, cosines: Floats) -> Floats:
        nearest = np.minimum(cosines[ALL_VIEWS], 1)
        kept = SHAPE_ACROSS + (1 - SHAPE_ACROSS) * nearest
        # Only a subject whom no like viewpoint has seen gets the benefit of the doubt.
        for_strips = (1 - nearest**2) * (NEUTRAL_STRIPS * self.repeatability**3)
        for_shape = (1 - kept**2) * (NEUTRAL_SHAPE * self.repeatability**1.5)
        outline = cosines[OWN_VIEW] * _strips(cosines) + for_strips
        return np.asarray(1 - np.array([*outline, kept * cosines[SHAPE] + for_shape]))

    def distances(self, cosines: Floats) -> Floats:
        """At one viewpoint this is the weighted mean of the cues. At others the strips count less,
        and the sum is scaled so that strangers spread about as widely."""
        of_strips, of_shape = 1 - WEIGHTS["shape"], WEIGHTS["shape"]
        counted = of_strips * cosines[OWN_VIEW]
        total = counted * _strips(cosines).mean(axis=0) + of_shape * cosines[SHAPE]
        return np.asarray(
            1 - total * np.sqrt((of_strips**2 + of_shape**2) / (counted**2 + of_shape**2))
        )


def _strips(cosines: Floats) -> Floats:
    """Returns the similarity for each cue of the strips. The cosines are squared, so that a strip
    under a coat, which fits nobody well, counts little."""
    squares = np.square(np.maximum(cosines[:SHAPE], 0))
    return np.array([squares[blocks].mean(axis=0) for blocks in strips.CUES.values()])
