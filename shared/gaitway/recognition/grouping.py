"""Sorts a subject's walks into groups of alike ones, and says which groups may give the name.

The mean of unlike walks lies near everybody. So each group is a template of its own, and a person
of its own to the fit.
"""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Bools, Floats, Ints


def group_alike(distances: Floats) -> Ints:
    """Returns each walk's group, numbered from 0, by average linkage up to a distance of 1."""
    if (distances <= 1).all():
        return np.zeros(len(distances), int)
    from scipy.cluster.hierarchy import fcluster, linkage

    pairs = distances[np.triu_indices(len(distances), 1)].clip(0, 1e9)
    return np.asarray(fcluster(linkage(pairs, "average"), 1, "distance") - 1, int)


def group_across(distances: Floats, viewpoints: Ints) -> Ints:
    """Groups the walks of each viewpoint, since only those can be compared. The groups that hold
    most of their viewpoint's walks are then taken for one person's, and joined."""
    if not viewpoints.any():
        return group_alike(distances)
    groups = np.empty(len(viewpoints), int)
    for viewpoint in np.unique(viewpoints):
        own = np.flatnonzero(viewpoints == viewpoint)
        alike = group_alike(distances[np.ix_(own, own)])
        groups[own] = np.where(2 * np.bincount(alike)[alike] > len(own), -1, own[alike])
    return np.unique(groups, return_inverse=True)[1]


def doubted_groups(groups: Ints, same_view: Bools, settled: Sequence[bool]) -> set[int]:
    """Returns the groups that may show somebody other than the subject.

    A group is in doubt if it shares a view with another, since only another view would explain why
    the two are unlike. It is cleared by a walk that an admin has settled, or else, where none of
    its rivals has one, by holding more walks than they do together.

    same_view: (walks, walks).
    """
    doubted = set()
    for group in np.unique(groups).tolist():
        own = groups == group
        rivals = ~own & same_view[own].any(axis=0)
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
