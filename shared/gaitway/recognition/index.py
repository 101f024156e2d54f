"""The gallery in memory, ready to be asked who is walking."""

from collections.abc import Iterable, Sequence
from itertools import islice

from fasteners import ReaderWriterLock

from gaitway.recognition.kinds import KINDS, SILHOUETTE
from gaitway.recognition.model import Model
from gaitway.recognition.results import Doubts, Expectation, Method, Result, Verdict
from gaitway.recognition.search.roster import Roster
from gaitway.recognition.shelf import Shelf
from gaitway.recognition.signature import Signature
from gaitway.recognition.verdict import (
    LEAST_OWN_EVIDENCE,
    Finding,
    Question,
    decide,
    expect,
    unless_mixed,
)

DEFAULT_FALSE_ALARM_RATE = 0.01
RIVALS = 5
"""How many of the nearest subjects a verdict looks at, however few were asked for."""
_WALKS_AT_ONCE = 250


class Index:
    """Any number of threads may ask at once; a change waits for them. It serves one model."""

    def __init__(self, model: Model | None = None) -> None:
        self._fits = model.fits if model else {}
        self._lock = ReaderWriterLock()
        self._shelves: dict[str, Shelf] = {}
        self._roster = Roster()

    def add(self, walks: Iterable[tuple[str, Signature]]) -> None:
        """Adds walks, each under its subject."""
        walks = iter(walks)
        while batch := list(islice(walks, _WALKS_AT_ONCE)):
            with self._lock.write_lock():
                for kind in {kind for _, signature in batch for kind in signature.parts}:
                    self._add(kind, [walk for walk in batch if kind in walk[1].parts])

    def remove(self, subject: str) -> None:
        """Removes all of a subject's walks."""
        with self._lock.write_lock():
            kinds = self._roster.kinds_of(subject)
            self._roster.remove(subject)
            for kind in kinds:
                self._shelves[kind].remove(subject)

    def match(
        self,
        probe: Sequence[Signature],
        method: Method = Method.FUSED,
        top: int = 10,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        claimed: str | None = None,
    ) -> Result:
        """Who made these passes? With `claimed`: did that subject?"""
        kinds = list(dict.fromkeys(kind for signature in probe for kind in signature.parts))
        usable = [kind for kind in kinds if method in KINDS[kind].recipes]
        if not usable:
            reason = f"The method {method} cannot use a {kinds[0]} walk. Use fused."
            return Result(Verdict.UNUSABLE, reason=reason, method=method)
        with self._lock.read_lock():
            held = [kind for kind in usable if self._roster.count([kind])]
            if len(models := [kind for kind in held if kind != SILHOUETTE]) > 1:
                reason = f"These passes are of {' and '.join(models)}. Match each kind by itself."
                return Result(Verdict.UNUSABLE, reason=reason, method=method)
            compared = self._roster.count(held)
            left_out = self._roster.count(KINDS) - compared
            question = Question(method, top, false_alarm_rate, claimed, compared, left_out)
            if held and (claimed is None or self._roster.kinds_of(claimed) & set(held)):
                return self._answer(probe, held, question)
        holder = "The gallery holds" if claimed is None else "This subject has"
        reason = f"{holder} nothing comparable: no {' or '.join(usable)} walk is enrolled."
        return question.answer(Verdict.UNKNOWN, reason=reason)

    def doubts(self, subject: str, signature: Signature) -> Doubts:
        """Ask before adding the walk."""
        anybody = self.match([signature], top=1).subject
        with self._lock.read_lock():
            is_unlike = self._is_unlike(signature, subject, Method.FUSED)
        return Doubts(
            looks_like=anybody if anybody != subject else None,
            unlike_own_walks=is_unlike,
        )

    def expectations(self, false_alarm_rate: float) -> list[Expectation]:
        return [
            expect(kind, method, fitted, subjects, false_alarm_rate)
            for kind, subjects in self.subjects_by_kind().items()
            for method, fitted in self._fits.get(kind, {}).items()
        ]

    def subjects_by_kind(self) -> dict[str, int]:
        with self._lock.read_lock():
            return {kind: n for kind in self._shelves if (n := self._roster.count([kind]))}

    def _add(self, kind: str, walks: list[tuple[str, Signature]]) -> None:
        if kind not in self._shelves:
            self._shelves[kind] = Shelf(kind, self._fits.get(kind, {}))
            self._roster.follow(kind, self._shelves[kind].templates)
        subjects = [subject for subject, _ in walks]
        self._roster.add(kind, subjects)
        self._shelves[kind].add(subjects, [signature.parts[kind] for _, signature in walks])

    def _answer(self, probe: Sequence[Signature], kinds: list[str], asked: Question) -> Result:
        result = decide(self._find(probe, kinds, asked), asked)
        if result.subject is None or len(probe) == 1:
            return result
        unlike = [self._is_unlike(each, result.subject, asked.method) for each in probe]
        return unless_mixed(result, unlike)

    def _find(self, probe: Sequence[Signature], kinds: list[str], asked: Question) -> list[Finding]:
        """Only `fused` serves both skeletons and masks."""
        method, top, claimed = asked.method, max(asked.top, RIVALS), asked.claimed
        shelves = {kind: self._shelves[kind] for kind in kinds}
        parts = {k: [each.parts[k] for each in probe if k in each.parts] for k in kinds}
        features = {kind: [part.features for part in own] for kind, own in parts.items()}
        anchors: dict[str, float | None] = dict.fromkeys(kinds)
        if len(kinds) == 1:
            found = {k: shelves[k].tables[method].compare(features[k], top, claimed) for k in kinds}
        else:
            if any(self._roster.count([kind]) < asked.subjects for kind in kinds):
                anchors = {k: shelves[k].anchor(method, parts[k], asked.needed) for k in kinds}
            found = self._roster.compare(features, anchors, top, claimed)
        return [shelves[k].finding(method, parts[k], found[k], anchors[k]) for k in kinds]

    def _is_unlike(self, walk: Signature, subject: str, method: Method) -> bool:
        by_kind = (
            shelf.own_evidence(method, walk.parts[kind], subject)
            for kind, shelf in self._shelves.items()
            if kind in walk.parts
        )
        known = [evidence for evidence in by_kind if evidence is not None]
        return bool(known) and max(known) < LEAST_OWN_EVIDENCE
