"""Min-max fusion (Nambiar et al., equations 8 and 9): every cue runs from 0 to 1 before the sum."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition.recipe import Comparison
from gaitway.recognition.results import Candidate

NEGLIGIBLE_RANGE = 1e-6


def ranges_of(distances: Floats) -> Floats:
    """(2, columns): the least and the greatest of each column."""
    return np.array([distances.min(axis=0), distances.max(axis=0)])


def scales_of(ranges: Floats) -> Floats:
    """What normalising multiplies by. A column that is the same for everybody adds nothing."""
    spans = ranges[1] - ranges[0]
    return np.asarray((spans > NEGLIGIBLE_RANGE) / np.maximum(spans, NEGLIGIBLE_RANGE))


def anchored(ranges: Floats, anchor: float | None) -> Floats:
    """Where some subjects lack a kind, being the nearest of the few who have it must earn nothing:
    each cue's range is stretched from `anchor`, a match's distance, to that of unrelated walks."""
    if anchor is None:
        return ranges
    return np.array([np.minimum(ranges[0], anchor), np.maximum(ranges[1], 1)])


def min_max(distances: Floats, ranges: Floats) -> Floats:
    return np.asarray(((distances - ranges[0]) * scales_of(ranges)).clip(0, 1))


def rank(comparisons: Sequence[Comparison], top: int, claimed: str | None) -> list[Candidate]:
    """The nearest subjects, ties by id, each by the weighted mean of the cues that it has."""
    subjects, cues = _side_by_side(comparisons)
    weights = {cue: weight for each in comparisons for cue, weight in each.weights.items()}
    shares = ~np.isnan(cues) * np.array(list(weights.values()))
    distances = (np.vecdot(np.fmax(cues, 0), shares) / shares.sum(axis=1)).round(6)
    if claimed is None:
        last = min(top, len(subjects)) - 1
        rows = (distances <= np.partition(distances, last)[last]).nonzero()[0]
    else:
        rows = np.array([subjects.index(claimed)])
    ids = [subjects[row] for row in rows.tolist()]
    nearest = sorted(zip(distances[rows].tolist(), ids, cues[rows].round(6).tolist(), strict=True))
    return [
        Candidate(
            subject,
            None,
            distance,
            {cue: value for cue, value in zip(weights, values, strict=True) if not isnan(value)},
        )
        for distance, subject, values in nearest[:top]
    ]


def _side_by_side(comparisons: Sequence[Comparison]) -> tuple[list[str], Floats]:
    """(subjects, cues), normalised; NaN where a subject has no walk of that cue's kind."""
    normalised = [min_max(each.cues.astype(float), each.ranges) for each in comparisons]
    if len(comparisons) == 1:
        return comparisons[0].subjects, normalised[0]
    subjects = list(dict.fromkeys(subject for each in comparisons for subject in each.subjects))
    rows = {subject: row for row, subject in enumerate(subjects)}
    columns = [np.full((len(subjects), cues.shape[1]), np.nan) for cues in normalised]
    for each, cues, spread_out in zip(comparisons, normalised, columns, strict=True):
        spread_out[[rows[subject] for subject in each.subjects]] = cues
    return subjects, np.hstack(columns)
