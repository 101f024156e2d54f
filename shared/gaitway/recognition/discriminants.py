"""Linear discriminants: the directions in which people differ more than one person's walks do."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitway.arrays import Floats


@dataclass(frozen=True, eq=False)
class Scatter:
    """centre: (features,), the mean person.
    offsets: (people, features), each person's mean from there.
    within: (features, features), the covariance about each person's own mean.
    """

    centre: Floats
    offsets: Floats
    within: Floats

    @classmethod
    def of(cls, rows: Floats, subjects: np.ndarray) -> Self:
        """Each subject's rows must be next to each other."""
        starts = np.flatnonzero(np.append(True, subjects[1:] != subjects[:-1]))
        counts = np.diff(starts, append=len(rows))
        means = np.add.reduceat(rows, starts) / counts[:, None].astype(rows.dtype)
        residuals = rows - means.repeat(counts, axis=0)
        centre = means.mean(axis=0)
        return cls(centre, means - centre, residuals.T @ residuals / len(rows))


def discriminants(
    within: Floats, between: Floats, shrinkage: float, count: int
) -> tuple[Floats, Floats]:
    """The best `count` directions as columns, and how people's variance compares with one person's
    along each. One person's is 1 along all of them.

    between: (rows, features); its Gram matrix is the covariance between people.
    shrinkage: the share of each feature's variance that is added to it, as if it were noise.
    """
    from scipy.linalg import cholesky, eigh, solve_triangular

    noise = shrinkage * np.diag(within) + 1e-7
    root = cholesky(within + np.diag(noise), lower=True, check_finite=False)
    whitened = solve_triangular(root, between.T, lower=True, check_finite=False)
    rows = len(between)
    ratios, mixes = eigh(whitened.T @ whitened, subset_by_index=(max(rows - count, 0), rows - 1))
    ratios = np.maximum(ratios[::-1], 1e-6)
    axes = whitened @ mixes[:, ::-1] / np.sqrt(ratios)
    return solve_triangular(root.T, axes, check_finite=False), ratios
