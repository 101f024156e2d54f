"""The errors to expect on a gallery, from the trials of its last fit."""

from gaitway.arrays import Bools
from gaitway.recognition.calibration import Calibration, duration_class
from gaitway.recognition.evidence import is_clear, threshold
from gaitway.recognition.results import Expectation, Method

FEWEST_TRIALS = 10


def expect(
    kind: str, method: Method, calibration: Calibration, subjects: int, false_alarm_rate: float
) -> Expectation:
    needed, trials = threshold(false_alarm_rate, subjects), calibration.own_trials
    right = (trials.own >= needed) & is_clear(trials.own, trials.rival, needed)
    wrong = (trials.rival >= needed) & is_clear(trials.rival, trials.own, needed)
    missed, classes = ~(right | wrong), duration_class(trials.durations_s)
    wrong = wrong[trials.is_whole | (classes > 0)]
    return Expectation(
        kind,
        method,
        subjects,
        round(needed, 3),
        calibration.calibrated,
        false_alarm_rate,
        miss_rate=_rate(missed[trials.is_whole]),
        miss_rate_short=_rate(missed[classes == 1]),
        miss_rate_long=_rate(missed[classes == 2]),
        wrong_name_rate=round(float(wrong.mean()), 4) if len(wrong) >= FEWEST_TRIALS else None,
    )


def _rate(missed: Bools) -> float | None:
    """Adds half a miss (the Jeffreys prior), since a dozen good trials do not rule misses out."""
    if len(missed) < FEWEST_TRIALS:
        return None
    return round((int(missed.sum()) + 0.5) / (len(missed) + 1), 4)
