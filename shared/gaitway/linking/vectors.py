"""Walks as the vectors of `fused`: a unit embedding, and then a factor for its distances."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition.cosines import CosineScorer
from gaitway.recognition.methods import Arrays


def vectors_of(scorer: CosineScorer, walks: Sequence[Arrays]) -> Floats:
    templates, _ = scorer.templates(walks, each := np.arange(len(walks)), each)
    return templates[:, : scorer.embedding.edges[-1] + 1]


def distances_between(scorer: CosineScorer, first: Floats, second: Floats) -> Floats:
    """Returns (first, second). The factors put walks that lie near everybody farther off."""
    embedding, factor = scorer.embedding, scorer.embedding.edges[-1]
    distances = embedding.distances(embedding.compare(first, second)).clip(0)
    return np.asarray(distances * first[:, factor, None] * second[:, factor])
