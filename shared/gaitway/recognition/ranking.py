"""Ranks subjects by the weighted mean of their min-max normalised cues."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from gaitway.recognition.fusion import min_max
from gaitway.recognition.results import Candidate
from gaitway.recognition.table import Comparison


def rank(comparisons: Sequence[Comparison], top: int, claimed: str | None) -> list[Candidate]:
    """Returns the nearest subjects, or only the claimed one. Ties go by id.

    comparisons: one for each kind of the probe's frames. A subject is ranked on those that it has,
        and cues of one name are averaged.
    """
    # The nearest by several kinds together need not be among the nearest by any one.
    wanted = top if len(comparisons) == 1 else None
    totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for comparison in comparisons:
        for subject, cues in _best_cues(comparison, wanted, claimed):
            for (name, weight), cue in zip(comparison.scorer.weights.items(), cues, strict=True):
                totals[subject][name] += weight * cue
                weights[subject][name] += weight
    distances = (round(sum(totals[s].values()) / sum(weights[s].values()), 6) for s in totals)
    return [
        Candidate(s, None, distance, {n: round(totals[s][n] / w, 6) for n, w in weights[s].items()})
        for distance, s in sorted(zip(distances, totals, strict=True))[:top]
    ]


def _best_cues(
    comparison: Comparison, top: int | None, claimed: str | None
) -> Iterable[tuple[str, list[float]]]:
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
    return zip(best, cues[list(best.values())].tolist(), strict=True)
