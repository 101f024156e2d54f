"""The gallery in memory, ready to be asked who is walking."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from itertools import islice
from typing import cast

from fasteners import ReaderWriterLock

from gaitway.recognition.kinds import KINDS
from gaitway.recognition.model import Model
from gaitway.recognition.recipe import Table
from gaitway.recognition.results import Doubts, Expectation, Method, Result, Verdict
from gaitway.recognition.search.templates import TemplateTable
from gaitway.recognition.signature import Signature
from gaitway.recognition.verdict import UNSEEN, Finding, decide, expect

DEFAULT_FALSE_ALARM_RATE = 0.01
RIVALS = 5
"""How many of the nearest subjects a verdict looks at, however few were asked for."""
_WALKS_AT_ONCE = 250


class Index:
    """Any number of threads may ask at once; a change waits for them. It serves one model."""

    def __init__(self, model: Model | None = None) -> None:
        self._fits = model.fits if model else {}
        self._lock = ReaderWriterLock()
        self._tables: dict[str, dict[Method, Table]] = {}
        self._members: dict[str, Set[str]] = {}
        self._subjects = 0
        self._in_fit: dict[str, dict[str, int]] = defaultdict(dict)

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
            self._subjects -= self._holds(subject)
            for kind, members in self._members.items():
                if subject in members:
                    self._in_fit[kind].pop(subject, None)
                    for table in self._tables[kind].values():
                        table.remove(subject)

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
            findings = self._find(probe, usable, method, max(top, RIVALS), claimed)
            members = [self._members[finding.kind] for finding in findings]
            compared = len(members[0] if len(members) == 1 else set().union(*members))
            left_out = self._subjects - compared
            comparable = any(claimed is None or claimed in each for each in members)
        if not comparable:
            holder = "The gallery holds" if claimed is None else "This subject has"
            reason = f"{holder} nothing comparable: no {' or '.join(usable)} walk is enrolled."
            return Result(Verdict.UNKNOWN, reason=reason, method=method, left_out=left_out)
        return decide(findings, method, top, false_alarm_rate, claimed, compared, left_out)

    def doubts(self, subject: str, signature: Signature) -> Doubts:
        """Ask before adding the walk."""
        anybody = self.match([signature], top=1)
        with self._lock.read_lock():
            findings = self._find([signature], list(signature.parts), Method.FUSED, 1, subject)
        unlike = {finding.is_unlike(subject) for finding in findings} - {None}
        return Doubts(
            looks_like=anybody.subject if anybody.subject != subject else None,
            unlike_own_walks=unlike == {True},
        )

    def expectations(self, false_alarm_rate: float) -> list[Expectation]:
        return [
            expect(kind, method, fitted, subjects, false_alarm_rate)
            for kind, subjects in self.subjects_by_kind().items()
            for method, fitted in self._fits.get(kind, {}).items()
        ]

    def subjects_by_kind(self) -> dict[str, int]:
        with self._lock.read_lock():
            return {kind: len(members) for kind, members in self._members.items() if members}

    def _holds(self, subject: str) -> bool:
        return any(subject in members for members in self._members.values())

    def _add(self, kind: str, walks: list[tuple[str, Signature]]) -> None:
        fits = self._fits.get(kind, {})
        if kind not in self._tables:
            self._tables[kind] = {
                method: recipe.table(fits[method].parameters if method in fits else None)
                for method, recipe in KINDS[kind].recipes.items()
            }
            self._members[kind] = cast(TemplateTable, self._tables[kind][Method.FUSED]).subjects
        subjects = [subject for subject, _ in walks]
        self._subjects += sum(not self._holds(subject) for subject in set(subjects))
        for table in self._tables[kind].values():
            table.add(subjects, [signature.parts[kind].features for _, signature in walks])
        seen = next((fitted.walks for fitted in fits.values()), {})
        for subject, signature in walks:
            if (fingerprint := signature.parts[kind].fingerprint()) in seen:
                self._in_fit[kind][subject] = seen[fingerprint]

    def _find(
        self,
        probe: Sequence[Signature],
        kinds: list[str],
        method: Method,
        top: int,
        claimed: str | None,
    ) -> list[Finding]:
        kinds = [kind for kind in kinds if self._members.get(kind)]
        findings = []
        for kind in kinds:
            parts = [signature.parts[kind] for signature in probe if kind in signature.parts]
            # The nearest by two kinds together need not be near by either, so none is shortlisted.
            comparison = self._tables[kind][method].compare(
                [part.features for part in parts], top if len(kinds) == 1 else None, claimed
            )
            fitted = self._fits.get(kind, {}).get(method)
            numbers = [self._in_fit[kind].get(subject, UNSEEN) for subject in comparison.subjects]
            duration_s = sum(part.duration_s for part in parts)
            findings.append(Finding(kind, comparison, fitted, numbers, duration_s))
        return findings
