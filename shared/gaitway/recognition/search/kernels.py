"""Compiled passes over a large gallery. Importing this module loads Numba and compiles them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from gaitway.recognition.search.storage import TILE_ROWS

Function = TypeVar("Function", bound=Callable[..., Any])


def _kernel(takes: str) -> Callable[[Function], Function]:
    """Compiles for the argument types `takes` alone, so that no later call has to compile."""

    def build(function: Function, cache: bool = True) -> Function:
        try:
            return cast(Function, njit(takes, nogil=True, fastmath=True, cache=cache)(function))
        except RuntimeError:  # This user may write to no folder at all.
            if not cache:
                raise
            return build(function, cache=False)

    return build


@_kernel("(i1[:, ::1], i1[::1], i2[::1])")
def _dot_products(columns: np.ndarray, probe: np.ndarray, sums: np.ndarray) -> None:
    """Writes each row's product to `sums`. A vector register holds twice as many 16-bit sums as
    floats."""
    sums[:] = 0
    # Memory feeds several streams faster than one, so four distant columns are read together.
    step = len(probe) // 4
    for first in range(step):
        second, third, fourth = first + step, first + 2 * step, first + 3 * step
        a, b, c, d = columns[first], columns[second], columns[third], columns[fourth]
        p, q, r, s = probe[first], probe[second], probe[third], probe[fourth]
        for row in range(TILE_ROWS):
            sums[row] += p * a[row] + q * b[row] + r * c[row] + s * d[row]
    for rest in range(4 * step, len(probe)):
        a, p = columns[rest], probe[rest]
        for row in range(TILE_ROWS):
            sums[row] += p * a[row]


@_kernel("(i1[:, :, ::1], i1[::1], f4, i8[::1], i8[::1])")
def similarities(
    tiles: np.ndarray, probe: np.ndarray, scale: float, edges: np.ndarray, runs: np.ndarray
) -> np.ndarray:
    """Returns what `Embedding.similarities` does, for each row.

    A cosine is `scale` times a product of codes, which must fit in 16 bits.
    """
    count = len(edges) - 1 - runs.sum() + len(runs)
    found = np.empty((count, len(tiles) * TILE_ROWS), np.float32)
    sums, zero = np.empty(TILE_ROWS, np.int16), np.float32(0)
    for number in range(len(tiles)):
        block = 0
        for place in range(count):
            done = found[place, number * TILE_ROWS : (number + 1) * TILE_ROWS]
            is_run = place < len(runs)
            blocks = runs[place] if is_run else 1
            done[:], share = 0, np.float32(1 / blocks)
            for _ in range(blocks):
                start, stop = edges[block], edges[block + 1]
                _dot_products(tiles[number, start:stop], probe[start:stop], sums)
                block += 1
                for row in range(TILE_ROWS):
                    cosine = np.float32(sums[row]) * scale
                    done[row] += share * cosine * max(cosine, zero) if is_run else cosine
    return found


@_kernel("(u1[:, :, ::1], u1[::1], u1[::1])")
def weighted_gaps(tiles: np.ndarray, probe: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Returns, for each row, a 64th of the weighted sum of its codes' gaps from the probe's.
    The columns must be an even number.

    Numba widens every integer to 64 bits. The masks let the compiler narrow them again, so that a
    vector register holds as many as it can.
    """

    def gap(code: int, at: int, weight: int) -> int:
        return ((((max(code, at) - min(code, at)) & 0xFF) * weight) & 0xFFFF) >> 6

    half = len(probe) // 2
    totals = np.empty(len(tiles) * TILE_ROWS, np.uint16)
    sums = np.empty(TILE_ROWS, np.uint16)
    for number in range(len(tiles)):
        sums[:] = 0
        for column in range(half):
            other = column + half
            codes, at, weight = tiles[number, column], probe[column], weights[column]
            others, other_at, other_weight = tiles[number, other], probe[other], weights[other]
            for row in range(TILE_ROWS):
                sums[row] += gap(codes[row], at, weight) + gap(others[row], other_at, other_weight)
        done = totals[number * TILE_ROWS :]
        for row in range(TILE_ROWS):
            done[row] = sums[row]
    return totals


@_kernel("(f4[:], f4[:], i4[:, ::1], f4[:, ::1], f4, f4)")
def extremes(
    xs: np.ndarray, ys: np.ndarray, leaves: np.ndarray, boxes: np.ndarray, x: float, y: float
) -> tuple[int, int]:
    """Returns the rows nearest to and farthest from (x, y), among those that `leaves` name.

    leaves: (leaves, points), rows of neighbouring points; rows past the end are passed over.
    boxes: (4, leaves), the least and greatest x, then y, in each leaf. Few leaves are opened.
    """
    nearest = np.empty(len(leaves), np.float32)
    farthest = np.empty(len(leaves), np.float32)
    zero = np.float32(0)
    for leaf in range(len(leaves)):
        left, right = boxes[0, leaf] - x, x - boxes[1, leaf]
        below, above = boxes[2, leaf] - y, y - boxes[3, leaf]
        across, along = max(left, right, zero), max(below, above, zero)
        nearest[leaf] = across * across + along * along
        across, along = min(left, right), min(below, above)
        farthest[leaf] = across * across + along * along
    # The likeliest two leaves are opened first, so that most of the others can be skipped. Squares
    # are ordered as their bits are, and the search among integers is far quicker.
    first = int(nearest.view(np.int32).argmin()), int(farthest.view(np.int32).argmax())
    least, greatest = np.finfo(np.float32).max, zero
    nearest_row = farthest_row = 0
    for turn in range(-2, len(leaves)):
        leaf = first[turn + 2] if turn < 0 else turn
        if nearest[leaf] < least or farthest[leaf] > greatest:
            for row in leaves[leaf]:
                if row < len(xs):
                    across, along = xs[row] - x, ys[row] - y
                    squared = across * across + along * along
                    if squared < least:
                        least, nearest_row = squared, row
                    if squared > greatest:
                        greatest, farthest_row = squared, row
    return nearest_row, farthest_row
