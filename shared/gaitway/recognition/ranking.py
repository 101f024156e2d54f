"""Ranks subjects by the weighted mean of their min-max normalised cues."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.fusion import min_max
from gaitway.recognition.results import Candidate
from gaitway.recognition.table import Comparison


def rank(comparisons: Sequence[Comparison], top: int, claimed: str | None) -> list[Candidate]:
    """Returns the nearest subjects, or only the claimed one. Ties go by id.

    comparisons: one for each kind of the probe's frames. A subject is ranked on those that it has.
    """
    weights = {name: weight for c in comparisons for name, weight in c.scorer.weights.items()}
    subjects, cues = _cues_by_subject(comparisons)
    column = np.array(list(weights.values()))
    distances = (np.fmax(cues, 0) @ column / (~np.isnan(cues) @ column)).round(6)
    wanted = distances <= np.sort(distances)[:top][-1] if claimed is None else subjects == claimed
    rows = zip(
        distances[wanted].tolist(), subjects[wanted], cues[wanted].round(6).tolist(), strict=True
    )
    return [
        Candidate(
            s, None, distance, {n: c for n, c in zip(weights, own, strict=True) if not isnan(c)}
        )
        for distance, s, own in sorted(rows)[:top]
    ]


def _cues_by_subject(comparisons: Sequence[Comparison]) -> tuple[np.ndarray, Floats]:
    """Returns the subjects, and the cues of each one's best template of each kind, or NaN."""
    owners = np.concatenate([each.owners for each in comparisons])
    _, firsts, places = np.unique(owners, return_index=True, return_inverse=True)
    blocks = []
    for each in comparisons:
        own, places = places[: len(each.owners)], places[len(each.owners) :]
        blocks.append(_best_cues(each, own, len(firsts)))
    subjects = np.concatenate([each.subjects for each in comparisons])
    return subjects[firsts], np.concatenate(blocks, axis=1)


def _best_cues(comparison: Comparison, places: Ints, count: int) -> Floats:
    cues = min_max(comparison.scores.cues.astype(float), comparison.scores.ranges)
    totals = cues @ list(comparison.scorer.weights.values())
    least = np.full(count, np.inf)
    np.minimum.at(least, places, totals)
    is_best = totals == least[places]
    best = np.full((count, cues.shape[1]), np.nan)
    best[places[is_best]] = cues[is_best]
    return best
