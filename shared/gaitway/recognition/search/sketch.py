"""A sketch of a large `nambiar` gallery, with which a search reads a seventh as many bytes.

Min-max needs each feature's exact range before any walk can be scored. Boxes around neighbouring
values give that from a few of them. A pass over one byte a feature then bounds every walk's score
from below, and only those that may rank are scored exactly.

Both work along each feature's main column. Units make a signal's mean and variance differ so
widely in spread that one of the two is most of its distance.
"""

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.search.kernels import extremes, weighted_gaps
from gaitway.recognition.search.storage import Tiles
from gaitway.skeleton.features import FEATURES, SCALARS, SIGNALS

LEAF_POINTS = 256
_ROWS_AT_ONCE = 8_192


class Sketch:
    """Of the rows as they were when it was made. It stays right for those that have not changed."""

    def __init__(self, walks: Floats) -> None:
        self.rows = len(walks)
        # Outliers get the last code: that only shortens gaps, and leaves the rest finer steps.
        sample = walks[:: max(len(walks) // _ROWS_AT_ONCE, 1)]
        low, high = np.quantile(sample, [0.002, 0.998], axis=0).astype(np.float32)
        first = np.arange(len(FEATURES))
        second = np.where(first < len(SCALARS), first, first + len(SIGNALS))
        self._main = np.where((high - low)[first] >= (high - low)[second], first, second)
        self._minor = first + second - self._main
        self._low, self._steps = low[self._main], (high - low)[self._main] / 255 + np.float32(1e-12)
        self._codes = Tiles(len(FEATURES), np.uint8)
        for start in range(0, len(walks), _ROWS_AT_ONCE):
            codes = self._encode(walks[start : start + _ROWS_AT_ONCE])
            self._codes[start + np.arange(len(codes))] = codes
        self._leaves = [_leaves(*plane) for plane in self._planes(walks)]

    def ranges(self, walks: Floats, probe: Floats) -> Floats:
        """(2, features): each feature's least and greatest distance from the probe."""
        each = zip(self._planes(walks), self._leaves, self._planes(probe[None]), strict=True)
        squared = [extremes(*plane, *leaves, x[0], y[0]) for plane, leaves, (x, y) in each]
        return np.sqrt(np.array(squared, np.float32).T)

    def bounds(self, probe: Floats, scales: Floats) -> tuple[Ints, float, float]:
        """Whole numbers for all rows, a unit and an offset: `number * unit - offset` is never more
        than the row's sum of distances times `scales`."""
        weights = scales * self._steps
        unit = float(weights.max()) / 255 + 1e-30
        codes = self._codes.covering(self.rows)
        totals = weighted_gaps(codes, self._encode(probe), (weights / unit).astype(np.uint8))
        # Rounding both sides to codes widens a gap by one step at most.
        return totals[: self.rows], 64 * unit, float(weights.sum())

    def _encode(self, vectors: Floats) -> np.ndarray:
        codes = (vectors[..., self._main] - self._low) / self._steps
        return np.asarray(codes.clip(0, 255).astype(np.uint8))

    def _planes(self, walks: Floats) -> list[tuple[Floats, Floats]]:
        """Each feature's main and minor column; a scalar's minor one is all zeros."""
        zeros = np.lib.stride_tricks.as_strided(np.zeros(1, np.float32), [len(walks)], [0])
        return [
            (walks[:, main], zeros if main == minor else walks[:, minor])
            for main, minor in zip(self._main.tolist(), self._minor.tolist(), strict=True)
        ]


def _leaves(xs: Floats, ys: Floats) -> tuple[Ints, Floats]:
    """The rows in the order of x, in leaves; and each leaf's box."""
    xs, ys = xs.copy(), ys.copy()
    leaves = np.pad(xs.argsort(), (0, -len(xs) % LEAF_POINTS), "edge").reshape(-1, LEAF_POINTS)
    ends = [end(axis=1) for values in (xs[leaves], ys[leaves]) for end in (values.min, values.max)]
    return leaves.astype(np.int32), np.array(ends)
