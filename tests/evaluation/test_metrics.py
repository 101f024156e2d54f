"""Each metric against its plain definition."""

from math import inf

import numpy as np
import pytest
from scipy.stats import binomtest

from gaitway.evaluation.metrics import Sources, cmc, det, mean_over_people, misses_at


def apart(people):
    return Sources(np.array(people), np.arange(len(people)))


def scores(seed):
    """With ties, and with probes that no threshold accepts."""
    random = np.random.default_rng(seed)
    own, strangers = (random.normal(at, 1, random.integers(1, 150)).round(1) for at in (2, 0))
    own[random.random(len(own)) < 0.1] = -inf
    return own, strangers


def plain_misses(rate, own, strangers):
    thresholds = [*own[own > -inf], inf]
    allowed = [t for t in thresholds if sum(s >= t for s in strangers) <= rate * len(strangers)]
    return min(sum(score < t for score in own) for t in allowed) / len(own)


def test_cmc_counts_a_refusal_as_a_miss():
    assert cmc(np.array([1, 1, 3, inf, 2]), 4).tolist() == [0.4, 0.6, 0.8, 0.8]


@pytest.mark.parametrize("seed", range(8))
def test_misses_at_a_false_alarm_rate(seed):
    own, strangers = scores(seed)
    sources = [apart(np.arange(len(each)) % 7) for each in (own, strangers)]
    for rate in (0.01, 0.1):
        found = misses_at(rate, own, sources[0], strangers, sources[1])
        assert found.value == pytest.approx(plain_misses(rate, own, strangers))
        assert found.low <= found.value <= found.high


@pytest.mark.parametrize("seed", range(4))
def test_each_point_of_the_det_curve(seed):
    own, strangers = scores(seed)
    alarms, misses = det(own, strangers)
    assert (alarms[0], alarms[-1]) == (0, 1)
    assert misses == pytest.approx([plain_misses(a + 1e-9, own, strangers) for a in alarms])


def test_a_perfect_score_keeps_wilsons_interval_over_events():
    six_cameras = Sources(np.arange(180) // 18, np.arange(180) // 6)
    found = mean_over_people(np.ones(180), six_cameras)
    wilson = binomtest(30, 30).proportion_ci(method="wilson")
    assert (found.value, found.low, found.high) == pytest.approx((1, wilson.low, 1), abs=1e-4)


def test_the_interval_covers_the_truth_where_people_differ():
    random, people = np.random.default_rng(0), np.repeat(np.arange(30), 20)
    rates = random.beta(1.6, 0.4, (300, 30))
    found = [mean_over_people(random.random(600) < each[people], apart(people)) for each in rates]
    assert 0.9 < np.mean([each.low < 0.8 < each.high for each in found]) < 0.99


def test_one_person_says_nothing_about_others():
    found = mean_over_people(np.ones(50), apart([3] * 50))
    assert (found.low, found.high) == (0, 1)
