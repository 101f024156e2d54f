"""From rough distances to all subjects, the few that must be worked out exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.fusion import anchored, ranges_of, scales_of

ROUNDING_MARGIN = 0.008
"""Many times the error that eight-bit templates put into a cue's distance."""
_STRETCHES = 32


@dataclass(frozen=True, eq=False)
class Estimate:
    """One probe against all rows of a table. weights: (cues,). cues: (cues, rows)."""

    weights: Floats
    cues: Floats

    @cached_property
    def ranges(self) -> Floats:
        return ranges_of(self.cues.T)

    def shortlist(self, top: int) -> Bools:
        """Every row that may be among the nearest, or be a cue's nearest or farthest."""
        scales = self.weights * scales_of(self.ranges)
        wanted = _near_the_top(scales @ self.cues, top, scales.sum())
        for cue, (least, greatest) in zip(self.cues, self.ranges.T.tolist(), strict=True):
            wanted |= cue <= least + ROUNDING_MARGIN
            wanted[_farthest(cue, greatest)] = True
        return wanted


def shortlist_together(kinds: Sequence[tuple[Estimate, Ints, float | None]], top: int) -> Bools:
    """By subjects' numbers. The nearest by several kinds together need not be near by any one.

    kinds: each one's estimate, the numbers of its rows, and its anchor.
    """
    size = 1 + max(int(numbers.max()) for _, numbers, _ in kinds)
    totals, weights = np.zeros((2, size), np.float32)
    wanted, steepest = np.zeros(size, bool), 0.0
    for estimate, numbers, anchor in kinds:
        ranges = anchored(estimate.ranges, anchor)
        scales = (estimate.weights * scales_of(ranges)).astype(np.float32)
        np.add.at(totals, numbers, scales @ estimate.cues - np.float32(scales @ ranges[0]))
        np.add.at(weights, numbers, estimate.weights.sum())
        wanted[numbers[estimate.shortlist(top)]] = True
        steepest = max(steepest, scales.sum() / estimate.weights.sum())
    distances = np.divide(totals, weights, np.full_like(totals, np.inf), where=weights > 0)
    return wanted | _near_the_top(distances, top, steepest)


def _farthest(cue: Floats, greatest: float) -> Ints:
    """A silhouette's cues stop at 1, and half of a gallery lies at that limit or just under it.
    Rounding hardly moves those, so the farthest of each of a few stretches stand for them all."""
    is_far = cue >= greatest - ROUNDING_MARGIN
    if np.count_nonzero(is_far) <= 4 * _STRETCHES:
        return is_far.nonzero()[0]
    length = len(cue) // _STRETCHES
    places = cue[: length * _STRETCHES].reshape(_STRETCHES, length).argmax(axis=1)
    return np.append(places + length * np.arange(_STRETCHES), cue.argmax())


def _near_the_top(totals: Floats, top: int, scale: float) -> Bools:
    """scale: how far a total moves when all its cues move by 1."""
    best = totals
    if len(totals) > 32 * top:
        # The best of each 16 is quicker to go through, and each is still a different row.
        best = totals[: len(totals) // 16 * 16].reshape(16, -1).min(axis=0)
    last = min(top, len(best) - 1)
    return np.asarray(totals <= np.partition(best, last)[last] + ROUNDING_MARGIN * scale)
