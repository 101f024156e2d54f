"""What each viewpoint does to everybody's features: an offset, which outweighs a person's own."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.discriminants import class_means
from gaitway.recognition.silhouettes.viewpoints import ANGLES_DEG, numbers_of

PRIOR_PEOPLE = 0.5
"""An offset is shrunk as if this many more people had shown that there is none."""


@dataclass(frozen=True, eq=False)
class OffsetRegression:
    """A ridge regression on the viewpoint's vector, with a random effect for each person. So those
    whom several cameras have seen count most, and a new camera gets the offset of its angle.

    classes: each walk's person at one viewpoint, numbered from 0.
    people: the person of each of those classes, numbered from 0.
    people_seen: how many people each viewpoint has seen.
    """

    classes: Ints
    people: Ints
    people_seen: Ints
    _regressors: Floats
    _solution: Floats

    @classmethod
    def of(cls, views: Floats, people: Ints) -> Self:
        """Takes each walk's viewpoint as a vector, and its person."""
        classes, people = by_viewpoint(views, np.unique(people, return_inverse=True)[1])
        means, counts = class_means(regressors(views), classes), np.bincount(people)
        weighted = means - (class_means(means, people) * (counts / (counts + 1))[:, None])[people]
        ridge = np.diag([0] + [PRIOR_PEOPLE] * views.shape[1])
        solution = np.linalg.solve(weighted.T @ means + ridge, weighted.T)
        seen = np.bincount(numbers_of(means[:, 1:]), minlength=views.shape[1] - len(ANGLES_DEG))
        return cls(classes, people, seen, regressors(views), solution.astype(np.float32))

    def fit(self, rows: Floats) -> tuple[Floats, Floats]:
        """Takes each walk's features. Returns the coefficients, and each walk's offset."""
        coefficients = self._solution @ class_means(rows, self.classes)
        return coefficients, self._regressors @ coefficients


def regressors(views: Floats) -> Floats:
    return np.hstack([np.ones((len(views), 1), np.float32), views])


def by_viewpoint(views: Floats, groups: Ints) -> tuple[Ints, Ints]:
    """Splits groups of walks by viewpoint. Returns each walk's part, and each part's group."""
    keys = groups * views.shape[1] + numbers_of(views)
    keys, parts = np.unique(keys, return_inverse=True)
    return parts, keys // views.shape[1]
