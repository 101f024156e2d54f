"""Finds the people among unlabelled walks, by self-training with cross-validation.

A fit believes its classes: it pulls apart two walks of one person that it was given as two, and
draws together any that it was given as one. So a walk is only ever judged by a fit that has not
seen it. The groups that this finds are the classes of the next round, whose fits learn from them
how one person's walks differ.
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
LEAST_ODDS_TO_LEARN = 0.3
"""A fit may learn from groups too doubtful to state, since the next round judges them again."""
PLAIN_WEIGHT = 0.3
"""The share of the kind's plain distance. It needs no fit, so it holds for a handful of walks."""
BUILT_IN_DISTANCE = 0.53
"""One pair of strangers' walks in 1,000 comes this near, where there are too few people to tell."""
BUILT_IN_FITTED_DISTANCE = 0.45
"""The same by the fit alone, without the plain distance."""


@dataclass(frozen=True, eq=False)
class Discovery:
    """people: each walk's class, for the last fit.
    evidence: (walks, walks).
    impostors: how near strangers come by the fit alone, to a walk that it has not seen.
    """

    people: Ints
    evidence: Floats
    mixture: Mixture
    impostors: ImpostorModel


def discover(kind: Kind, fit: Fit, walks: Sequence[Arrays]) -> Discovery:
    """Takes the walks that `fit` was prepared on. None may be there twice."""
    power, plain = kind.methods[Method.FUSED].built_in.power, kind.plain_distances(walks)
    built_in = ImpostorModel(BUILT_IN_DISTANCE, power)
    # Walks that are plainly unlike give a count of people that no round can change.
    fewest_people = int(group_alike(plain).max()) + 1
    people: Ints = np.arange(len(walks))
    for turn in range(ROUNDS):
        fitted, are_others = _unseen_distances(kind, fit, walks, people, turn), _differ(people)
        distances = fitted ** (1 - PLAIN_WEIGHT) * plain**PLAIN_WEIGHT
        impostors = impostor_model(distances[are_others], fewest_people, built_in)
        evidence = impostors.evidence(distances)
        mixture = mixture_of(evidence)
        before, people = people, cluster(mixture.odds(evidence), LEAST_ODDS_TO_LEARN)
        if (people == before).all():
            break
    built_in = ImpostorModel(BUILT_IN_FITTED_DISTANCE, power)
    impostors = impostor_model(fitted[are_others], fewest_people, built_in)
    return Discovery(people, evidence.astype(np.float32), mixture, impostors)


def _unseen_distances(
    kind: Kind, fit: Fit, walks: Sequence[Arrays], people: Ints, seed: int
) -> Floats:
    """Returns (walks, walks). Each person's walks are dealt out to the folds, and each fold is
    compared with all the walks by a fit on the other folds."""
    order = np.lexsort((np.random.default_rng(seed).random(len(walks)), people))
    distances = np.zeros((len(walks), len(walks)), np.float32)
    for fold in range(min(FOLDS, len(walks)) if len(walks) > 1 else 0):
        unseen, classes = order[fold::FOLDS], people.copy()
        classes[unseen] = LEFT_OUT
        scorer = kind.fused(fit(classes))
        vectors = vectors_of(scorer, walks)
        distances[unseen] = distances_between(scorer, vectors[unseen], vectors)
    return (distances + distances.T) / 2


def _differ(people: Ints) -> np.ndarray:
    return np.asarray(people[:, None] != people)
