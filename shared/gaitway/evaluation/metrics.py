"""Identification metrics. A rank counts from 1, and is infinite where the person is not listed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import inf, sqrt

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.results import Result

RESAMPLES = 1_000
_Z_95 = 1.96


@dataclass(frozen=True)
class Estimate:
    """A share from 0 to 1, with its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Sources:
    """The person and the event behind each trial."""

    people: Ints
    events: Ints


def rank_of(subject: str, result: Result) -> float:
    listed = (rank for rank, each in enumerate(result.candidates, 1) if each.subject == subject)
    return next(listed, inf)


def cmc(ranks: Floats, longest: int) -> Floats:
    """Returns the cumulative match characteristic: the share of ranks within 1 to `longest`."""
    return np.searchsorted(np.sort(ranks), np.arange(1, longest + 1), side="right") / len(ranks)


def mean_over_people(values: Floats | Bools, sources: Sources) -> Estimate:
    """Returns the mean of values from 0 to 1. One person's walks succeed and fail together, so the
    interval resamples people, and not walks."""
    _, people = np.unique(sources.people, return_inverse=True)
    sums, counts = np.bincount(people, values), np.bincount(people)
    return _estimate(lambda draws: draws @ sums / (draws @ counts), len(counts), sources.events)


def det(own: Floats, strangers: Floats) -> tuple[Floats, Floats]:
    """Returns the DET curve: the rates of false alarms and of misses as the threshold falls.

    own: the scores of enrolled people's probes; minus infinity where the first name was wrong.
    """
    thresholds = np.append(np.unique(strangers)[::-1], -inf)
    alarms = len(strangers) - np.searchsorted(np.sort(strangers), thresholds, side="right")
    misses = np.searchsorted(np.sort(own), thresholds, side="right")
    return alarms / len(strangers), misses / len(own)


def misses_at(
    false_alarm_rate: float, own: Floats, of_own: Sources, strangers: Floats, of_strangers: Sources
) -> Estimate:
    """Returns the miss rate at the lowest threshold that keeps to the false-alarm rate.

    Each bootstrap resample finds its own threshold.
    """
    both = np.concatenate([of_own.people, of_strangers.people])
    everybody, people = np.unique(both, return_inverse=True)
    falling = np.argsort(-strangers)
    owners, who = people[: len(own)], people[len(own) :][falling]

    def share_missed(draw: Floats) -> float:
        alarms = np.cumsum(draw[who])
        if not (alarms[-1] and draw[owners].any()):
            return np.nan
        first_too_many = np.searchsorted(alarms, false_alarm_rate * alarms[-1] + 1e-9, side="right")
        return float(np.average(own <= strangers[falling[first_too_many]], weights=draw[owners]))

    return _estimate(
        lambda draws: np.array([share_missed(draw) for draw in draws]),
        len(everybody),
        of_own.events,
    )


def _estimate(statistic: Callable[[Floats], Floats], people: int, events: Ints) -> Estimate:
    """Returns the statistic with a bootstrap interval over people, which is 0 to 1 for one person.

    The bootstrap's interval has no width where all trials went alike, so it is widened to at least
    Wilson's, which holds for independent events.

    statistic: takes (resamples, people), how often each person was drawn.
    """
    value = float(statistic(np.ones((1, people)))[0])
    if people < 2:
        return Estimate(value, 0.0, 1.0)
    low, high = np.nanquantile(statistic(_draws(people)), [0.025, 0.975]).tolist()
    prior = _Z_95**2 / len(np.unique(events))
    middle = (value + prior / 2) / (1 + prior)
    reach = sqrt(max(prior * value * (1 - value) + prior**2 / 4, 0)) / (1 + prior)
    return Estimate(value, max(min(low, middle - reach), 0.0), min(max(high, middle + reach), 1.0))


@lru_cache(maxsize=4)
def _draws(people: int) -> Floats:
    random = np.random.default_rng(0)
    return random.multinomial(people, np.full(people, 1 / people), RESAMPLES).astype(float)
