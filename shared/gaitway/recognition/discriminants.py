"""Linear discriminants: the directions in which people differ more than one person's walks do."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitway.arrays import Floats, Ints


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
    def of(cls, rows: Floats, classes: Ints) -> Self:
        _, people = np.unique(classes, return_inverse=True)
        means = class_means(rows, people)
        residuals = rows - means[people]
        centre = means.mean(axis=0)
        return cls(centre, means - centre, residuals.T @ residuals / len(rows))


def class_means(rows: Floats, classes: Ints) -> Floats:
    """Returns the mean of each class's rows, in the order of the classes' numbers."""
    order = np.argsort(classes, kind="stable")
    _, starts, counts = np.unique(classes[order], return_index=True, return_counts=True)
    return np.asarray(np.add.reduceat(rows[order], starts) / counts[:, None].astype(rows.dtype))


def discriminants(
    within: Floats, between: Floats, shrinkage: float, count: int
) -> tuple[Floats, Floats]:
    """Returns the best `count` directions as columns, and the ratio of between-person to
    within-person variance along each. The within-person variance is 1 along all of them.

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
