"""Turns trials into the figures that are reported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from gaitway.evaluation.metrics import Estimate, Sources, cmc, det, mean_over_people, misses_at
from gaitway.evaluation.protocols import Design, Experiment
from gaitway.evaluation.trials import Trial
from gaitway.recognition import Method

LONGEST_CURVE = 20
CURVE_POINTS = 200

Probes = Sequence[tuple[int, Trial]]
"""Each probe's row, and what one method made of it."""


@dataclass(frozen=True)
class Setting:
    """An experiment and its views. None stands for all of the experiment's views, pooled."""

    experiment: Experiment
    gallery_view: str | None = None
    probe_view: str | None = None


@dataclass(frozen=True)
class Score:
    """The figures of one method in one setting. A refused probe is a miss at every rank.

    variant: "" for the method itself; else one cue or feature alone, or another K and M.
    mean_average_precision: each person is listed once, so a probe's is one over its rank.
    cmc: the shares found within rank 1, 2 and so on.
    """

    setting: Setting
    method: Method
    variant: str
    probes: int
    people: int
    rank_1: Estimate
    rank_5: Estimate
    rank_10: Estimate
    mean_average_precision: Estimate
    refused: Estimate
    cmc: list[float]


@dataclass(frozen=True)
class OpenSet:
    """The figures of one method when some of the people are strangers.

    A miss is an enrolled person's walk that does not get the right name. The figures that need such
    walks are None where nobody has two events.

    misses_at_1_percent: with the threshold set in hindsight for that share of false alarms.
    strangers_named, named_rightly, named_wrongly: by the default verdict, set beforehand.
    det: pairs of false alarms and misses.
    """

    method: Method
    stranger_probes: int
    enrolled_probes: int
    strangers_named: Estimate
    named_rightly: Estimate | None = None
    named_wrongly: Estimate | None = None
    misses_at_1_percent: Estimate | None = None
    misses_at_10_percent: Estimate | None = None
    det: Sequence[tuple[float, float]] = ()


def score(
    design: Design, setting: Setting, method: Method, variants: Sequence[str], probes: Probes
) -> Iterator[Score]:
    sources = _sources(design, probes)
    refused = mean_over_people(np.array([trial.refused for _, trial in probes]), sources)
    for variant in variants:
        ranks = np.array([trial.ranks.get(variant, inf) for _, trial in probes], float)
        yield Score(
            setting,
            method,
            variant,
            len(probes),
            len(np.unique(sources.people)),
            rank_1=mean_over_people(ranks <= 1, sources),
            rank_5=mean_over_people(ranks <= 5, sources),
            rank_10=mean_over_people(ranks <= 10, sources),
            mean_average_precision=mean_over_people(1 / ranks, sources),
            refused=refused,
            cmc=cmc(ranks, min(len(design.subjects), LONGEST_CURVE)).tolist(),
        )


def score_open_set(design: Design, method: Method, enrolled: Probes, strangers: Probes) -> OpenSet:
    who, owners = _sources(design, strangers), _sources(design, enrolled)
    alarms = mean_over_people(np.array([each.named is not None for _, each in strangers]), who)
    if not enrolled:
        return OpenSet(method, len(strangers), 0, alarms)
    named = np.array([trial.named is not None for _, trial in enrolled])
    is_first = np.array([trial.ranks[""] == 1 for _, trial in enrolled])
    own = np.where(is_first, [trial.margin for _, trial in enrolled], -inf)
    others = np.array([trial.margin for _, trial in strangers])
    false_alarms, misses = det(own, others)
    # Evenly spaced on the logarithmic axis that the curve is drawn on.
    points = np.unique(np.geomspace(1, len(misses), CURVE_POINTS).round().astype(int) - 1)
    return OpenSet(
        method,
        len(strangers),
        len(enrolled),
        alarms,
        mean_over_people(named & is_first, owners),
        mean_over_people(named & ~is_first, owners),
        misses_at(0.01, own, owners, others, who),
        misses_at(0.1, own, owners, others, who),
        list(zip(false_alarms[points].tolist(), misses[points].tolist(), strict=True)),
    )


def _sources(design: Design, probes: Probes) -> Sources:
    rows = [row for row, _ in probes]
    return Sources(design.people[rows], design.events[rows])
