"""`match` or `unknown`?

Min-max puts somebody first even for a stranger, so the ranking cannot say. Evidence does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, log10

import numpy as np

from gaitway.recognition.evidence import Tail, confidence, is_clear, threshold
from gaitway.recognition.fusion import rank
from gaitway.recognition.model import Fitted
from gaitway.recognition.recipe import Comparison
from gaitway.recognition.results import Expectation, Method, Result, Verdict

FEWEST_TRIALS = 10


@dataclass(frozen=True, eq=False)
class Finding:
    """One kind of the probe's frames against the gallery; `fitted` is None before the first fit."""

    kind: str
    comparison: Comparison
    fitted: Fitted | None
    duration_s: float

    @property
    def tail(self) -> Tail | None:
        return self.fitted.calibration.tail(self.duration_s) if self.fitted else None


def decide(
    findings: Sequence[Finding],
    method: Method,
    top: int,
    false_alarm_rate: float,
    claimed: str | None,
    subjects: int,
    left_out: int,
) -> Result:
    tries = subjects if claimed is None else 1
    needed = threshold(false_alarm_rate, tries)
    uneven = (
        any(len(each.comparison.subjects) < subjects for each in findings) and len(findings) > 1
    )
    comparisons = [_anchored(each, needed) if uneven else each.comparison for each in findings]
    candidates = tuple(rank(comparisons, top, claimed))
    result = Result(Verdict.UNKNOWN, method=method, candidates=candidates, left_out=left_out)

    first = candidates[0].subject
    own, rival = _evidence(findings, first)
    if own == -inf:
        return replace(result, reason="No verdict is given before the gallery's first fit is done.")
    calibrated = all(each.fitted and each.fitted.calibration.calibrated for each in findings)
    result = replace(
        result,
        evidence=round(own, 3),
        threshold=round(needed, 3),
        confidence=round(confidence(own, tries), 4) if calibrated else None,
    )
    if own < needed:
        return result
    if not is_clear(np.array(own), np.array(rival), threshold(false_alarm_rate, subjects)):
        return replace(result, reason="Another subject fits this walk about as well, or better.")
    return replace(result, verdict=Verdict.MATCH, subject=first)


def expect(
    kind: str, method: Method, fitted: Fitted, subjects: int, false_alarm_rate: float
) -> Expectation:
    needed = threshold(false_alarm_rate, subjects)
    own, other = fitted.calibration.trials.T

    def share_named(first: np.ndarray, rival: np.ndarray) -> float:
        return float(((first >= needed) & is_clear(first, rival, needed)).mean())

    measured = len(own) >= FEWEST_TRIALS
    return Expectation(
        kind,
        method,
        subjects,
        round(needed, 3),
        fitted.calibration.calibrated,
        false_alarm_rate,
        round(1 - share_named(own, other) - share_named(other, own), 4) if measured else None,
        round(share_named(other, own), 4) if measured else None,
    )


def _evidence(findings: Sequence[Finding], subject: str) -> tuple[float, float]:
    """For the subject and for the best other. Each kind is one more try for a stranger."""
    own = rival = -inf
    for finding in findings:
        if tail := finding.tail:
            subjects = finding.comparison.subjects
            evidence = tail.evidence(finding.comparison.distances) - log10(len(findings))
            if subject in subjects:
                place = subjects.index(subject)
                own, evidence[place] = max(own, float(evidence[place])), -inf
            rival = max(rival, float(evidence.max()))
    return own, rival


def _anchored(finding: Finding, needed: float) -> Comparison:
    """Where some subjects lack a kind, being the nearest of the few who have it must earn nothing:
    each cue's range is stretched from a match's distance to that of unrelated walks."""
    least, greatest = finding.comparison.ranges
    near = tail.distance_for(needed) if (tail := finding.tail) else 0
    ranges = np.array([np.minimum(least, near), np.maximum(greatest, 1)])
    return replace(finding.comparison, ranges=ranges)
