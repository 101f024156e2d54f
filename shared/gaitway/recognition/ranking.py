"""Ranks subjects by the weighted mean of their min-max normalised cues."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gaitway.recognition.fusion import min_max
from gaitway.recognition.results import Candidate
from gaitway.recognition.table import Comparison

Cues = list[tuple[str, float, float]]
"""One subject's cues, each as its name, its weight and its normalised distance."""


def rank(comparisons: Sequence[Comparison], top: int, claimed: str | None) -> list[Candidate]:
    """Returns the nearest subjects, or only the claimed one. Ties go by id.

    comparisons: one for each kind of the probe's frames. A subject is ranked on those that it has.
    """
    by_subject: dict[str, Cues] = defaultdict(list)
    for comparison in comparisons:
        # The nearest by several kinds together need not be among the nearest by any one.
        for subject, cues in _best_cues(
            comparison, top if len(comparisons) == 1 else None, claimed
        ):
            by_subject[subject] += cues
    nearest = sorted((_mean(cues), subject) for subject, cues in by_subject.items())[:top]
    return [
        Candidate(subject, None, distance, _by_name(by_subject[subject]))
        for distance, subject in nearest
    ]


def _best_cues(
    comparison: Comparison, top: int | None, claimed: str | None
) -> list[tuple[str, Cues]]:
    """Returns the cues of each subject's best template, for the nearest subjects and their ties."""
    cues = min_max(comparison.scores.cues.astype(float), comparison.scores.ranges)
    weights = np.array(list(comparison.scorer.weights.values()))
    totals = (cues @ weights / weights.sum()).round(6)
    rows = np.argsort(totals)
    if claimed is not None:
        rows = rows[comparison.subjects[rows] == claimed]
    best: dict[str, int] = {}
    last = 0
    for row in rows:
        if top is not None and len(best) >= top and totals[row] > totals[last]:
            break
        best.setdefault(comparison.subjects[row], last := row)
    named = comparison.scorer.weights.items()
    return [
        (subject, [(*cue, distance) for cue, distance in zip(named, distances, strict=True)])
        for subject, distances in zip(best, cues[list(best.values())].tolist(), strict=True)
    ]


def _by_name(cues: Cues) -> dict[str, float]:
    """Two kinds may have cues of one name, which are then averaged."""
    return {name: _mean([cue for cue in cues if cue[0] == name]) for name, _, _ in cues}


def _mean(cues: Cues) -> float:
    total = sum(weight * distance for _, weight, distance in cues)
    return round(total / sum(weight for _, weight, _ in cues), 6)
