"""Compares walks of one kind, by a fit that had no labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from gaitway.arrays import Floats
from gaitway.linking.discovery import Discovery, discover
from gaitway.linking.vectors import distances_between, vectors_of
from gaitway.recognition.cosines import CosineScorer
from gaitway.recognition.kinds import Kind
from gaitway.recognition.methods import Arrays, Example
from gaitway.recognition.results import Method

_NOT_FITTED = -1


@dataclass(frozen=True, eq=False)
class Comparer:
    """Makes vectors whose last column is the walk's place in `found`, or `_NOT_FITTED`.

    places: each fitted walk's place, by its fingerprint.
    """

    scorer: CosineScorer
    found: Discovery
    places: dict[bytes, int]

    @property
    def width(self) -> int:
        return int(self.scorer.embedding.edges[-1]) + 2

    def vectors(self, walks: Sequence[Arrays]) -> Floats:
        places = [self.places.get(_fingerprint(walk), _NOT_FITTED) for walk in walks]
        return np.column_stack([vectors_of(self.scorer, walks), places]).astype(np.float32)

    def evidence(self, first: Floats, second: Floats) -> Floats:
        """Returns (first, second). Two fitted walks use their cross-validated evidence, since
        the final fit was trained on their labels."""
        evidence = self.found.newcomers.evidence(distances_between(self.scorer, first, second))
        if len(rows := np.flatnonzero(first[:, -1] != _NOT_FITTED)):
            columns = np.flatnonzero(second[:, -1] != _NOT_FITTED)
            places = np.ix_(first[rows, -1].astype(int), second[columns, -1].astype(int))
            evidence[np.ix_(rows, columns)] = self.found.evidence[places]
        return evidence


def fit_comparer(kind: Kind, examples: Sequence[Example]) -> Comparer:
    """The same examples give the same comparer, in any order and with any repeated."""
    distinct = dict(sorted({_fingerprint(each.whole.features): each for each in examples}.items()))
    fit = kind.methods[Method.FUSED].prepare_fit(list(distinct.values()))
    found = discover(kind, fit, [each.whole.features for each in distinct.values()])
    places = {fingerprint: place for place, fingerprint in enumerate(distinct)}
    return Comparer(kind.fused(fit(found.people)), found, places)


def _fingerprint(walk: Arrays) -> bytes:
    return sha256(b"".join(walk[name].tobytes() for name in sorted(walk))).digest()
