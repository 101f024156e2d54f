"""Ranks subjects by the weighted mean of their min-max normalised cues."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.fusion import min_max
from gaitway.recognition.results import Candidate
from gaitway.recognition.table import Comparison


def rank(comparisons: Sequence[Comparison], top: int, claimed: str | None) -> list[Candidate]:
    """Returns the nearest subjects, or only the claimed one. Ties go by id.

    comparisons: one for each kind of the probe's frames. A subject is ranked on those that it has,
        and cues of one name are averaged.
    """
    totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for comparison, (rows, all_cues) in zip(
        comparisons, _finalists(comparisons, top, claimed), strict=True
    ):
        for subject, cues in zip(comparison.subjects[rows], all_cues.tolist(), strict=True):
            for (name, weight), cue in zip(comparison.scorer.weights.items(), cues, strict=True):
                totals[subject][name] += weight * cue
                weights[subject][name] += weight
    distances = (round(sum(totals[s].values()) / sum(weights[s].values()), 6) for s in totals)
    return [
        Candidate(s, None, distance, {n: round(totals[s][n] / w, 6) for n, w in weights[s].items()})
        for distance, s in sorted(zip(distances, totals, strict=True))[:top]
    ]


def _finalists(
    comparisons: Sequence[Comparison], top: int, claimed: str | None
) -> list[tuple[Ints, Floats]]:
    """Returns, for each kind, the best template of each subject who may rank, with its cues."""
    best = [_best_templates(comparison) for comparison in comparisons]
    if claimed is not None:
        wanted = [
            c.subjects[rows] == claimed for c, (rows, _, _) in zip(comparisons, best, strict=True)
        ]
    else:
        owners = [c.owners[rows] for c, (rows, _, _) in zip(comparisons, best, strict=True)]
        _, subjects = np.unique(np.concatenate(owners), return_inverse=True)
        weights = np.repeat(
            [sum(c.scorer.weights.values()) for c in comparisons], list(map(len, owners))
        )
        totals = np.concatenate([totals for _, _, totals in best])
        distances = np.bincount(subjects, totals) / np.bincount(subjects, weights)
        # Rounding may make a tie of what is a little farther.
        is_near = distances <= np.sort(distances)[:top][-1] + 2e-6
        wanted = np.split(is_near[subjects], np.cumsum(list(map(len, owners)))[:-1])
    return [(rows[own], cues[own]) for (rows, cues, _), own in zip(best, wanted, strict=True)]


def _best_templates(comparison: Comparison) -> tuple[Ints, Floats, Floats]:
    """Returns each subject's best row, its normalised cues, and their weighted sum."""
    cues = min_max(comparison.scores.cues.astype(float), comparison.scores.ranges)
    totals = cues @ list(comparison.scorer.weights.values())
    order = np.argsort(totals)
    rows = order[np.unique(comparison.owners[order], return_index=True)[1]]
    return rows, cues[rows], totals[rows]
