"""Decides which enrolled walks a fit may take for one person's, whatever their subjects' ids say.

A fit believes its classes. It learns to ignore the difference between two people who were enrolled
under one id, and invents a difference for one person enrolled under two. So the walks are first
compared by fits that have not seen them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.grouping import group_alike
from gaitway.recognition.kinds import Kind
from gaitway.recognition.methods import LEFT_OUT, Example, Fit
from gaitway.recognition.results import Method

FEWEST_TO_LEARN_FROM = 20
"""With fewer subjects, the kind's plain distances tell unlike walks better than a fit does."""
OTHER_PEOPLE_NEARER = 0.05
OWN_DEVIATIONS = 3.0


@dataclass(frozen=True, eq=False)
class People:
    """classes: each example's person, numbered from 0.
    unlike_from: the fitted distance over which two walks are unlike; None in a small gallery.
    """

    classes: Ints
    unlike_from: float | None


def find_people(kind: Kind, fit: Fit, examples: Sequence[Example]) -> People:
    """fit: that of `fused`."""
    walks = [example.whole.features for example in examples]
    numbers = {id_: n for n, id_ in enumerate(dict.fromkeys(each.subject for each in examples))}
    subjects = np.array([numbers[example.subject] for example in examples])
    members = [np.flatnonzero(subjects == subject) for subject in numbers.values()]
    is_small = len(numbers) < FEWEST_TO_LEARN_FROM
    groups = subjects
    if is_small:
        groups = _groups(
            members, [kind.plain_distances([walks[n] for n in own]) for own in members]
        )
    if len(numbers) == 1:
        return People(groups, None)

    # Each half of the subjects is compared with everybody by a fit on the other half.
    distances = np.empty((len(walks), len(walks)), np.float32)
    for unseen in (subjects % 2 == 0, subjects % 2 == 1):
        distances[unseen] = kind.fused(fit(np.where(unseen, LEFT_OUT, groups))).between(walks)[
            unseen
        ]
    distances = (distances + distances.T) / 2
    unlike_from = None if is_small else _unlike_from(distances, subjects)
    if unlike_from is not None:
        groups = _groups(members, [distances[np.ix_(own, own)] / unlike_from for own in members])
    alike_below = kind.methods[Method.FUSED].built_in.distance
    return People(_with_lookalikes_joined(groups, distances, alike_below), unlike_from)


def _groups(members: Sequence[Ints], distances: Sequence[Floats]) -> Ints:
    groups, count = np.empty(sum(map(len, members)), int), 0
    for own, among_own in zip(members, distances, strict=True):
        groups[own] = count + group_alike(among_own)
        count = groups[own].max() + 1
    return groups


def _unlike_from(distances: Floats, subjects: Ints) -> float:
    """Returns a distance that few pairs of people come within, and few of one person's walks pass.

    The second part goes by the median, which some wrongly enrolled walks do not move.
    """
    first, second = np.triu_indices(len(subjects), 1)
    pairs, apart = distances[first, second], subjects[first] - subjects[second]
    limit = np.quantile(pairs[(apart != 0) & (apart % 2 == 0)], OTHER_PEOPLE_NEARER)
    if len(own := pairs[apart == 0]):
        median = np.median(own)
        limit = max(limit, median + OWN_DEVIATIONS * np.median(np.abs(own - median)))
    return max(float(limit), 1e-6)


def _with_lookalikes_joined(groups: Ints, distances: Floats, alike_below: float) -> Ints:
    """Joins groups that are, on average, as near as one person's walks."""
    from scipy.sparse.csgraph import connected_components

    shares = np.eye(groups.max() + 1, dtype=np.float32)[groups]
    shares /= shares.sum(axis=0)
    _, people = connected_components(shares.T @ distances @ shares < alike_below, directed=False)
    return np.asarray(people[groups], int)
