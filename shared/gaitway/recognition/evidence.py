"""From a distance to evidence: how rarely a stranger comes that near to one subject.

Evidence of 4 means one time in 10,000. It has that meaning for every method, kind and length of
walk, so one rule gives the threshold for any gallery and any false-alarm rate.
"""

from dataclasses import dataclass
from math import expm1, log, log1p, log10

import numpy as np

from gaitway.arrays import Floats


@dataclass(frozen=True)
class Tail:
    """The share of strangers within a distance falls as a power of it, as in a ball's volume.

    distance: what one stranger in 1,000 comes within.
    """

    distance: float
    power: float

    def evidence(self, distances: Floats) -> Floats:
        return np.asarray(3 + self.power * np.log10(self.distance / np.maximum(distances, 1e-6)))

    def distance_for(self, evidence: float) -> float:
        return float(self.distance * 10 ** ((3 - evidence) / self.power))


@dataclass(frozen=True)
class Calibration:
    """What trials with people left out of the fit have shown.

    tails: for probes of each of `durations_s`, which rise.
    calibrated: whether the trials outweigh the built-in tail.
    trials: (trials, 2), for enrolled people's walks: the evidence for them, and for the best other.
    lookalikes: by subject's number in the fit, those who cannot well be told from it.
    """

    durations_s: list[float]
    tails: list[Tail]
    calibrated: bool
    trials: np.ndarray
    lookalikes: dict[int, list[int]]

    def tail(self, duration_s: float) -> Tail:
        at, known = log(duration_s), np.log(self.durations_s)
        return Tail(
            float(np.interp(at, known, [tail.distance for tail in self.tails])),
            float(np.interp(at, known, [tail.power for tail in self.tails])),
        )


def threshold(false_alarm_rate: float, subjects: int) -> float:
    """The evidence that a stranger reaches at this rate, given one try at each subject."""
    return -log10(-expm1(log1p(-false_alarm_rate) / subjects))


def confidence(evidence: float, subjects: int) -> float:
    """The share of strangers who would reach less."""
    return float((1 - 10 ** -max(evidence, 0)) ** subjects)


def is_clear(first: Floats | float, rival: Floats | float, threshold: float) -> np.ndarray:
    """Whether a walk tells two subjects apart. A rival who would be a match needs a wider lead."""
    return np.asarray(first - rival >= np.where(rival >= threshold, 2.0, 0.5))
