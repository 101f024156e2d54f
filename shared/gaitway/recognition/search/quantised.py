"""The search of `fused`: one pass over eight-bit copies of the templates estimates every cue."""

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.embedding import Embedding
from gaitway.recognition.fusion import ranges_of, scales_of
from gaitway.recognition.search.storage import Tiles, with_room

ROUNDING_MARGIN = 0.008
"""It is many times the error that eight-bit templates put into a cue's distance."""
_STRETCHES = 32


class QuantisedSearch:
    """Takes vectors that are a unit embedding followed by a factor for its distances."""

    def __init__(self, embedding: Embedding) -> None:
        self._embedding, self._edges = embedding, embedding.edges
        self._codes = Tiles(self._edges[-1], np.int8)
        self._scales = Tiles(len(embedding.blocks), np.float32)
        self._cohort_factors = np.zeros(0, np.float32)

    def note_changes(self, templates: Floats, rows: Ints) -> None:
        units = templates[rows, : self._edges[-1]]
        scales = np.maximum.reduceat(np.abs(units), self._edges[:-1], axis=1) / 127 + 1e-12
        self._codes[rows] = np.rint(units / scales.repeat(np.diff(self._edges), axis=1))
        self._scales[rows] = scales
        self._cohort_factors = with_room(self._cohort_factors, int(rows.max()) + 1)
        self._cohort_factors[rows] = templates[rows, self._edges[-1]]

    def shortlist(self, templates: Floats, probe: Floats, top: int, near: float) -> Ints:
        embedding, count = self._embedding, len(templates)
        cosines = self._cosines(probe, count)
        cues = embedding.cues(cosines)
        ends = np.concatenate([_ends(cue) for cue in cues])
        scales = embedding.shares * scales_of(ranges_of(cues[:, ends].T))
        wanted = _near_the_top(scales @ cues, top, scales.sum())
        wanted[ends] = True
        rows, factors = np.flatnonzero(wanted), self._cohort_factors[:count]
        distances = embedding.distances(cosines[:, rows]) * factors[rows] - ROUNDING_MARGIN
        if distances.min() * probe[self._edges[-1]] > near:
            return rows
        return np.flatnonzero(wanted | self._near_by_distance(cosines, top))

    def nearest(self, count: int, probe: Floats, top: int) -> Ints:
        """Returns those of the first `count` rows that may be among the `top` by distance alone."""
        return np.flatnonzero(self._near_by_distance(self._cosines(probe, count), top))

    def _cosines(self, probe: Floats, count: int) -> Floats:
        from gaitway.recognition.search.kernels import block_products

        codes, code_scales = self._codes.covering(count), self._scales.covering(count)
        return np.asarray(block_products(codes, code_scales, probe, self._edges)[:, :count])

    def _near_by_distance(self, cosines: Floats, top: int) -> Bools:
        distances = self._embedding.distances(cosines)
        distances *= self._cohort_factors[: len(distances)]
        return _near_the_top(distances, top, 1)


def _ends(cue: Floats) -> Ints:
    """Returns rows that may hold the cue's least or its greatest distance.

    A silhouette's cues stop at 1, and half of a gallery lies at that limit or just under it.
    Rounding hardly moves those, so the farthest of each of a few stretches stand for them all.
    """
    nearest = np.flatnonzero(cue <= cue.min() + ROUNDING_MARGIN)
    farthest = np.flatnonzero(cue >= cue.max() - ROUNDING_MARGIN)
    if len(farthest) <= 4 * _STRETCHES:
        return np.append(nearest, farthest)
    length = len(cue) // _STRETCHES
    places = cue[: length * _STRETCHES].reshape(_STRETCHES, length).argmax(axis=1)
    return np.concatenate([nearest, places + length * np.arange(_STRETCHES), [cue.argmax()]])


def _near_the_top(totals: Floats, top: int, scale: float) -> Bools:
    """Marks the rows that may be among the `top` least. A total moves by `scale` when all its cues
    move by 1."""
    best = totals
    if len(totals) > 32 * top:
        # The best of each 16 is quicker to go through, and each is still a different row.
        best = totals[: len(totals) // 16 * 16].reshape(16, -1).min(axis=0)
    last = min(top, len(best) - 1)
    return np.asarray(totals <= np.partition(best, last)[last] + ROUNDING_MARGIN * scale)
