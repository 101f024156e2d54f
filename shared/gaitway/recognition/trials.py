"""Cross-validation inside the gallery, in which no probe meets a fit that has seen it.

In each fold a quarter of the people are left out and play strangers. Another quarter give up one
walk each, which then probes their other walks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.methods import LEFT_OUT, Example, Fit, MethodSpec, Scorer

FOLDS = 4
MOST_STRANGER_WALKS = 400


@dataclass(frozen=True, eq=False)
class Trial:
    """One probe's distances: to its own person (infinite for a stranger), and to each other."""

    duration_s: float
    is_whole: bool
    own: float
    others: Floats


@dataclass(frozen=True, eq=False)
class Trials:
    strangers: list[Trial]
    subjects: list[Trial]


def run_trials(spec: MethodSpec, fit: Fit, examples: Sequence[Example], people: Ints) -> Trials:
    """people: each example's person, numbered from 0."""
    trials = Trials([], [])
    _, firsts, counts = np.unique(people, return_index=True, return_counts=True)
    spare = np.isin(np.arange(len(people)), firsts[counts > 1])
    for fold in range(FOLDS):
        strangers = people % FOLDS == fold
        withheld = spare & ((people + 1) % FOLDS == fold)
        if (left_out := strangers | withheld).any() and not left_out.all():
            classes = np.where(left_out, LEFT_OUT, people)
            gallery = _Gallery(spec.scorer(fit(classes)), examples, classes)
            for n in np.flatnonzero(strangers)[
                :: ceil(len(examples) / MOST_STRANGER_WALKS)
            ].tolist():
                trials.strangers.extend(gallery.probe(examples[n], people[n]))
            for n in np.flatnonzero(withheld).tolist():
                trials.subjects.extend(gallery.probe(examples[n], people[n]))
    return trials


class _Gallery:
    def __init__(self, scorer: Scorer, examples: Sequence[Example], classes: Ints) -> None:
        seen = np.flatnonzero(classes != LEFT_OUT)
        self._scorer = scorer
        self._people, groups = np.unique(classes[seen], return_inverse=True)
        walks = [examples[n].whole.features for n in seen.tolist()]
        self._templates, self._owners = scorer.templates(walks, groups)

    def probe(self, example: Example, person: int) -> list[Trial]:
        """Tries the whole walk, and each of its cuts."""
        trials, is_own = [], self._people == person
        for part in (example.whole, *example.cuts):
            probe = self._scorer.probe([part.features])
            scores = self._scorer.score(probe, self._templates, self._owners)
            nearest = np.full(len(self._people), inf, np.float32)
            np.minimum.at(nearest, self._owners, scores.distances)
            own = float(nearest[is_own].min(initial=inf))
            trials.append(Trial(part.duration_s, part is example.whole, own, nearest[~is_own]))
        return trials
