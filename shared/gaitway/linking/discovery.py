"""Finds the people among unlabelled walks, by self-training with cross-validation.

A fit believes its classes: it pulls apart two walks of one person that it was given as two, and
draws together any that it was given as one. So a walk is only ever judged by a fit that has not
seen it. The groups that this finds are the classes of the next round, whose fits learn from them
how one person's walks differ. A class holds only walks that are all like each other, since a fit
would learn a wrong link and repeat it more surely.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.linking.clustering import cluster
from gaitway.linking.odds import Mixture, impostor_model, mixture_of
from gaitway.linking.vectors import distances_between, vectors_of
from gaitway.recognition.evidence import ImpostorModel
from gaitway.recognition.grouping import group_alike
from gaitway.recognition.kinds import Kind
from gaitway.recognition.methods import LEFT_OUT, Arrays, Fit
from gaitway.recognition.results import Method

ROUNDS = 4
FOLDS = 4
PLAIN_WEIGHT = 0.3
"""The share of the kind's plain distance in a blend with the fitted one. It needs no fit, so it
holds for a handful of walks, but only for those of one viewpoint."""
BUILT_IN_BLENDED, BUILT_IN_FITTED, BUILT_IN_NEWCOMER = 0.53, 0.45, 0.35
"""One pair of strangers' walks in 1,000 comes this near, where there are too few people to tell."""


@dataclass(frozen=True, eq=False)
class Discovery:
    """people: each walk's class, for the last fit.
    evidence: (walks, walks).
    newcomers: how near a person of whom the fit has seen no walk comes to the others, by the fit
        alone. That is nearer than its own people come to each other, whom it has learnt to part.
    """

    people: Ints
    evidence: Floats
    mixture: Mixture
    newcomers: ImpostorModel


def discover(kind: Kind, fit: Fit, walks: Sequence[Arrays]) -> Discovery:
    """Takes the walks that `fit` was prepared on. None may be there twice."""
    power, plain = kind.methods[Method.FUSED].built_in.power, kind.plain_distances(walks)
    viewpoints = kind.viewpoints(walks)
    share_a_view = viewpoints[:, None] == viewpoints
    # Walks that are plainly unlike give a count of people that no round can change.
    plain_people = int(group_alike(plain).max()) + 1

    def scaled(distances: Floats, built_in: float) -> ImpostorModel:
        return impostor_model(distances, plain_people, ImpostorModel(built_in, power))

    people: Ints = np.arange(len(walks))
    rounds: list[Floats] = []
    for turn in range(ROUNDS):
        # Dealing out each person's walks judges them best. The middle rounds leave out whole
        # groups, or a fit would learn to tell two groups of one person apart.
        by_group = 0 < turn < ROUNDS - 1 and people.max() >= FOLDS
        folds = (_whole_folds if by_group else _dealt_folds)(people, turn)
        rounds.append(_unseen_distances(kind, fit, walks, people, folds))
        # At the end, the mean of the rounds that had classes evens out the luck of their folds.
        one_way = np.mean(rounds[1:], axis=0) if turn == ROUNDS - 1 else rounds[-1]
        fitted = (one_way + one_way.T) / 2
        blended = fitted ** (1 - PLAIN_WEIGHT) * plain**PLAIN_WEIGHT
        are_others = people[:, None] != people
        impostors = scaled(fitted[are_others], BUILT_IN_FITTED)
        in_one_view = scaled(blended[are_others & share_a_view], BUILT_IN_BLENDED)
        evidence = np.where(share_a_view, in_one_view.evidence(blended), impostors.evidence(fitted))
        mixture = mixture_of(evidence)
        before, people = people, cluster(mixture.odds(evidence), "complete")
        if (people == before).all():
            break
    groups = cluster(mixture.odds(evidence))
    one_way = _unseen_distances(kind, fit, walks, people, _whole_folds(groups, ROUNDS))
    built_in, are_others = ImpostorModel(BUILT_IN_NEWCOMER, power), groups[:, None] != groups
    newcomers = impostor_model(one_way[are_others], plain_people, built_in, may_flatten=True)
    return Discovery(people, evidence.astype(np.float32), mixture, newcomers)


def _dealt_folds(people: Ints, seed: int) -> Ints:
    """Returns each walk's fold, with each person's walks in different ones."""
    shuffle = np.random.default_rng(seed).random(len(people))
    return np.asarray(np.lexsort((shuffle, people)).argsort() % FOLDS)


def _whole_folds(people: Ints, seed: int) -> Ints:
    """Returns each walk's fold, with each person's walks in one."""
    return np.asarray(np.random.default_rng(seed).permutation(people.max() + 1)[people] % FOLDS)


def _unseen_distances(
    kind: Kind, fit: Fit, walks: Sequence[Arrays], people: Ints, folds: Ints
) -> Floats:
    """Returns (walks, walks). Each fold is compared with all walks by a fit on the other folds."""
    distances = np.zeros((len(walks), len(walks)), np.float32)
    for unseen in folds == np.unique(folds)[:, None]:
        if not unseen.all():
            scorer = kind.fused(fit(np.where(unseen, LEFT_OUT, people)))
            vectors = vectors_of(scorer, walks)
            distances[unseen] = distances_between(scorer, vectors[unseen], vectors)
    return distances
