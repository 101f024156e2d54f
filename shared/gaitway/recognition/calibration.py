"""What trials inside the gallery say about strangers' distances and about subjects' own."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, inf, log

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition.evidence import ImpostorModel, trust
from gaitway.recognition.methods import MethodSpec
from gaitway.recognition.trials import Trial, Trials

SHORT_FROM_S, LONG_FROM_S = 1.4, 4.0
"""These durations divide probes into three classes. A passer-by gives a short one."""
CALIBRATED_FROM_PEOPLE = 10
CAUTION = 2.0
"""Estimates from different people scatter about twofold, so strangers are taken to be commoner."""
OWN_SHARE_BELOW = 0.015
OWN_MARGIN = 2.5
"""A few trials do not show the worst case, so the floor is lowered by this much evidence, divided
by the square root of their number."""
LEAST_OWN_UNTRIED = 0.5
"""Stands in for the subjects' own trials where nobody has a second walk."""
GOOD_RADIUS = 1.35
GOOD_RADIUS_OVER_STRANGERS = 1.25
"""In a small gallery every stranger lies far out, so a good walk may lie this much beyond them."""
_FAR = 1e9


@dataclass(frozen=True, eq=False)
class OwnTrials:
    """Subjects' own probes. Each array has one value for each of them.

    is_whole: whether the probe was a whole walk, and not a cut.
    own, rival: the evidence for the walker, and for the best other subject.
    """

    durations_s: np.ndarray
    is_whole: np.ndarray
    own: np.ndarray
    rival: np.ndarray


@dataclass(frozen=True, eq=False)
class Calibration:
    """impostors: a model for probes of each of `durations_s`, which rise.
    calibrated: whether the trials had enough people for a confidence to be stated.
    good_radius: a probe that lies farther from the gallery's centre is noisy or disguised.
    own_floors: for each class of duration, the best evidence that nearly all of subjects' own good
        probes reached; None where there was no trial.
    """

    durations_s: list[float]
    impostors: list[ImpostorModel]
    calibrated: bool
    own_trials: OwnTrials
    good_radius: float
    own_floors: list[float | None]

    def impostor_model(self, duration_s: float) -> ImpostorModel:
        return _interpolated(self.durations_s, self.impostors, duration_s)

    def least_own(self, duration_s: float, radius: float) -> float:
        """Returns the evidence that a subject's probe nearly always reaches. A poor one, or one
        shorter than any that was tried, may reach none."""
        if radius > self.good_radius:
            return -inf
        if self.own_floors.count(None) == len(self.own_floors):
            return LEAST_OWN_UNTRIED
        no_longer = reversed(self.own_floors[: duration_class(duration_s) + 1])
        return next((least for least in no_longer if least is not None), -inf)


def duration_class(duration_s: Floats | float) -> np.ndarray:
    return np.asarray(np.searchsorted((SHORT_FROM_S, LONG_FROM_S), duration_s))


def calibrate(trials: Trials, people: int, spec: MethodSpec) -> Calibration:
    built_in, weight = spec.built_in, trust(people, spec.built_in_worth_people)
    classes = list(filter(None, _by_duration(trials.strangers)))
    durations_s = [float(np.median([t.duration_s for t in each])) for each in classes] or [1.0]
    impostors = [_impostor_model(each, built_in, weight) for each in classes] or [built_in]
    if any(trial.radius == inf for trial in trials.strangers):
        # The method cannot tell a noisy probe from a clean one, such as a better tracker gives.
        impostors = [min(impostors, key=lambda each: each.distance)] * len(impostors)

    def evidence(own: Sequence[Trial]) -> Floats:
        """Returns (2, trials): the evidence for the walker, and for the best other subject."""
        models = (_interpolated(durations_s, impostors, trial.duration_s) for trial in own)
        distances = (np.array([min(each.own, _FAR), each.others.min(initial=_FAR)]) for each in own)
        return np.reshape(list(map(ImpostorModel.evidence, models, distances)), (-1, 2)).T

    own_trials = OwnTrials(
        np.array([trial.duration_s for trial in trials.subjects]),
        np.array([trial.is_whole for trial in trials.subjects], bool),
        *evidence(trials.subjects),
    )
    radii = [min(trial.radius, _FAR) for trial in trials.strangers if trial.is_whole] or [_FAR]
    good_radius = max(GOOD_RADIUS, GOOD_RADIUS_OVER_STRANGERS * float(np.median(radii)))
    good = [trial for trial in trials.subjects if trial.radius <= good_radius]
    floors = [_floor(evidence(each).max(axis=0)) if each else None for each in _by_duration(good)]
    calibrated = people >= CALIBRATED_FROM_PEOPLE
    return Calibration(durations_s, impostors, calibrated, own_trials, good_radius, floors)


def _by_duration(trials: Sequence[Trial]) -> list[list[Trial]]:
    return [[trial for trial in trials if duration_class(trial.duration_s) == n] for n in range(3)]


def _impostor_model(
    trials: Sequence[Trial], built_in: ImpostorModel, weight: float
) -> ImpostorModel:
    """Takes Hill's estimate of the power from the nearest 4%, and blends in the built-in model."""
    distances = np.sort(np.concatenate([trial.others for trial in trials]).clip(1e-6))
    count = max(len(distances) // 25, 8)
    if len(distances) <= count:
        return built_in
    edge = distances[count]
    spread = weight * np.log(edge / distances[:count]).mean() + (1 - weight) / built_in.power
    distance = edge * (1e-3 / CAUTION * len(distances) / count) ** spread
    return ImpostorModel(
        float(distance**weight * built_in.distance ** (1 - weight)), float(1 / spread)
    )


def _interpolated(
    durations_s: list[float], impostors: list[ImpostorModel], duration_s: float
) -> ImpostorModel:
    place = float(np.interp(log(duration_s), list(map(log, durations_s)), range(len(impostors))))
    shorter, longer, share = impostors[floor(place)], impostors[ceil(place)], place % 1
    return ImpostorModel(
        shorter.distance + share * (longer.distance - shorter.distance),
        shorter.power + share * (longer.power - shorter.power),
    )


def _floor(evidence: Floats) -> float:
    return float(np.quantile(evidence, OWN_SHARE_BELOW) - OWN_MARGIN / len(evidence) ** 0.5)
