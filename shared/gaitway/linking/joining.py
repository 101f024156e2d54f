"""The rule by which a new walk joins a visitor."""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TypeVar

import numpy as np

from gaitway.linking.index import LinkIndex

Key = TypeVar("Key", bound=Hashable)

NEIGHBOURS = 20
MOST_SCORED = 50
LEAST_ODDS = -2.5


def join(
    index: LinkIndex,
    walk_id: str,
    groups_of: Callable[[list[str]], Mapping[Key, Collection[str]]],
) -> list[Key]:
    """Returns the groups that show one person with a held walk, likeliest first.

    groups_of: takes the nearest walks' ids, and returns the linkable groups that hold any of them,
        each with its newest walk last.
    """
    groups = groups_of([each.id for each in index.similar(walk_id, NEIGHBOURS)])
    joined, keys = [walk_id], []
    for key, walks in groups.items():
        own = [each for each in walks if each in index and each != walk_id]
        if not own or index.together(joined, own).any():
            continue
        odds = index.odds(joined + own[-MOST_SCORED:])[: len(joined), len(joined) :]
        if np.nan_to_num(odds).mean() >= LEAST_ODDS:
            joined += own
            keys.append(key)
    return keys
