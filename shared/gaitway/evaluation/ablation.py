"""Ranks by a part of a method alone: one cue, or one of the skeleton paper's features."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Bools
from gaitway.evaluation.features import skeleton_vectors
from gaitway.evaluation.protocols import Design
from gaitway.measured import Measured
from gaitway.recognition import Result
from gaitway.recognition.skeletons.nambiar import normalised_distances
from gaitway.skeleton.features import BODY, FEATURES

_IS_BODY = np.isin(FEATURES, BODY)
_PARTS = ("body", "gait", *FEATURES)
_FEATURES_OF_PARTS = np.column_stack([_IS_BODY, ~_IS_BODY, np.eye(len(FEATURES))])


def ranks_by_cue(subject: str, result: Result) -> dict[str, float]:
    """Returns the subject's rank by each cue. `result` must list everybody. Ties go by id."""
    own = next((each.cues for each in result.candidates if each.subject == subject), {})
    return {
        cue: sum(
            (each.cues.get(cue, np.inf), each.subject) <= (distance, subject)
            for each in result.candidates
        )
        for cue, distance in own.items()
    }


class PaperFeatures:
    """Ranks by the paper's equations 6 to 9, summed over some of the features only."""

    def __init__(self, design: Design, recordings: Sequence[Measured], gallery: Bools) -> None:
        self._design, self._recordings = design, recordings
        in_order = [row for row in np.argsort(design.people, kind="stable") if gallery[row]]
        walks = [
            (row, *walk)
            for row in in_order
            for walk in skeleton_vectors(recordings[row].signatures)
        ]
        self._rows = np.array([row for row, _, _ in walks], int)
        self._kinds = np.array([kind for _, kind, _ in walks], str)
        self._vectors = np.array([vector for _, _, vector in walks])

    def ranks(self, row: int) -> dict[str, float]:
        """Returns the right person's rank by each part, or none if they have no walk to compare."""
        if not (probe := skeleton_vectors(self._recordings[row].signatures)):
            return {}
        events, person = self._design.events, self._design.people[row]
        compared = (self._kinds == probe[0][0]) & (events[self._rows] != events[row])
        people, starts = np.unique(self._design.people[self._rows[compared]], return_index=True)
        if person not in people:
            return {}
        vector = np.mean([vector for _, vector in probe], axis=0)
        totals = normalised_distances(vector, self._vectors[compared]) @ _FEATURES_OF_PARTS
        best = np.minimum.reduceat(totals, starts)
        own = best[people == person]
        ahead = np.where((people <= person)[:, None], best <= own, best < own)
        return dict(zip(_PARTS, ahead.sum(axis=0).tolist(), strict=True))
