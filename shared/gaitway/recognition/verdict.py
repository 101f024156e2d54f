"""`match` or `unknown`?

Min-max puts somebody first even for a stranger, so the ranking cannot say. Evidence does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf, log10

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
TRIES_OF_A_CLAIM = 10
"""A false claim is made of somebody similar, not at random, so it counts as several tries."""
UNSEEN = -1


@dataclass(frozen=True, eq=False)
class Finding:
    """One kind of the probe's frames against the gallery.

    fitted: None before the first fit.
    numbers: each compared subject's number in the fit, or `UNSEEN`.
    """

    kind: str
    comparison: Comparison
    fitted: Fitted | None
    numbers: list[int]
    duration_s: float

    def is_unlike(self, subject: str) -> bool | None:
        """Whether the walk is far from the subject's; None where there is nothing to go by.

        It goes by the plain cues. The cautions that guard a name would make a doubt cry wolf.
        """
        if self.fitted is None or subject not in self.comparison.subjects:
            return None
        cues = self.comparison.cues[self.comparison.subjects.index(subject)]
        distance = np.average(cues, weights=list(self.comparison.weights.values()), keepdims=True)
        evidence = self.fitted.calibration.tail(self.duration_s).evidence(distance)
        return bool(evidence[0] < LEAST_OWN_EVIDENCE)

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


def decide(
    findings: Sequence[Finding],
    method: Method,
    top: int,
    false_alarm_rate: float,
    claimed: str | None,
    subjects: int,
    left_out: int,
) -> Result:
    tries = subjects if claimed is None else min(subjects, TRIES_OF_A_CLAIM)
    needed = threshold(false_alarm_rate, tries)
    uneven = (
        any(len(each.comparison.subjects) < subjects for each in findings) and len(findings) > 1
    )
    comparisons = [_anchored(each, needed) if uneven else each.comparison for each in findings]
    candidates = tuple(rank(comparisons, top, claimed))
    answer = partial(Result, method=method, candidates=candidates, left_out=left_out)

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
        confidence=round(confidence(own, tries), 4) if calibrated else None,
    )
    if not own >= needed:
        return answer(Verdict.UNKNOWN)
    if not is_clear(own, rival, threshold(false_alarm_rate, subjects)):
        reason = "Another subject fits this walk about as well, or better."
        return answer(Verdict.UNKNOWN, reason=reason)
    return answer(Verdict.MATCH, subject=first)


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


def _anchored(finding: Finding, needed: float) -> Comparison:
    """Where some subjects lack a kind, being the nearest of the few who have it must earn nothing:
    each cue's range is stretched from a match's distance to that of unrelated walks."""
    least, greatest = finding.comparison.ranges
    fitted = finding.fitted
    near = fitted.calibration.tail(finding.duration_s).distance_for(needed) if fitted else 0
    ranges = np.array([np.minimum(least, near), np.maximum(greatest, 1)])
    return replace(finding.comparison, ranges=ranges)
