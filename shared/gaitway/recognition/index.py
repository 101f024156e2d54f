"""The gallery in memory, ready to be asked who is walking."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf

import numpy as np
from fasteners import ReaderWriterLock

from gaitway.errors import SeveralPeopleError, UnusableWalkError
from gaitway.recognition.expectation import expect
from gaitway.recognition.grouping import follow_each_other
from gaitway.recognition.kind_index import HeldWalk, KindIndex
from gaitway.recognition.kinds import KINDS
from gaitway.recognition.model import Model
from gaitway.recognition.passes import unless_mixed
from gaitway.recognition.results import Cause, Doubt, Doubts, Expectation, Method, Result, refused
from gaitway.recognition.signature import Signature
from gaitway.recognition.verdict import KindScores, MatchQuery, decide
from gaitway.walk import SILHOUETTE

DEFAULT_FALSE_ALARM_RATE = 0.01
RIVALS = 2
"""A verdict looks at this many of the nearest subjects, however few were asked for."""
_SUBJECTS_AT_ONCE = 250


class Index:
    """Serves one model. Any number of threads may ask at once, and a change waits for them."""

    def __init__(self, model: Model | None = None) -> None:
        self._lock = ReaderWriterLock()
        fits = model.fits if model else {}
        self._kinds = {kind: KindIndex(kind, fits.get(kind)) for kind in KINDS}
        self._subjects_with: Counter[frozenset[str]] = Counter()

    def put(self, subjects: Iterable[tuple[str, Sequence[HeldWalk]]]) -> None:
        """Adds or replaces subjects, each with all of its walks."""
        subjects = iter(subjects)
        while batch := dict(islice(subjects, _SUBJECTS_AT_ONCE)):
            with self._lock.write_lock():
                for subject, walks in batch.items():
                    self._remove(subject)
                    self._subjects_with[_kinds_in(walk.signature for walk in walks)] += 1
                for kind in _kinds_in(walk.signature for own in batch.values() for walk in own):
                    of_kind = ((subject, _of_kind(own, kind)) for subject, own in batch.items())
                    self._kinds[kind].add([each for each in of_kind if each[1]])

    def remove(self, subject: str) -> None:
        with self._lock.write_lock():
            self._remove(subject)

    def match(
        self,
        probe: Sequence[Signature],
        method: Method = Method.FUSED,
        top: int = 10,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        claimed: str | None = None,
    ) -> Result:
        """Says who made these passes or, with `claimed`, whether that subject did."""
        kinds = list(dict.fromkeys(kind for signature in probe for kind in signature.parts))
        usable = [kind for kind in kinds if method in KINDS[kind].methods]
        if not usable:
            reason = f"The method {method} cannot use a {kinds[0]} walk. Use fused."
            return refused(UnusableWalkError(reason, "wrong-method"), method)
        with self._lock.read_lock():
            held = [kind for kind in usable if self._kinds[kind]]
            if len({KINDS[kind].frames for kind in held}) < len(held):
                reason = f"These passes are of {' and '.join(held)}. Match each kind by itself."
                return refused(UnusableWalkError(reason, "mixed-trackers"), method)
            compared = self._count(held)
            left_out = self._count(KINDS) - compared
            query = MatchQuery(method, top, false_alarm_rate, claimed, compared, left_out)
            if any(claimed is None or claimed in self._kinds[kind] for kind in held):
                return self._answer(probe, held, query)
        holder = "The gallery holds" if claimed is None else "This subject has"
        reason = f"{holder} nothing comparable: no {' or '.join(usable)} walk is enrolled."
        return query.answer(reason=reason, cause=Cause.NO_GALLERY)

    def doubt(self, subject: str) -> Doubt | None:
        """Returns the doubt about a subject whose enrolled walks are unlike each other."""
        with self._lock.read_lock():
            return next(filter(None, (k.doubts.get(subject) for k in self._kinds.values())), None)

    def next_camera(self, subject: str, cameras: Iterable[str]) -> str | None:
        """Returns the camera at which one more mask walk would help most to recognise a subject.

        cameras: those that send masks. The cameras of enrolled walks are known without this.
        """
        with self._lock.read_lock():
            masks = self._kinds[SILHOUETTE]
            return masks.next_camera(subject, cameras) if subject in masks else None

    def doubted(self) -> list[str]:
        with self._lock.read_lock():
            return sorted({subject for kind in self._kinds.values() for subject in kind.doubts})

    def doubts(
        self,
        subject: str,
        offered: Sequence[Signature],
        held: Sequence[HeldWalk],
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    ) -> list[Doubts]:
        """Returns the doubts about each walk that is offered for a subject with the `held` ones."""
        new = [HeldWalk("", signature) for signature in offered]
        unlike = set()
        for kind in _kinds_in(offered):
            walks = _of_kind([*held, *new], kind)
            groups, doubted = self._kinds[kind].group(walks)
            unlike |= {walk for walk, group in zip(walks, groups, strict=True) if group in doubted}
        named = (self.match([each], Method.FUSED, 1, false_alarm_rate).subject for each in offered)
        return [
            Doubts(other if other != subject else None, walk in unlike)
            for walk, other in zip(new, named, strict=True)
        ]

    def require_one_person(self, passes: Mapping[int, Signature]) -> None:
        """Raises if a recording's passes, given by their numbers, seem to show several people."""
        everything = [HeldWalk(str(number), signature) for number, signature in passes.items()]
        for kind in _kinds_in(passes.values()):
            walks = _of_kind(everything, kind)
            groups, doubted = self._kinds[kind].group(walks)
            if doubted and follow_each_other(groups):
                ids = np.array([walk.id for walk in walks])
                listed = [",".join(ids[groups == group]) for group in dict.fromkeys(groups)]
                raise SeveralPeopleError(
                    "This recording seems to show different people, since its passes fall into"
                    f" groups that are unlike each other: {'; '.join(listed)}. Choose with `body`,"
                    " or cut the recording between the people."
                )

    def expectations(self, false_alarm_rate: float) -> list[Expectation]:
        return [
            expect(kind, method, fitted.calibration, subjects, false_alarm_rate)
            for kind, subjects in self.subjects_by_kind().items()
            for method, fitted in self._kinds[kind].fits.items()
        ]

    def subjects_by_kind(self) -> dict[str, int]:
        with self._lock.read_lock():
            return {kind: len(index) for kind, index in self._kinds.items() if index}

    def _remove(self, subject: str) -> None:
        kinds = frozenset(kind for kind, index in self._kinds.items() if subject in index)
        self._subjects_with[kinds] -= 1
        for kind in kinds:
            self._kinds[kind].remove(subject)

    def _count(self, kinds: Collection[str]) -> int:
        """Counts the subjects who have any of these kinds."""
        return sum(n for own, n in self._subjects_with.items() if not own.isdisjoint(kinds))

    def _answer(self, probe: Sequence[Signature], kinds: list[str], query: MatchQuery) -> Result:
        # Ranking by several kinds together needs everybody's scores.
        top = max(query.top, RIVALS) if len(kinds) == 1 else query.subjects
        result = decide([self._scores(kind, probe, top, query) for kind in kinds], query)
        if result.subject is None or len(probe) == 1:
            return result
        own = {kind for kind in kinds if result.subject in self._kinds[kind]}
        comparable = [each for each in probe if own & each.parts.keys()]
        return unless_mixed(result, comparable, partial(self._evidence, query.method))

    def _scores(
        self, kind: str, probe: Sequence[Signature], top: int, query: MatchQuery
    ) -> KindScores:
        index, passes = self._kinds[kind], [each for each in probe if kind in each.parts]
        features = [each.parts[kind].features for each in passes]
        duration_s = sum(each.parts[kind].duration_s for each in passes)
        calibration = index.fits[query.method].calibration if query.method in index.fits else None
        near = (
            calibration.impostor_model(duration_s).distance_for(query.needed) if calibration else 0
        )
        comparison = index.tables[query.method].compare(features, top, query.claimed, near)
        if len(index) < query.subjects:
            # Being the nearest of the few who have this kind must earn nothing. So each cue's range
            # is stretched from a match's distance to that of unrelated walks.
            least, greatest = comparison.scores.ranges
            ranges = np.array([np.minimum(least, near), np.maximum(greatest, 1)])
            comparison = replace(comparison, scores=replace(comparison.scores, ranges=ranges))
        view_is_known = partial(index.knows_a_view, passes)
        unsure_strangers = KINDS[kind].methods[query.method].unsure_strangers
        return KindScores(comparison, calibration, duration_s, view_is_known, unsure_strangers)

    def _evidence(self, method: Method, walk: Signature, to: str | Sequence[Signature]) -> float:
        """Returns a pass's evidence for a subject, or for other passes, by its best kind."""
        by_kind = [
            self._kinds[kind].evidence(method, part, to) for kind, part in walk.parts.items()
        ]
        return max((each for each in by_kind if each is not None), default=-inf)


def _kinds_in(signatures: Iterable[Signature]) -> frozenset[str]:
    return frozenset(kind for signature in signatures for kind in signature.parts)


def _of_kind(walks: Sequence[HeldWalk], kind: str) -> list[HeldWalk]:
    return [walk for walk in walks if kind in walk.signature.parts]
