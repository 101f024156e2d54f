"""`match` or `unknown`?

Min-max puts somebody first even for a stranger, so the ranking cannot say. Evidence does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf, log10
from typing import Any

import numpy as np

from gaitway.recognition.evidence import confidence, is_clear, threshold
from gaitway.recognition.fusion import rank
from gaitway.recognition.model import Fitted
from gaitway.recognition.recipe import Comparison
from gaitway.recognition.results import Expectation, Method, Result, Verdict

FEWEST_TRIALS = 10
LOOKALIKE_HANDICAP = 3.0
"""The further lead in evidence that a subject needs over one who is known to look alike."""
LEAST_OWN_EVIDENCE = 0.5
"""A walk with less is unlike the subject: one stranger in three comes nearer."""
TRIES_OF_A_CLAIM = 10
"""A false claim is made of somebody similar, not at random, so it counts as several tries."""
UNSEEN = -1


@dataclass(frozen=True)
class Question:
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

    def answer(self, verdict: Verdict, **facts: Any) -> Result:
        return Result(verdict, method=self.method, left_out=self.left_out, **facts)


@dataclass(frozen=True, eq=False)
class Finding:
    """One kind of the probe's frames against the gallery.

    fitted: None before the first fit.
    numbers: each compared subject's number in the fit, or `UNSEEN`.
    """

    comparison: Comparison
    fitted: Fitted | None
    numbers: list[int]
    duration_s: float

    def evidence(self, subject: str) -> tuple[float, float]:
        """For the subject, and for the best other."""
        if self.fitted is None:
            return -inf, -inf
        numbers, calibration = np.array(self.numbers), self.fitted.calibration
        penalties = np.where(numbers == UNSEEN, self.fitted.newcomer_penalty, 1)
        evidence = calibration.tail(self.duration_s).evidence(self.comparison.distances * penalties)
        if subject not in self.comparison.subjects:
            return -inf, float(evidence.max())
        place = self.comparison.subjects.index(subject)
        for lookalike in calibration.lookalikes.get(self.numbers[place], []):
            evidence[numbers == lookalike] += LOOKALIKE_HANDICAP
        own, evidence[place] = float(evidence[place]), -inf
        return own, float(evidence.max())


def decide(findings: Sequence[Finding], question: Question) -> Result:
    needed = question.needed
    candidates = tuple(rank([each.comparison for each in findings], question.top, question.claimed))
    answer = partial(question.answer, candidates=candidates)

    first = candidates[0].subject
    evidence = zip(*(finding.evidence(first) for finding in findings), strict=True)
    # Each kind of frames is one more try for a stranger.
    own, rival = (max(by_kind) - log10(len(findings)) for by_kind in evidence)
    if own == -inf:
        reason = "Nobody is named until the first fit on this kind of walk is done, in seconds."
        return answer(Verdict.UNKNOWN, reason=reason)
    calibrated = all(each.fitted and each.fitted.calibration.calibrated for each in findings)
    answer = partial(
        answer,
        evidence=round(own, 3),
        threshold=round(needed, 3),
        confidence=round(confidence(own, question.tries), 4) if calibrated else None,
    )
    if not own >= needed:
        return answer(Verdict.UNKNOWN)
    if not is_clear(own, rival, threshold(question.false_alarm_rate, question.subjects)):
        reason = "Another subject fits this walk about as well, or better."
        return answer(Verdict.UNKNOWN, reason=reason)
    return answer(Verdict.MATCH, subject=first)


def unless_mixed(match: Result, unlike: Sequence[bool]) -> Result:
    """Several people's passes average to something near one of them, or near a third. So no pass
    may be unlike the subject. Asking more of each would refuse a video for one poor pass.

    unlike: for each pass.
    """
    if not any(unlike):
        return match
    reason = (
        f"Usable pass {unlike.index(True) + 1} of {len(unlike)} is unlike the first candidate, so"
        " these may be different people. Match one pass at a time."
    )
    return replace(match, verdict=Verdict.UNKNOWN, subject=None, reason=reason)


def expect(
    kind: str, method: Method, fitted: Fitted, subjects: int, false_alarm_rate: float
) -> Expectation:
    needed = threshold(false_alarm_rate, subjects)
    own, other = fitted.calibration.trials.T

    right, wrong = (
        int(((first >= needed) & is_clear(first, rival, needed)).sum())
        for first, rival in ((own, other), (other, own))
    )
    # Laplace's rule, since a dozen trials without a miss do not show that there will be none.
    miss_rate = (len(own) - right - wrong + 1) / (len(own) + 2)
    measured = len(own) >= FEWEST_TRIALS
    return Expectation(
        kind,
        method,
        subjects,
        round(needed, 3),
        fitted.calibration.calibrated,
        false_alarm_rate,
        round(miss_rate, 4) if measured else None,
        round(wrong / len(own), 4) if measured else None,
    )
