"""How near do strangers come, and whom does the gallery confuse? From trials inside it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.recognition.evidence import Calibration, Tail
from gaitway.recognition.trials import PASSING_S, Trial, Trials

LENGTH_CLASSES_S = (PASSING_S, 4.0)
"""Probes are calibrated in three classes, which these durations divide."""
BUILT_IN_WORTH_SUBJECTS = 10
"""At this many subjects, the trials count as much as the built-in tail."""
CAUTION = 1.5
"""Estimates from different people scatter about twofold, so strangers are taken to be commoner."""


def uncalibrated(built_in: Tail) -> Calibration:
    return Calibration([1.0], [built_in], False, np.zeros((0, 2)), {})


def calibrate(trials: Trials, built_in: Tail) -> Calibration:
    alike = _lookalikes(trials.as_a_whole, built_in)
    trust = len(alike) ** 2 / (len(alike) ** 2 + BUILT_IN_WORTH_SUBJECTS**2)
    by_length = defaultdict(list)
    for trial in trials.as_stranger:
        by_length[int(np.searchsorted(LENGTH_CLASSES_S, trial.duration_s))].append(trial)
    classes = [by_length[length] for length in sorted(by_length)]
    calibration = replace(
        uncalibrated(built_in),
        durations_s=[float(np.median([trial.duration_s for trial in each])) for each in classes],
        tails=[_tail(_strangers_distances(each, alike), built_in, trust) for each in classes],
        calibrated=trust >= 0.5,
        lookalikes={n: np.flatnonzero(row).tolist() for n, row in enumerate(alike) if row.any()},
    )
    evidence = [
        calibration.tail(trial.duration_s).evidence(_own_and_nearest_other(trial))
        for trial in trials.as_enrolled
    ]
    return replace(calibration, trials=np.reshape(evidence, (-1, 2)))


def _lookalikes(trials: Sequence[Trial], built_in: Tail) -> Bools:
    """(subjects, subjects). Twins, or one person under two names.

    A fit that has seen both finds some difference between them, real or not, so only these trials
    can tell. They would also pass for very near strangers, and raise everybody's threshold.
    """
    distances = np.array([trial.distances for trial in sorted(trials, key=lambda t: t.subject)])
    np.fill_diagonal(distances, np.inf)
    return np.asarray(distances + distances.T < 2 * built_in.distance)


def _strangers_distances(trials: Sequence[Trial], alike: Bools) -> Floats:
    distances = np.concatenate([trial.distances[~alike[trial.subject]] for trial in trials])
    return np.asarray(distances[np.isfinite(distances)])


def _own_and_nearest_other(trial: Trial) -> Floats:
    others = np.delete(trial.distances, trial.subject)
    return np.array([trial.distances[trial.subject], others.min()])


def _tail(distances: Floats, built_in: Tail, trust: float) -> Tail:
    """Hill's estimate of the power from the nearest one in 25, blended with the built-in tail."""
    count = max(len(distances) // 25, 8)
    if len(distances) <= count:
        return built_in
    distances = np.sort(np.maximum(distances, 1e-6))
    edge = distances[count]
    spread = trust * np.log(edge / distances[:count]).mean() + (1 - trust) / built_in.power
    distance = edge * (1e-3 / CAUTION * len(distances) / count) ** spread
    return Tail(float(distance**trust * built_in.distance ** (1 - trust)), float(1 / spread))
