"""Decides which enrolled walks a fit may take for one person's, whatever their subjects' ids say.

A fit believes its classes. It learns to ignore the difference between two people who were enrolled
under one id, and invents a difference for one person enrolled under two. So the walks are first
compared by fits that have not seen them.
"""

from collections.abc import Callable, Sequence

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.grouping import group_across
from gaitway.recognition.kinds import Kind
from gaitway.recognition.methods import LEFT_OUT, Example, Fit, subjects_of

FEWEST_TO_LEARN_FROM = 20
"""With fewer subjects, the kind's plain distances tell unlike walks better than a fit does."""
OTHER_PEOPLE_NEARER = 0.05
OWN_DEVIATIONS = 3.0


def plain_groups(kind: Kind, examples: Sequence[Example]) -> Ints:
    """Returns each example's group of alike walks, found with no fit."""
    walks = [example.whole.features for example in examples]
    return _groups(kind, examples, lambda own: kind.plain_distances([walks[n] for n in own]))


def learnt_groups(kind: Kind, examples: Sequence[Example], distances: Floats) -> tuple[Ints, float]:
    """Returns each example's group of alike walks, and the distance over which two are unlike."""
    limit = _unlike_from(distances, subjects_of(examples), _comparable(kind, examples))
    return _groups(kind, examples, lambda own: distances[np.ix_(own, own)] / limit), limit


def unseen_distances(kind: Kind, fit: Fit, examples: Sequence[Example], classes: Ints) -> Floats:
    """Returns (examples, examples). Each half of the subjects is compared with everybody by a fit
    of `fused` on the other half. There must be two subjects."""
    walks, subjects = [example.whole.features for example in examples], subjects_of(examples)
    distances = np.empty((len(walks), len(walks)), np.float32)
    for unseen in (subjects % 2 == 0, subjects % 2 == 1):
        scorer = kind.fused(fit(np.where(unseen, LEFT_OUT, classes)))
        distances[unseen] = scorer.between(walks)[unseen]
    return (distances + distances.T) / 2


def _comparable(kind: Kind, examples: Sequence[Example]) -> Bools:
    viewpoints = kind.viewpoints([example.whole.features for example in examples])
    return np.asarray(viewpoints[:, None] == viewpoints)


def _groups(
    kind: Kind, examples: Sequence[Example], distances_among: Callable[[list[int]], Floats]
) -> Ints:
    subjects = subjects_of(examples)
    groups, count = np.empty(len(subjects), int), 0
    for subject in range(subjects.max() + 1):
        own = np.flatnonzero(subjects == subject).tolist()
        viewpoints = kind.viewpoints([examples[n].whole.features for n in own])
        groups[own] = count + group_across(distances_among(own), viewpoints)
        count = groups[own].max() + 1
    return groups


def _unlike_from(distances: Floats, subjects: Ints, comparable: Bools) -> float:
    """Returns a distance that few pairs of people come within, and few of one person's walks pass.

    The second part goes by the median, which some wrongly enrolled walks do not move.
    """
    first, second = np.nonzero(np.triu(comparable, 1))
    pairs, apart = distances[first, second], subjects[first] - subjects[second]
    others = pairs[(apart != 0) & (apart % 2 == 0)]
    limit = np.quantile(others, OTHER_PEOPLE_NEARER) if len(others) else np.median(distances)
    if len(own := pairs[apart == 0]):
        median = np.median(own)
        limit = max(limit, median + OWN_DEVIATIONS * np.median(np.abs(own - median)))
    return max(float(limit), 1e-6)


def with_lookalikes_joined(
    kind: Kind, examples: Sequence[Example], groups: Ints, distances: Floats
) -> Ints:
    """Joins groups whose comparable walks are, on average, as near as one person's are."""
    from scipy.sparse.csgraph import connected_components

    members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
    margins = (distances - kind.lookalikes_within) * _comparable(kind, examples)
    _, people = connected_components(members.T @ margins @ members < 0, directed=False)
    return np.asarray(people[groups], int)
