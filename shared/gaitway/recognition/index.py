"""The gallery in memory, ranked by the paper's formula."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from gaitway.recognition.model import Model
from gaitway.recognition.results import Candidate, Doubts, Expectation, Method, Result, Verdict
from gaitway.recognition.signature import Signature


class Index:
    def __init__(self, model: Model | None = None) -> None:
        self._walks: list[tuple[str, Signature]] = []

    def add(self, walks: Iterable[tuple[str, Signature]]) -> None:
        self._walks = [*self._walks, *walks]

    def remove(self, subject: str) -> None:
        self._walks = [walk for walk in self._walks if walk[0] != subject]

    def match(
        self,
        probe: Sequence[Signature],
        method: Method = Method.FUSED,
        top: int = 10,
        false_alarm_rate: float = 0.01,
        claimed: str | None = None,
    ) -> Result:
        walks = [w for w in self._walks if w[1].quality.kinds == probe[0].quality.kinds]
        if not walks:
            reason = "The gallery holds nothing comparable."
            return Result(Verdict.UNKNOWN, reason=reason, method=method)
        gaps = np.array([w.paper for _, w in walks]) - np.mean([p.paper for p in probe], axis=0)
        gaps = np.hstack([abs(gaps[:, :10]), np.hypot(gaps[:, 10:42], gaps[:, 42:])])
        gaps = (gaps - gaps.min(axis=0)) / np.maximum(np.ptp(gaps, axis=0), 1e-6)
        best: dict[str, Candidate] = {}
        for row in np.argsort(gaps.mean(axis=1)):
            subject = walks[row][0]
            cues = {"body": float(gaps[row, :7].mean()), "gait": float(gaps[row, 7:].mean())}
            best.setdefault(subject, Candidate(subject, None, float(gaps[row].mean()), cues))
        ranked = tuple(c for c in best.values() if claimed in (None, c.subject))
        return Result(Verdict.UNKNOWN, method=method, candidates=ranked[:top])

    def doubts(self, subject: str, signature: Signature) -> Doubts:
        return Doubts()

    def expectations(self, false_alarm_rate: float) -> list[Expectation]:
        return []

    def subjects_by_kind(self) -> dict[str, int]:
        pairs = {(subject, kind) for subject, w in self._walks for kind in w.quality.kinds}
        return Counter(kind for _, kind in pairs)

    def warm_up(self) -> None:
        """Nothing is compiled."""
