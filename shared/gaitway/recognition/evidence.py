"""From a distance to evidence, which says how rarely a stranger comes that near to one subject.

Evidence of 4 means one time in 10,000. It has that meaning for every method, kind and length of
walk, so one rule gives the threshold for any gallery and any false-alarm rate.
"""

from dataclasses import dataclass
from math import expm1, log1p, log10

import numpy as np

from gaitway.arrays import Floats

LEAD = 0.5
LEAD_OVER_A_MATCH = 2.0


@dataclass(frozen=True)
class ImpostorModel:
    """The share of strangers within a distance is a power of it, like the volume of a ball.

    distance: what one stranger in 1,000 comes within.
    """

    distance: float
    power: float

    def evidence(self, distances: Floats) -> Floats:
        return np.asarray(3 + self.power * np.log10(self.distance / np.maximum(distances, 1e-6)))

    def distance_for(self, evidence: float) -> float:
        return float(self.distance * 10 ** ((3 - evidence) / self.power))


def threshold(false_alarm_rate: float, subjects: int) -> float:
    """Returns the evidence that a stranger reaches at this rate, given one try at each subject."""
    return -log10(-expm1(log1p(-false_alarm_rate) / subjects))


def confidence(evidence: float, subjects: int) -> float:
    """Returns the share of strangers who would reach less evidence."""
    return float((1 - 10 ** -max(evidence, 0)) ** subjects)


def is_clear(first: Floats | float, rival: Floats | float, threshold: float) -> np.ndarray:
    """Returns whether a walk tells two subjects apart. A rival who matches needs a wider lead."""
    return np.asarray(first - rival >= np.where(rival >= threshold, LEAD_OVER_A_MATCH, LEAD))


def trust(people: int, half_from: int) -> float:
    """Returns the weight, from 0 to 1, of an estimate from so many people beside a built-in one."""
    return people**2 / (people**2 + half_from**2)
