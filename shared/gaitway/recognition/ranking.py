"""Ranks subjects by the weighted mean of their min-max normalised cues."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition.fusion import min_max
from gaitway.recognition.results import Candidate
from gaitway.recognition.table import Comparison


def rank(comparisons: Sequence[Comparison], top: int, claimed: str | None) -> list[Candidate]:
    """Returns the nearest subjects, or only the claimed one. Ties go by id.

    comparisons: one for each kind of the probe's frames. A subject is ranked on those that it has,
        and cues of one name are averaged.
    """
    # The nearest by several kinds together need not be among the nearest by any one.
    best = [_best_cues(c, top if len(comparisons) == 1 else None, claimed) for c in comparisons]
    subjects = {s: n for n, s in enumerate(dict.fromkeys(s for ids, _ in best for s in ids))}
    names = list(dict.fromkeys(name for each in comparisons for name in each.scorer.weights))
    totals, weights = np.zeros((2, len(subjects), len(names)))
    for comparison, (ids, cues) in zip(comparisons, best, strict=True):
        own = comparison.scorer.weights
        places = np.ix_([subjects[id_] for id_ in ids], [names.index(name) for name in own])
        totals[places] += cues * list(own.values())
        weights[places] += list(own.values())
    distances = (totals.sum(axis=1) / weights.sum(axis=1)).round(6).tolist()
    means = (totals / np.where(weights > 0, weights, np.nan)).round(6).tolist()
    return [
        Candidate(
            id_, None, distance, {n: v for n, v in zip(names, cues, strict=True) if not isnan(v)}
        )
        for distance, id_, cues in sorted(zip(distances, subjects, means, strict=True))[:top]
    ]


def _best_cues(
    comparison: Comparison, top: int | None, claimed: str | None
) -> tuple[list[str], Floats]:
    """Returns the nearest subjects with their ties, and the cues of each one's best template."""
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
    return list(best), cues[list(best.values())]
