"""The search of `fused`: one pass over eight-bit copies of the templates estimates every cue."""

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.embedding import Embedding
from gaitway.recognition.fusion import ranges_of, scales_of
from gaitway.recognition.search.selection import covering_the_least
from gaitway.recognition.search.storage import Tiles, with_room

CODE_OF_ONE = 127
ROUNDING_MARGIN = 0.02
"""Rounding both sides to codes gives a cosine an error with a standard deviation of 0.003."""
_STRETCHES = 32


class QuantisedSearch:
    """Takes vectors that are a unit embedding followed by a factor for its distances."""

    def __init__(self, embedding: Embedding) -> None:
        self._embedding, self._edges = embedding, embedding.edges
        self._codes = Tiles(self._edges[-1], np.int8)
        self._cohort_factors = np.zeros(0, np.float32)

    def note_changes(self, templates: Floats, rows: Ints) -> None:
        self._codes[rows] = self._encode(templates[rows])
        self._cohort_factors = with_room(self._cohort_factors, int(rows.max()) + 1)
        self._cohort_factors[rows] = templates[rows, self._edges[-1]]

    def shortlist(self, templates: Floats, probe: Floats, top: int, near: float) -> Ints:
        embedding, count = self._embedding, len(templates)
        similarities = self._similarities(probe, count)
        cues = embedding.cues(similarities)
        ends = np.concatenate([_ends(cue) for cue in cues])
        scales = embedding.shares * scales_of(ranges_of(cues[:, ends].T))
        wanted = _near_the_top(scales @ cues, top, scales.sum())
        wanted[ends] = True
        rows, factors = np.flatnonzero(wanted), self._cohort_factors[:count]
        distances = embedding.distances(similarities[:, rows]) * factors[rows] - ROUNDING_MARGIN
        if distances.min() * probe[self._edges[-1]] > near:
            return rows
        return np.flatnonzero(wanted | self._near_by_distance(similarities, top))

    def nearest(self, count: int, probe: Floats, top: int) -> Ints:
        """Returns those of the first `count` rows that may be among the `top` by distance alone."""
        return np.flatnonzero(self._near_by_distance(self._similarities(probe, count), top))

    def _similarities(self, probe: Floats, count: int) -> Floats:
        from gaitway.recognition.search.kernels import similarities

        tiles, runs = self._codes.covering(count), np.array(self._embedding.runs, np.int64)
        found = similarities(tiles, self._encode(probe), CODE_OF_ONE**-2, self._edges, runs)
        return np.asarray(found[:, :count])

    def _encode(self, vectors: Floats) -> np.ndarray:
        return np.asarray(np.rint(CODE_OF_ONE * vectors[..., : self._edges[-1]]).astype(np.int8))

    def _near_by_distance(self, similarities: Floats, top: int) -> Bools:
        distances = self._embedding.distances(similarities)
        distances *= self._cohort_factors[: len(distances)]
        return _near_the_top(distances, top, 1)


def _ends(cue: Floats) -> Ints:
    """Returns rows that may hold the cue's least or its greatest distance.

    A silhouette's cues stop at 1, and half of a gallery lies at that limit or just under it.
    Rounding hardly moves those, so the farthest of each of a few stretches stand for them all.
    """
    nearest = np.flatnonzero(cue <= cue.min() + ROUNDING_MARGIN)
    farthest = cue.argmax()
    is_far = cue >= cue[farthest] - ROUNDING_MARGIN
    if np.count_nonzero(is_far) <= 16 * _STRETCHES:
        return np.append(nearest, np.flatnonzero(is_far))
    length = len(cue) // _STRETCHES
    places = cue[: length * _STRETCHES].reshape(_STRETCHES, length).argmax(axis=1)
    return np.concatenate([nearest, places + length * np.arange(_STRETCHES), [farthest]])


def _near_the_top(totals: Floats, top: int, scale: float) -> Bools:
    """Marks the rows that may be among the `top` least. A total moves by `scale` when all its cues
    move by 1."""
    return totals <= covering_the_least(totals, top + 1) + ROUNDING_MARGIN * float(scale)
