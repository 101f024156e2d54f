"""Runs one round: fits a model, then matches each probe against all but its own event."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf, nan

import numpy as np

from gaitway.arrays import Floats
from gaitway.evaluation.ablation import PaperFeatures, ranks_by_cue
from gaitway.evaluation.metrics import rank_of
from gaitway.evaluation.protocols import Design, Round
from gaitway.measured import Measured, Pass, by_subject, fit_passes
from gaitway.recognition import Index, Method, Result, Verdict
from gaitway.recognition.silhouettes import aei_ami


@dataclass(frozen=True)
class Trial:
    """What a method made of a probe.

    ranks: the right person's. The key is "" for the method itself, and else a variant of it: one
        cue or feature alone, or another K and M.
    first: the first candidate.
    named: whom the verdict named.
    margin: how far the evidence lay above the verdict's threshold.
    distances: in a split of the user's own, to each of the design's subjects; NaN if not compared.
    """

    ranks: dict[str, float] = field(default_factory=dict)
    first: str | None = None
    named: str | None = None
    margin: float = -inf
    refused: bool = False
    distances: Floats | None = None


Trials = dict[int, dict[Method, Trial]]
"""Each method's trial, by the probe's row."""


def sweep_name(strips: int, components: int) -> str:
    return f"K={strips} M={components}"


@dataclass(frozen=True, eq=False)
class RoundRunner:
    """Runs rounds. `sweep` has further pairs of K and M with which `aei-ami` ranks."""

    design: Design
    recordings: Sequence[Measured]
    methods: Collection[Method]
    sweep: Sequence[tuple[int, int]] = ()

    def run(self, round_: Round) -> Trials:
        fitted = list(self._passes(np.flatnonzero(round_.fitted)))
        index = Index(fit_passes(fitted, self.methods))
        trials: Trials = defaultdict(dict)
        for row in self._leave_each_event_out(index, round_):
            for method in self.methods:
                trials[row][method] = self._trial(row, self._match(row, index, method))
        if Method.NAMBIAR in self.methods:
            features = PaperFeatures(self.design, self.recordings, round_.gallery)
            for row, trial in trials.items():
                trial[Method.NAMBIAR].ranks.update(features.ranks(row))
        for pair in self.sweep:
            specs = {Method.AEI_AMI: aei_ami.spec(*pair)}
            index = Index(fit_passes(fitted, list(specs), specs))
            for row in self._leave_each_event_out(index, round_):
                rank = rank_of(self._subject(row), self._match(row, index, Method.AEI_AMI))
                trials[row][Method.AEI_AMI].ranks[sweep_name(*pair)] = rank
        return dict(trials)

    def _leave_each_event_out(self, index: Index, round_: Round) -> Iterator[int]:
        """Yields each probe's row while the index holds the gallery without that probe's event."""
        people, events = self.design.people, self.design.events
        self._enrol(index, round_.gallery)
        for event in np.unique(events[round_.probes]):
            [row, *_] = probes = np.flatnonzero(round_.probes & (events == event)).tolist()
            own = round_.gallery & (people == people[row])
            if (held_out := own & (events == event)).any():
                index.remove(self._subject(row))
                self._enrol(index, own & ~held_out)
            yield from probes
            if held_out.any():
                self._enrol(index, own)

    def _match(self, row: int, index: Index, method: Method) -> Result:
        return self.recordings[row].match(index, method, top=len(self.design.subjects))

    def _trial(self, row: int, result: Result) -> Trial:
        subject = self._subject(row)
        # The paper's cues are those of each person's best walk, so they are ranked afresh.
        cues = ranks_by_cue(subject, result) if result.method == Method.FUSED else {}
        evidence, needed = result.evidence, result.threshold
        return Trial(
            {"": rank_of(subject, result), **cues},
            result.candidates[0].subject if result.candidates else None,
            result.subject,
            -inf if evidence is None or needed is None else evidence - needed,
            result.verdict == Verdict.UNUSABLE,
            None if self.design.gallery is None else self._distances(result),
        )

    def _distances(self, result: Result) -> Floats:
        found = {each.subject: each.distance for each in result.candidates}
        return np.array([found.get(subject, nan) for subject in self.design.subjects], np.float32)

    def _enrol(self, index: Index, rows: np.ndarray) -> None:
        index.put(by_subject(self._passes(np.flatnonzero(rows))))

    def _passes(self, rows: np.ndarray) -> Iterator[tuple[str, Pass]]:
        return ((self._subject(row), each) for row in rows for each in self.recordings[row].passes)

    def _subject(self, row: int) -> str:
        return self.design.subjects[int(self.design.people[row])]
