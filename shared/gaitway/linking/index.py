"""The walks that are held, in memory, and the search for those that may show one person."""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from math import nan
from typing import NamedTuple

import numpy as np

from gaitway.arrays import Floats
from gaitway.linking.model import LinkModel
from gaitway.linking.odds import chance
from gaitway.linking.table import WalkTable
from gaitway.recognition import Signature

MOST_HELD = 100_000
_WALKS_AT_ONCE = 512
_SPARE = 8
"""A search fetches so many more, for the walks that were seen together with the probe."""


@dataclass(frozen=True, eq=False)
class Seen:
    """A walk past a camera. Its times are on any one clock."""

    id: str
    signature: Signature
    started_s: float = nan
    ended_s: float = nan


class Similar(NamedTuple):
    """evidence: 4 means that one pair of different people's walks in 10,000 is so alike.
    same: the chance that the two walks show one person.
    """

    id: str
    evidence: float
    same: float


class _Held(NamedTuple):
    kinds: tuple[str, ...]
    camera: str | None
    started_s: float
    ended_s: float

    def overlaps(self, other: "_Held") -> bool:
        at_once = other.started_s < self.ended_s and self.started_s < other.ended_s
        return at_once and self.camera == other.camera


class LinkIndex:
    """Holds the last `most` walks that were put. It is not safe for several threads at once."""

    def __init__(self, model: LinkModel, most: int = MOST_HELD) -> None:
        self._most = most
        self._tables = {kind: WalkTable(each) for kind, each in model.comparers.items()}
        self._held = OrderedDict[str, _Held]()
        self._counts = Counter[str]()

    def __len__(self) -> int:
        return len(self._held)

    def __iter__(self) -> Iterator[str]:
        return iter(self._held)

    def __contains__(self, walk_id: str) -> bool:
        return walk_id in self._held

    def counts(self) -> Mapping[str, int]:
        """Returns how many walks of each kind are held."""
        return +self._counts

    def put(self, walks: Iterable[Seen]) -> None:
        """Adds walks, or replaces those with their ids."""
        walks = iter(walks)
        while batch := {each.id: each for each in islice(walks, min(_WALKS_AT_ONCE, self._most))}:
            self.remove(batch)
            self.remove(list(islice(self._held, max(len(self) + len(batch) - self._most, 0))))
            for each in batch.values():
                kinds, camera = tuple(each.signature.parts), each.signature.camera
                self._held[each.id] = _Held(kinds, camera, each.started_s, each.ended_s)
                self._counts.update(kinds)
            for kind, table in self._tables.items():
                if own := [each for each in batch.values() if kind in each.signature.parts]:
                    features = [each.signature.parts[kind].features for each in own]
                    table.add([each.id for each in own], table.comparer.vectors(features))

    def remove(self, ids: Iterable[str]) -> None:
        """Ids that are not held are passed over."""
        for walk_id in ids:
            if held := self._held.pop(walk_id, None):
                self._counts.subtract(held.kinds)
                for kind in self._tables.keys() & held.kinds:
                    self._tables[kind].remove(walk_id)

    def similar(self, walk_id: str, top: int) -> list[Similar]:
        """Returns the walks that may show the same person as a held one, likeliest first."""
        tables = self._tables.items()
        probe = {kind: table[[walk_id]] for kind, table in tables if walk_id in table}
        held, own, found = self._held, self._held[walk_id], self._search(probe, top + _SPARE)
        others = (each for each in found if each.id != walk_id)
        return list(islice((each for each in others if not own.overlaps(held[each.id])), top))

    def search(self, passes: Sequence[Signature], top: int) -> list[Similar]:
        """Returns the walks that may show the walker of a recording, likeliest first."""
        probe = {
            kind: table.comparer.vectors(own)
            for kind, table in self._tables.items()
            if (own := [each.parts[kind].features for each in passes if kind in each.parts])
        }
        return self._search(probe, top)

    def odds(self, first: Sequence[str], second: Sequence[str]) -> Floats:
        """Returns (first, second): the odds of one person as a power of 10, by the kind that gives
        the best. They are NaN for walks that share no kind."""
        odds = np.full((len(first), len(second)), nan, np.float32)
        for table in self._tables.values():
            rows, columns = ([each in table for each in ids] for ids in (first, second))
            vectors = table[list(compress(first, rows))], table[list(compress(second, columns))]
            pairs = np.ix_(rows, columns)
            odds[pairs] = np.fmax(odds[pairs], table.odds(table.comparer.evidence(*vectors)))
        return odds

    def were_together(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Returns whether one camera saw a walk of each at one moment.

        A walk that is in both lists is not compared with itself.
        """
        held = self._held
        return any(a != b and held[a].overlaps(held[b]) for a in first for b in second)

    def _search(self, probe: Mapping[str, Floats], top: int) -> list[Similar]:
        """probe: the vectors of its passes, for each kind. A walk scores by its best kind."""
        best: dict[str, tuple[float, float]] = {}
        for kind, vectors in probe.items():
            table = self._tables[kind]
            ids = sorted({found for vector in vectors for found in table.nearest(vector, top)})
            evidence = table.comparer.evidence(vectors, table[ids]).mean(axis=0)
            scores = zip(chance(table.odds(evidence)).tolist(), evidence.tolist(), strict=True)
            for found, score in zip(ids, scores, strict=True):
                best[found] = max(best.get(found, score), score)
        ranked = sorted(best.items(), key=lambda each: each[1], reverse=True)[:top]
        return [Similar(found, max(evidence, 0), same) for found, (same, evidence) in ranked]
