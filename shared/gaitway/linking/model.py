"""The fit with no labels. It is made of passers-by, so it is never stored."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gaitway.linking.comparer import Comparer, fit_comparer
from gaitway.measured import Pass
from gaitway.parallel import one_thread
from gaitway.recognition.kinds import KINDS
from gaitway.recognition.model import example_of

if TYPE_CHECKING:
    from gaitway.linking.index import LinkIndex

MOST_FITTED = 400
"""A fit sees no more walks of each kind than these, so its time and memory stop growing."""
GROWTH = 1.2
"""Up to there, a new fit pays once the walks have grown by this factor."""


@dataclass(frozen=True, eq=False)
class LinkModel:
    """fitted: for each kind, the digests of the walks that shaped its comparer."""

    comparers: dict[str, Comparer]
    fitted: dict[str, frozenset[str]]

    @property
    def seen(self) -> frozenset[str]:
        return frozenset().union(*self.fitted.values())

    def is_outgrown(self, index: "LinkIndex") -> bool:
        """Returns whether the index holds so many more walks that a new fit would be better."""
        return any(
            (fitted := len(self.fitted.get(kind, ()))) < MOST_FITTED and count >= GROWTH * fitted
            for kind, count in index.counts().items()
        )


def fit(passes: Iterable[Pass]) -> LinkModel:
    """Fits on the first `MOST_FITTED` passes of each kind. Their order matters no further."""
    chosen = defaultdict[str, dict[str, Pass]](dict)
    for each in passes:
        for kind in each.signature.parts:
            if len(chosen[kind]) < MOST_FITTED:
                chosen[kind].setdefault(each.digest, each)
    with one_thread():
        comparers = {
            kind: fit_comparer(KINDS[kind], [example_of("", kind, *p.load()) for p in own.values()])
            for kind, own in chosen.items()
        }
    return LinkModel(comparers, {kind: frozenset(own) for kind, own in chosen.items()})
