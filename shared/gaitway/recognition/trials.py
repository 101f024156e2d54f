"""Trials inside the gallery: each of its people meets a fit that has never seen them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.recognition.recipe import Arrays, Example, Part, Recipe, Table

FOLDS = 4
MOST_STRANGER_WALKS = 400
PASSING_S = 1.4
"""A camera sees a passer-by for longer than this."""


@dataclass(frozen=True, eq=False)
class Trial:
    """distances: (subjects,), from one subject's probe; infinite for those not enrolled."""

    subject: int
    duration_s: float
    distances: Floats


@dataclass(frozen=True, eq=False)
class Trials:
    """as_stranger: walks and cuts of someone who is not enrolled.
    as_enrolled: a walk, and its longer cuts, of someone who is enrolled with their other walks.
    as_a_whole: all of someone's walks together, one trial for each subject.
    """

    as_stranger: list[Trial]
    as_enrolled: list[Trial]
    as_a_whole: list[Trial]


def run_trials(
    recipe: Recipe,
    fit: Callable[[Bools], Arrays],
    examples: Sequence[Example],
    numbers: dict[str, int],
) -> Trials:
    """numbers: each subject's, from 0."""
    trials = Trials([], [], [])
    folds = np.array([numbers[example.subject] % FOLDS for example in examples])
    for fold in np.unique(folds):
        seen = [example for example, own in zip(examples, folds, strict=True) if own != fold]
        unseen = [example for example, own in zip(examples, folds, strict=True) if own == fold]
        gallery = _Gallery(recipe.table(fit(folds != fold)), numbers)

        gallery.enrol(seen)
        for walk in unseen[:: ceil(len(examples) / MOST_STRANGER_WALKS)]:
            trials.as_stranger.extend(
                gallery.probe(walk.subject, [part]) for part in (walk.whole, *walk.cuts)
            )

        last = {walk.subject: walk for walk in unseen}
        rest = [walk for walk in unseen if walk is not last[walk.subject]]
        gallery.enrol(rest)
        for subject in dict.fromkeys(walk.subject for walk in rest):
            walk = last[subject]
            parts = [walk.whole, *(cut for cut in walk.cuts if cut.duration_s > PASSING_S)]
            trials.as_enrolled.extend(gallery.probe(subject, [part]) for part in parts)

        gallery.enrol(list(last.values()))
        for subject in last:
            own = [walk.whole for walk in unseen if walk.subject == subject]
            trials.as_a_whole.append(gallery.probe(subject, own))
    return trials


@dataclass(frozen=True)
class _Gallery:
    table: Table
    numbers: dict[str, int]

    def enrol(self, walks: Sequence[Example]) -> None:
        if walks:
            self.table.add([walk.subject for walk in walks], [w.whole.features for w in walks])

    def probe(self, subject: str, parts: Sequence[Part]) -> Trial:
        comparison = self.table.compare([part.features for part in parts], None, None)
        distances = np.full(len(self.numbers), np.inf)
        distances[[self.numbers[other] for other in comparison.subjects]] = comparison.distances
        return Trial(self.numbers[subject], sum(part.duration_s for part in parts), distances)
