"""The table of `fused`: one template for each subject, compared by cosines block by block."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.fusion import ranges_of
from gaitway.recognition.recipe import Arrays, Comparison
from gaitway.recognition.search.kernels import block_products
from gaitway.recognition.search.shortlists import Estimate
from gaitway.recognition.search.storage import SHORTLIST_FROM_ROWS, Numbering, Tiles, with_room


@dataclass(frozen=True)
class Embedding:
    """How a fitted model sees walks.

    blocks: the width of each block of an embedding.
    embed: walks' features to (walks, all blocks' widths); the table makes each block unit length.
    weights: each cue's weight, by the name that operators see.
    cues: (blocks, subjects) cosines to (cues, subjects) distances, 0 for a walk against itself.
        It may overwrite the cosines.
    usual_lengths: the most that each block of a usual subject measures, before it is made unit.
    """

    blocks: Sequence[int]
    embed: Callable[[Sequence[Arrays]], Floats]
    weights: dict[str, float]
    cues: Callable[[Floats], Floats]
    usual_lengths: Floats | float = np.inf


class TemplateTable:
    """A template is the sum of a subject's embeddings, so an enrolment changes one row."""

    def __init__(self, embedding: Embedding) -> None:
        self._embedding = embedding
        self._edges = np.cumsum([0, *embedding.blocks], dtype=np.int64)
        self._weights = np.array(list(embedding.weights.values()), np.float32)
        self._shares = self._weights / self._weights.sum()
        self._members = Numbering()
        self._sums = np.zeros((0, self._edges[-1]), np.float32)
        # What each block of a subject's walks was multiplied by, in all, on its way into the sum.
        self._gains = np.zeros((0, len(embedding.blocks)), np.float32)
        self._codes = Tiles(self._edges[-1], np.int8)
        self._code_scales = Tiles(len(embedding.blocks), np.float32)

    @property
    def rows(self) -> Mapping[str, int]:
        """By subject. Newcomers get the next rows, and the last row fills a leaver's."""
        return self._members.numbers

    def add(self, subjects: Sequence[str], walks: Sequence[Arrays]) -> None:
        embeddings = self._embedding.embed(walks)
        rows = np.array(self._members.add(subjects))
        self._sums = with_room(self._sums, len(self._members))
        self._gains = with_room(self._gains, len(self._members))
        np.add.at(self._gains, rows, 1 / self._lengths(embeddings))
        for row, embedding in zip(rows, self._unit(embeddings), strict=True):
            self._sums[row] += embedding
        self._encode(np.unique(rows))

    def remove(self, subject: str) -> None:
        row, last = self._members.remove(subject)
        self._sums[row], self._gains[row] = self._sums[last], self._gains[last]
        self._sums[last] = self._gains[last] = 0
        self._encode(np.array([row, last]))

    def compare(self, probe: Sequence[Arrays], top: int | None, claimed: str | None) -> Comparison:
        vector = self.vector_of(probe)
        if top is None or len(self._members) <= max(SHORTLIST_FROM_ROWS, top):
            return self.compare_rows(vector, slice(len(self._members)))
        wanted = self.estimate(vector).shortlist(top)
        if claimed is not None and claimed in self.rows:
            wanted[self.rows[claimed]] = True
        return self.compare_rows(vector, wanted.nonzero()[0])

    def distance(self, walk: Arrays, subject: str) -> float:
        comparison = self.compare_rows(self.vector_of([walk]), np.array([self.rows[subject]]))
        return float(comparison.cues[0] @ self._shares)

    def vector_of(self, probe: Sequence[Arrays]) -> Floats:
        passes = self._unit(self._embedding.embed(probe))
        [vector] = passes if len(probe) == 1 else self._unit(passes.sum(axis=0, keepdims=True))
        return np.asarray(vector)

    def estimate(self, vector: Floats) -> Estimate:
        count = len(self._members)
        codes, scales = self._codes.covering(count), self._code_scales.covering(count)
        cosines = block_products(codes, scales, vector, self._edges)
        return Estimate(self._weights, self._embedding.cues(cosines)[:, :count])

    def compare_rows(self, vector: Floats, rows: Ints | slice) -> Comparison:
        """The ranges are those of these rows."""
        sums = self._sums[rows]
        lengths = self._lengths(sums)
        cosines = self._by_block(sums * vector) / lengths
        cues = np.maximum(self._embedding.cues(cosines.T), 0).T
        # Seen from the centre, everybody near a remote subject lies at a small angle to it: all
        # who pass the one camera that it alone was enrolled with, say. So its angles count more.
        remoteness = np.maximum(lengths / self._gains[rows] / self._embedding.usual_lengths, 1)
        distances = cues @ self._shares * np.vecdot(remoteness, remoteness) / remoteness.shape[1]
        ids = self._members.subjects
        subjects = ids[rows] if isinstance(rows, slice) else [ids[row] for row in rows.tolist()]
        return Comparison(subjects, self._embedding.weights, cues, ranges_of(cues), distances)

    def _encode(self, rows: Ints) -> None:
        templates = self._unit(self._sums[rows])
        scales = np.maximum.reduceat(np.abs(templates), self._edges[:-1], axis=1) / 127 + 1e-12
        self._codes[rows] = np.rint(templates / scales.repeat(self._embedding.blocks, axis=1))
        self._code_scales[rows] = scales

    def _unit(self, vectors: Floats) -> Floats:
        vectors = vectors.astype(np.float32, copy=False)
        return vectors / self._lengths(vectors).repeat(self._embedding.blocks, axis=1)

    def _lengths(self, vectors: Floats) -> Floats:
        return np.sqrt(self._by_block(vectors * vectors)) + np.float32(1e-12)

    def _by_block(self, products: Floats) -> Floats:
        return np.asarray(np.add.reduceat(products, self._edges[:-1], axis=1))
