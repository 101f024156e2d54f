"""One pass over a large gallery. A kernel only shortlists: the plain formula gives the answer."""

from functools import partial

import numpy as np
from numba import njit

from gaitway.recognition.search.storage import TILE_ROWS

# Given signatures compile at import, or load from the cache, and never at a first call.
_kernel = partial(njit, nogil=True, fastmath=True, cache=True)


@_kernel("f4[:, ::1](i1[:, :, ::1], f4[::1], i8[::1])")
def block_products(tiles: np.ndarray, probe: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(blocks, rows): the probe's dot product with each row, over each block of columns."""
    products = np.empty((len(edges) - 1, len(tiles) * TILE_ROWS), np.float32)
    sums = np.empty(TILE_ROWS, np.float32)
    for number in range(len(tiles)):
        tile = tiles[number]
        for block in range(len(edges) - 1):
            sums[:] = 0
            column, stop = edges[block], edges[block + 1]
            while column + 4 <= stop:
                a, b, c, d = tile[column], tile[column + 1], tile[column + 2], tile[column + 3]
                p, q, r, s = probe[column], probe[column + 1], probe[column + 2], probe[column + 3]
                for row in range(TILE_ROWS):
                    sums[row] += (p * np.float32(a[row]) + q * np.float32(b[row])) + (
                        r * np.float32(c[row]) + s * np.float32(d[row])
                    )
                column += 4
            for rest in range(column, stop):
                a, p = tile[rest], probe[rest]
                for row in range(TILE_ROWS):
                    sums[row] += p * np.float32(a[row])
            done = products[block, number * TILE_ROWS :]
            for row in range(TILE_ROWS):
                done[row] = sums[row]
    return products


@_kernel("Tuple((f4[::1], f4[:, ::1]))(f4[:, :, ::1], i8, f4[::1], f4[::1])")
def weighted_distances(
    tiles: np.ndarray, rows: int, probe: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's weighted sum of feature distances, and each feature's least and greatest.

    The columns are the scalars, then the signals' means, then their variances.
    """
    features = len(weights)
    signals = len(probe) - features
    totals = np.zeros(rows, np.float32)
    distances = np.empty(TILE_ROWS, np.float32)
    # Floats that are not negative sort as their bits do, and only integer extremes vectorise.
    bits = distances.view(np.int32)
    ranges = np.zeros((2, features), np.int32)
    ranges[0] = np.iinfo(np.int32).max
    for number in range(len(tiles)):
        total = totals[number * TILE_ROWS : (number + 1) * TILE_ROWS]
        for feature in range(features):
            x, at_x, weight = tiles[number, feature], probe[feature], weights[feature]
            if feature < features - signals:
                for row in range(len(total)):
                    distances[row] = abs(x[row] - at_x)
            else:
                y, at_y = tiles[number, feature + signals], probe[feature + signals]
                for row in range(len(total)):
                    across, along = x[row] - at_x, y[row] - at_y
                    distances[row] = np.sqrt(across * across + along * along)
            least, greatest = ranges[0, feature], ranges[1, feature]
            for row in range(len(total)):
                total[row] += weight * distances[row]
                least, greatest = min(least, bits[row]), max(greatest, bits[row])
            ranges[0, feature], ranges[1, feature] = least, greatest
    return totals, ranges.view(np.float32)
