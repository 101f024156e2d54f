"""How a fit of `fused` turns walks into vectors, and the cosines between those into distances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.discriminants import class_means
from gaitway.recognition.methods import Arrays


@dataclass(frozen=True, eq=False)
class Pooled:
    """Templates before normalisation: unit vectors, the plain means, and each one's group."""

    units: Floats
    means: Floats
    groups: Ints


@dataclass(frozen=True, eq=False)
class Embedding:
    """A vector is made of blocks, and by default each block is a cue.

    blocks: the width of each block.
    embed: takes walks' features, and returns (walks, the blocks' total width).
    weights: each cue's weight, by the name that operators see.
    """

    blocks: Sequence[int]
    embed: Callable[[Sequence[Arrays]], Floats]
    weights: dict[str, float]

    of_the_walker: ClassVar[slice] = slice(None)
    """The blocks that describe the walker, and not the view."""
    runs: ClassVar[Sequence[int]] = ()
    """The first blocks form runs of these lengths, and each run gives one similarity."""
    fits_in_part_within: ClassVar[float] = 0
    """A cue this near may be that of a subject whose clothes spoil the other cues."""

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

    def pool(self, vectors: Floats, groups: Ints, owners: Ints) -> Pooled:
        """Makes one template for each group of alike walks."""
        units = self.unit(class_means(self.unit(vectors), groups))
        return Pooled(units, class_means(vectors, groups), np.unique(groups))

    def from_known_sources(self, units: Floats) -> Bools:
        """Tells which vectors come from a source whose offset the fit has taken off."""
        return np.zeros(len(units), bool)

    def unfamiliarity(self, units: Floats) -> Floats:
        """Returns the share of the fit's people who were never seen from each vector's view."""
        return np.zeros(len(units), np.float32)

    def compare(self, first: Floats, second: Floats) -> Floats:
        """Returns (similarities, first, second) for vectors whose blocks have length 1."""
        spans = pairwise(self.edges.tolist())
        return self.similarities(np.array([first[:, a:b] @ second[:, a:b].T for a, b in spans]))

    def similarities(self, cosines: Floats) -> Floats:
        """Takes (blocks, ...). Returns the mean square of each run's positive cosines, and then the
        other blocks' cosines. By squaring, a block that fits nobody counts little."""
        if not self.runs:
            return cosines
        edges = [0, *accumulate(self.runs)]
        positive = cosines[: edges[-1]].clip(0, np.inf)
        runs = (positive[start:stop] for start, stop in pairwise(edges))
        means = (np.einsum("b...,b...->...", run, run) / len(run) for run in runs)
        return np.array([*means, *cosines[edges[-1] :]])

    def cues(self, similarities: Floats) -> Floats:
        """Returns the (cues, ...) distances that rank subjects."""
        return 1 - similarities

    def distances(self, similarities: Floats) -> Floats:
        """Returns the distances that a verdict rests on."""
        return self.weighted_mean(self.cues(similarities))

    def weighted_mean(self, cues: Floats) -> Floats:
        return np.asarray(np.einsum("c,c...->...", self.shares, cues))


def unit_rows(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
