"""How near do strangers come? Each of the gallery's people plays one, to a fit that never saw them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.recognition.evidence import Calibration, Tail
from gaitway.recognition.recipe import Arrays, Example, Part, Recipe, Table

FOLDS = 4
FEWEST_SUBJECTS = 4
MOST_STRANGER_WALKS = 400
LENGTH_CLASSES_S = (1.4, 4.0)
"""Probes are calibrated in three classes, which these durations divide."""
BUILT_IN_WORTH_SUBJECTS = 10


@dataclass
class _Trials:
    """strangers: by length class, each probe's duration and its distance to every subject.
    enrolled: each probe's duration, and its distance to its own subject and to the nearest other.
    """

    strangers: dict[int, list[tuple[float, Floats]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    enrolled: list[tuple[float, Floats]] = field(default_factory=list)


def calibrate(
    recipe: Recipe, fit: Callable[[Bools], Arrays], examples: Sequence[Example]
) -> Calibration:
    subjects = list(dict.fromkeys(example.subject for example in examples))
    if len(subjects) < FEWEST_SUBJECTS:
        return Calibration([1.0], [recipe.built_in], False, np.zeros((0, 2)))
    trials = run_trials(recipe, fit, examples, subjects)
    trust = len(subjects) ** 2 / (len(subjects) ** 2 + BUILT_IN_WORTH_SUBJECTS**2)
    classes = [trials.strangers[length] for length in sorted(trials.strangers)]
    durations_s = [float(np.median([seconds for seconds, _ in probes])) for probes in classes]
    tails = [_tail([row for _, row in probes], recipe.built_in, trust) for probes in classes]
    by_length = Calibration(durations_s, tails, trust > 0.5, np.zeros((0, 2)))
    evidence = [by_length.tail(seconds).evidence(pair) for seconds, pair in trials.enrolled]
    return Calibration(durations_s, tails, trust > 0.5, np.reshape(evidence, (-1, 2)))


def run_trials(
    recipe: Recipe, fit: Callable[[Bools], Arrays], examples: Sequence[Example], subjects: list[str]
) -> _Trials:
    trials = _Trials()
    for fold in range(FOLDS):
        left_out = set(subjects[fold::FOLDS])
        strangers = [example for example in examples if example.subject in left_out]
        table = recipe.table(fit(np.array([each.subject not in left_out for each in examples])))
        _enrol(table, [example for example in examples if example.subject not in left_out])
        for stranger in strangers[:: -(-len(strangers) * FOLDS // MOST_STRANGER_WALKS)]:
            for part in (stranger.whole, *stranger.cuts):
                length = int(np.searchsorted(LENGTH_CLASSES_S, part.duration_s))
                trials.strangers[length].append((part.duration_s, _distances(table, part)[1]))
        trials.enrolled += _own_walk_trials(table, strangers)
    return trials


def _own_walk_trials(table: Table, people: Sequence[Example]) -> list[tuple[float, Floats]]:
    """Enrols people whom the fit has not seen, but for one walk of each, and probes with that."""
    probes = {example.subject: example for example in people}
    rest = [example for example in people if example is not probes[example.subject]]
    _enrol(table, rest)
    trials = []
    for subject in dict.fromkeys(example.subject for example in rest):
        part = probes[subject].whole
        subjects, distances = _distances(table, part)
        own = subjects.index(subject)
        trials.append(
            (part.duration_s, np.array([distances[own], np.delete(distances, own).min()]))
        )
    return trials


def _enrol(table: Table, examples: Sequence[Example]) -> None:
    if examples:
        table.add([each.subject for each in examples], [each.whole.features for each in examples])


def _distances(table: Table, probe: Part) -> tuple[list[str], Floats]:
    comparison = table.compare([probe.features], None, None)
    return comparison.subjects, comparison.distances


def _tail(probes: Sequence[Floats], built_in: Tail, trust: float) -> Tail:
    """Hill's estimate of the power, from the nearest few in a hundred."""
    distances = np.sort(np.maximum(np.concatenate(probes), 1e-6))
    count = min(max(len(distances) // 50, 8), len(distances) - 1)
    edge = distances[count]
    spread = trust * np.log(edge / distances[:count]).mean() + (1 - trust) / built_in.power
    distance = edge * (1e-3 * len(distances) / count) ** spread
    return Tail(float(distance**trust * built_in.distance ** (1 - trust)), float(1 / spread))
