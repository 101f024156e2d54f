"""Sorts a subject's walks into groups of alike ones, and says which groups may give the name.

The mean of unlike walks lies near everybody. So each group is a template of its own, and a person
of its own to the fit.
"""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats, Ints


def group_alike(distances: Floats) -> Ints:
    """Returns each walk's group, numbered from 0, by average linkage up to a distance of 1."""
    if (distances <= 1).all():
        return np.zeros(len(distances), int)
    from scipy.cluster.hierarchy import fcluster, linkage

    pairs = distances[np.triu_indices(len(distances), 1)].clip(0, 1e9)
    return np.asarray(fcluster(linkage(pairs, "average"), 1, "distance") - 1, int)


def doubted_groups(groups: Ints, views: Sequence[str | None], settled: Sequence[bool]) -> set[int]:
    """Returns the groups that may show somebody other than the subject.

    A group is in doubt if it shares a view with another, since only another view would explain why
    the two are unlike. It is cleared by a walk that an admin has settled, or else, where none of
    its rivals has one, by holding more walks than they do together.

    views: what each walk shows of the walker; None where that is unknown.
    """
    doubted = set()
    for group in np.unique(groups).tolist():
        own = groups == group
        seen = {view for view, is_own in zip(views, own, strict=True) if is_own}
        rivals = ~own & [None in seen or view is None or view in seen for view in views]
        outvoted = rivals.sum() >= own.sum() or (rivals & settled).any()
        if outvoted and not (own & settled).any():
            doubted.add(group)
    return doubted


def follow_each_other(groups: Ints) -> bool:
    """Returns whether a recording has several passes of one group, and then several of another.

    One odd pass is more often a poor one, and groups that alternate are more often two directions.
    """
    places = [np.flatnonzero(groups == group) for group in np.flatnonzero(np.bincount(groups) > 1)]
    return any(first[-1] < second[0] for first in places for second in places)
