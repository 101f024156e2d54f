"""Sorts walks into people, by agglomerative clustering on the odds of each pair."""

from typing import Literal

import numpy as np

from gaitway.arrays import Floats, Ints

LEAST_ODDS = 0.55
"""Two groups of walks are merged when their mean log10 odds reach this, about 3.5 to 1."""
MOST_ODDS = 3.0
"""No pair counts for more than this either way, so that one cannot decide for a whole group."""


def bounded(odds: Floats) -> Floats:
    """Walks that cannot be compared have odds of NaN, which count against them."""
    return np.nan_to_num(odds, nan=-MOST_ODDS).clip(-MOST_ODDS, MOST_ODDS)


def cluster(odds: Floats, linkage: Literal["average", "complete"] = "average") -> Ints:
    """Takes (walks, walks), and returns each walk's person, numbered from 0 as they come.

    linkage: whether a group's pairs must reach `LEAST_ODDS` on average, or every one of them.
    """
    if len(odds) < 2:
        return np.zeros(len(odds), int)
    from sklearn.cluster import AgglomerativeClustering

    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage=linkage, distance_threshold=MOST_ODDS - LEAST_ODDS
    )
    labels = clustering.fit_predict(MOST_ODDS - bounded(odds)).tolist()
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return np.array([numbers[label] for label in labels])
