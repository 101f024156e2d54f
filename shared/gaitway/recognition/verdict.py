"""Decides between `match` and `unknown`, and says why there is no name.

Min-max normalisation puts somebody first even for a stranger, so the verdict rests on evidence.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf, log10
from typing import Any

import numpy as np

from gaitway.recognition.calibration import Calibration
from gaitway.recognition.evidence import confidence, is_clear, threshold
from gaitway.recognition.ranking import rank
from gaitway.recognition.results import Cause, Method, Result, Verdict
from gaitway.recognition.table import Comparison

TRIES_OF_A_CLAIM = 10
"""A false claim is made of somebody similar, not at random, so it counts as several tries."""
LOOKALIKE_LEAD = 3.0
"""The further lead that a subject needs over a twin, or over the same person under another id."""
LOOKALIKES_SOUGHT = 3


@dataclass(frozen=True)
class MatchQuery:
    """subjects, left_out: how many have a kind of walk that the probe has, and how many none."""

    method: Method
    top: int
    false_alarm_rate: float
    claimed: str | None
    subjects: int
    left_out: int

    @property
    def tries(self) -> int:
        return self.subjects if self.claimed is None else min(self.subjects, TRIES_OF_A_CLAIM)

    @property
    def needed(self) -> float:
        """The evidence for a match."""
        return threshold(self.false_alarm_rate, self.tries)

    def answer(self, **facts: Any) -> Result:
        """Returns `unknown` unless the facts name a subject."""
        verdict = Verdict.MATCH if "subject" in facts else Verdict.UNKNOWN
        return Result(verdict, method=self.method, left_out=self.left_out, **facts)


@dataclass(frozen=True, eq=False)
class KindScores:
    """One kind of the probe's frames against the gallery.

    calibration: None before the first fit.
    view_is_known: tells whether every subject was enrolled from a view like the probe's.
    unsure_strangers: as in `MethodSpec`.
    """

    comparison: Comparison
    calibration: Calibration | None
    duration_s: float
    view_is_known: Callable[[], bool]
    unsure_strangers: float

    def evidence(self, subject: str) -> tuple[float, float, float]:
        """Returns the evidence for the subject's trusted templates, for all of its templates, and
        for the best other subject."""
        if self.calibration is None:
            return -inf, -inf, -inf
        impostors = self.calibration.impostor_model(self.duration_s)
        evidence = impostors.evidence(self.comparison.scores.distances)
        own = self.comparison.subjects == subject
        trusted, whole, rival = (
            float(evidence.max(where=rows, initial=-inf))
            for rows in (own & ~self.comparison.in_doubt, own, ~own)
        )
        return trusted, whole, rival

    def lookalike_evidence(self, subject: str, needed: float) -> float:
        """Returns the evidence for the best rival whose own template would match the subject."""
        distances, own = self.comparison.scores.distances, self.comparison.subjects == subject
        if self.calibration is None or own.all() or not own.any():
            return -inf
        order = np.argsort(distances)
        rivals = order[~own[order]][:LOOKALIKES_SOUGHT]
        apart = self.comparison.between(int(order[own[order]][0]), rivals)
        is_alike = self.calibration.impostors[-1].evidence(apart) >= needed
        evidence = self.calibration.impostor_model(self.duration_s).evidence(distances[rivals])
        return float(evidence.max(where=is_alike, initial=-inf))

    def rules_out(self, evidence: float) -> bool:
        """Returns whether a subject's own walk, as good and as long, would have reached more."""
        radius = self.comparison.scores.probe_radius
        return bool(
            self.calibration and evidence < self.calibration.least_own(self.duration_s, radius)
        )


def decide(kinds: Sequence[KindScores], query: MatchQuery) -> Result:
    candidates = tuple(rank([each.comparison for each in kinds], query.top, query.claimed))
    first = candidates[0].subject
    by_kind = np.array([each.evidence(first) for each in kinds])
    # Each kind of frames is one more try for a stranger.
    trusted, own, rival = (by_kind.max(axis=0) - log10(len(kinds))).tolist()
    if own == -inf:
        reason = "Nobody is named until the first fit on this kind of walk is done, in seconds."
        return query.answer(candidates=candidates, reason=reason, cause=Cause.UNSURE)

    calibrated = all(each.calibration and each.calibration.calibrated for each in kinds)
    answer = partial(
        query.answer,
        candidates=candidates,
        evidence=round(own, 3),
        threshold=round(query.needed, 3),
        confidence=round(confidence(own, query.tries), 4) if calibrated else None,
    )
    if not own >= query.needed:
        cause, reason = _why_not(kinds, query, by_kind.max(axis=1))
        return answer(cause=cause, reason=reason)
    among_all = threshold(query.false_alarm_rate, query.subjects)
    lookalike = max(each.lookalike_evidence(first, among_all) for each in kinds)
    if not is_clear(own, max(rival, lookalike + LOOKALIKE_LEAD), among_all):
        reason = "Another subject fits this walk about as well, or better."
    elif trusted < own:
        reason = "It fits walks of the first candidate that may show somebody else. Settle those."
    else:
        return answer(subject=first)
    return answer(cause=Cause.UNSURE, reason=reason)


def _why_not(
    kinds: Sequence[KindScores], query: MatchQuery, best: Sequence[float]
) -> tuple[Cause, str]:
    """Tells a stranger from a subject who was missed. `best` is each kind's highest evidence."""
    if query.claimed is not None and max(best) >= query.needed:
        return Cause.UNSURE, "Another subject fits this walk better."
    if max(best) >= threshold(max(each.unsure_strangers for each in kinds), query.subjects):
        return Cause.UNSURE, "It may be somebody enrolled, but the evidence is under the threshold."
    if query.method != Method.FUSED:
        return Cause.UNSURE, "It is like nobody enrolled, but only fused can rule a subject out."
    if not any(map(KindScores.rules_out, kinds, best)):
        return Cause.UNSURE, "This walk is too short or too unusual to rule out somebody enrolled."
    if query.left_out:
        return Cause.UNSURE, "It is like nobody compared, but some subjects lack this kind of walk."
    if not any(each.view_is_known() for each in kinds):
        return Cause.UNSURE, (
            "It is like nobody enrolled, but some subjects lack this direction or this camera."
        )
    if any(each.comparison.scores.fits_in_part for each in kinds):
        return Cause.UNSURE, "A part of it fits somebody enrolled, who may be in other clothes."
    return Cause.STRANGER, "This walk is like nobody enrolled."
