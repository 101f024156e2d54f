"""Cross-validation inside the gallery, in which no probe meets a fit that has seen it.

Each quarter of the people in turn is left out and plays strangers. Then each person's first walks
are left out, one at a time, and probe the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.methods import LEFT_OUT, Example, Fit, MethodSpec, Scorer, subjects_of

FOLDS = 4
OWN_WALKS_TRIED = 3
MOST_PROBES = 400


@dataclass(frozen=True, eq=False)
class Trial:
    """One probe's distances: to its own person (infinite for a stranger), and to each other."""

    duration_s: float
    is_whole: bool
    radius: float
    own: float
    others: Floats


@dataclass(frozen=True, eq=False)
class Trials:
    strangers: list[Trial]
    subjects: list[Trial]


def run_trials(spec: MethodSpec, fit: Fit, examples: Sequence[Example], people: Ints) -> Trials:
    """people: each example's person, numbered from 0."""
    subjects = subjects_of(examples)

    def tried(left_out: Bools) -> list[Trial]:
        if not left_out.any() or left_out.all():
            return []
        classes = np.where(left_out, LEFT_OUT, people)
        gallery = _Gallery(spec.scorer(fit(classes)), examples, classes, subjects)
        probes = np.flatnonzero(left_out)[:: ceil(len(examples) / MOST_PROBES)].tolist()
        return [trial for n in probes for trial in gallery.probe(examples[n], people[n])]

    # A walk that is unlike its subject's others is tried too, or the trials would look too good.
    has_others = np.bincount(subjects)[subjects] > 1
    places = np.array([np.count_nonzero(people[:n] == person) for n, person in enumerate(people)])
    return Trials(
        [trial for fold in range(FOLDS) for trial in tried(people % FOLDS == fold)],
        [trial for n in range(OWN_WALKS_TRIED) for trial in tried(has_others & (places == n))],
    )


class _Gallery:
    def __init__(
        self, scorer: Scorer, examples: Sequence[Example], classes: Ints, subjects: Ints
    ) -> None:
        seen = np.flatnonzero(classes != LEFT_OUT)
        self._scorer = scorer
        self._people, groups = np.unique(classes[seen], return_inverse=True)
        self._counts = np.bincount(groups)
        walks = [examples[n].whole.features for n in seen.tolist()]
        self._templates, self._owners = scorer.templates(walks, groups, subjects[seen])

    def probe(self, example: Example, person: int) -> list[Trial]:
        """Tries the whole walk, and each of its cuts."""
        trials, is_own = [], self._people == person
        # A walk's squared distance from the mean of n others goes as 1 + 1 / n. The real gallery
        # has one walk more than this one, so its distances are that much less.
        walks = max(int(self._counts[is_own].sum()), 1)
        gain = (1 + 1 / (walks + 1)) / (1 + 1 / walks)
        for part in (example.whole, *example.cuts):
            probe = self._scorer.probe([part.features])
            scores = self._scorer.score(probe, self._templates, self._owners)
            nearest = np.full(len(self._people), inf, np.float32)
            np.minimum.at(nearest, self._owners, scores.distances)
            own, is_whole = nearest[is_own].min(initial=inf) * gain, part is example.whole
            trials.append(
                Trial(part.duration_s, is_whole, scores.probe_radius, own, nearest[~is_own])
            )
        return trials
