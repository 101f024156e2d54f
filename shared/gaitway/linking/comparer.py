"""Compares walks of one kind, by a fit that had no labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition.cosines import Embedding
from gaitway.recognition.evidence import ImpostorModel
from gaitway.recognition.methods import KindFeatures


@dataclass(frozen=True, eq=False)
class Comparer:
    """A vector is a unit embedding followed by the factor that its distances are multiplied by."""

    embedding: Embedding
    impostors: ImpostorModel

    def vectors(self, walks: Sequence[KindFeatures]) -> Floats:
        units = self.embedding.unit(self.embedding.embed([walk.features for walk in walks]))
        return np.column_stack([units, np.ones(len(units), np.float32)])

    def compare(self, first: Floats, second: Floats) -> Floats:
        """Returns (2, first, second): the evidence, and the odds of one person as a power of 10."""
        distances = self.embedding.distances(self.embedding.cosines(first, second))
        evidence = self.impostors.evidence(distances * first[:, -1:] * second[:, -1])
        return np.array([evidence, evidence - 1])
