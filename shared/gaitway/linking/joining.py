"""When a walk joins or leaves a visitor: average linkage, taken one walk at a time."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from gaitway.linking.clustering import LEAST_ODDS, bounded
from gaitway.linking.index import LinkIndex
from gaitway.linking.odds import chance

Key = TypeVar("Key", bound=Hashable)

NEIGHBOURS = 20
MOST_SCORED = 50
"""Only so many of a group's newest walks are compared."""
LEAD = 1.0
"""The odds by which a group must beat a rival that is known to be somebody else."""

_LEAST_SAME = float(chance(np.array(LEAST_ODDS)))


def join(
    index: LinkIndex,
    walk_id: str,
    groups_of: Callable[[list[str]], Mapping[Key, Collection[str]]],
) -> list[Key]:
    """Returns the other groups that show one person with a held walk and its own, likeliest first.

    groups_of: takes the ids of the alike walks, and returns the linkable groups that hold any of
        them or the walk itself, each with its newest walk last.
    """
    alike = [each.id for each in index.similar(walk_id, NEIGHBOURS) if each.same >= _LEAST_SAME]
    groups = {
        key: held
        for key, walks in groups_of(alike).items()
        if (held := [each for each in walks if each in index])
    }
    own = next((groups.pop(key) for key in list(groups) if walk_id in groups[key]), [walk_id])

    def odds(key: Key) -> float:
        return _mean_odds(index, own, groups[key])

    first = {key: odds(key) for key in groups if not index.were_together(own, groups[key])}
    likely = sorted((key for key in first if first[key] >= LEAST_ODDS), key=lambda k: -first[k])
    joined = []
    for key in likely:
        rivals = [each for k in likely if first[k] > first[key] - LEAD for each in groups[k]]
        if odds(key) >= LEAST_ODDS and not index.were_together(groups[key], own + rivals):
            own = groups[key] + own
            joined.append(key)
    return joined


def is_stray(index: LinkIndex, walk_id: str, group: Sequence[str]) -> bool:
    """Returns whether a held walk's mean odds with its group have fallen below `-LEAST_ODDS`.

    A new site's first links rest on a fit of very few walks, and a later fit may know better.
    """
    others = [each for each in group if each != walk_id and each in index]
    return bool(others) and _mean_odds(index, [walk_id], others) < -LEAST_ODDS


def _mean_odds(index: LinkIndex, first: Sequence[str], second: Sequence[str]) -> float:
    return float(bounded(index.odds(first[-MOST_SCORED:], second[-MOST_SCORED:])).mean())
