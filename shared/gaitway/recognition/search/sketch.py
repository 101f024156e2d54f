"""The search of `nambiar`, which reads one byte for each feature of each walk.

Min-max needs each feature's exact range before any walk can be scored. Bounding boxes around
neighbouring values give that from a few walks. A pass over the bytes then bounds every walk's score
from below, and only those that may rank are scored exactly. For a signal, the byte holds
whichever of its mean and its deviation varies more.
"""

import threading
from collections.abc import Callable
from math import ceil

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.fusion import ranges_of, scales_of
from gaitway.recognition.search.selection import covering_the_least
from gaitway.recognition.search.storage import Tiles
from gaitway.skeleton.features import FEATURES, SCALARS, SIGNALS

LEAF_POINTS = 256
MOST_CHANGED_ROWS = 2_048
_TRIED_FOR_EACH = 4
_ROWS_AT_ONCE = 8_192


class SketchSearch:
    """distances: the paper's equation 6. verdict_scales: each feature's weight in the verdict."""

    def __init__(
        self, distances: Callable[[Floats, Floats], Floats], verdict_scales: Floats
    ) -> None:
        self._distances, self._verdict_scales = distances, verdict_scales
        # The first search makes the sketch, so a site that keeps to `fused` pays nothing for it.
        self._sketch: _Sketch | None = None
        self._sketching = threading.Lock()
        self._changed: set[int] = set()

    def note_changes(self, templates: Floats, rows: Ints) -> None:
        """Changed rows are scored one by one, until a new sketch would be cheaper."""
        if self._sketch:
            self._changed.update(rows.tolist())
            if len(self._changed) > max(MOST_CHANGED_ROWS, self._sketch.rows / 200):
                self._sketch, self._changed = None, set()

    def shortlist(self, templates: Floats, probe: Floats, top: int, near: float) -> Ints:
        with self._sketching:
            sketch = self._sketch = self._sketch or _Sketch(templates)
        changed = np.array([row for row in self._changed if row < len(templates)], int)
        ends = np.append(sketch.extremes(templates, probe), changed)
        rank_scales = scales_of(ranges_of(self._distances(probe, templates[ends])))
        rows = np.union1d(ends, self._nearest(sketch, templates, probe, rank_scales, top))
        if (self._distances(probe, templates[rows]) @ self._verdict_scales).min() > near:
            return rows
        return np.union1d(rows, self._nearest(sketch, templates, probe, self._verdict_scales, top))

    def _nearest(
        self, sketch: "_Sketch", templates: Floats, probe: Floats, scales: Floats, top: int
    ) -> Ints:
        """Returns the sketched rows whose sums of scaled distances may be among the `top` least."""
        bounds, unit, offset = sketch.bounds(probe, scales)

        def scored(most: float) -> tuple[Ints, Floats]:
            rows = np.flatnonzero(bounds[: len(templates)] <= int(min(most, 0xFFFF)))
            return rows, self._distances(probe, templates[rows]) @ scales

        # Any `top` rows give a total that no row beyond them can beat. Likely rows give a low one.
        _, totals = scored(covering_the_least(bounds[: len(templates)], _TRIED_FOR_EACH * top))
        worst = float(np.sort(totals)[:top][-1]) + 1e-4 if len(totals) >= top else np.inf
        rows, totals = scored((worst + offset) / unit)
        return np.asarray(rows[totals <= worst])


class _Sketch:
    """Summarises the rows as they were when it was made, and stays right for unchanged ones."""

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

    def extremes(self, walks: Floats, probe: Floats) -> Ints:
        """Returns the rows that are nearest to the probe, and farthest from it, in each feature."""
        from gaitway.recognition.search.kernels import extremes

        each = zip(self._planes(walks), self._leaves, self._planes(probe[None]), strict=True)
        return np.ravel([extremes(*plane, *leaves, x[0], y[0]) for plane, leaves, (x, y) in each])

    def bounds(self, probe: Floats, scales: Floats) -> tuple[Ints, float, float]:
        """Returns a whole number for each row, a unit and an offset. `number * unit - offset` is
        never more than the row's sum of distances times `scales`."""
        from gaitway.recognition.search.kernels import weighted_gaps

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
        """Returns each feature's main and minor column. A scalar's minor one is all zeros."""
        zeros = np.lib.stride_tricks.as_strided(np.zeros(1, np.float32), [len(walks)], [0])
        return [
            (walks[:, main], zeros if main == minor else walks[:, minor])
            for main, minor in zip(self._main.tolist(), self._minor.tolist(), strict=True)
        ]


def _leaves(xs: Floats, ys: Floats) -> tuple[Ints, Floats]:
    """Returns the rows in leaves of neighbouring points, and each leaf's bounding box.

    It is sort-tile-recursive packing: strips by x, each sorted by y, so that the boxes are square.
    """
    xs, ys = xs.copy(), ys.copy()
    tall = float(ys.std() / (xs.std() + 1e-12))
    strip_points = LEAF_POINTS * ceil((len(xs) / LEAF_POINTS * min(tall, 1)) ** 0.5 + 1e-9)
    strips = np.pad(xs.argsort(), (0, -len(xs) % strip_points), "edge").reshape(-1, strip_points)
    leaves = np.take_along_axis(strips, ys[strips].argsort(), axis=1).reshape(-1, LEAF_POINTS)
    ends = [end(axis=1) for values in (xs[leaves], ys[leaves]) for end in (values.min, values.max)]
    return leaves.astype(np.int32), np.array(ends)
