"""Compares whole recordings with each other, each of which may have several passes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitway.arrays import Floats
from gaitway.linking.clustering import bounded
from gaitway.linking.index import LinkIndex, Seen
from gaitway.linking.model import fit
from gaitway.measured import Pass

_RECORDINGS_AT_ONCE = 128
_TIE_BREAK = 1e-3


def odds_between(recordings: Sequence[Sequence[Pass]]) -> Floats:
    """Returns (recordings, recordings): the mean odds of their passes, or NaN where two share no
    kind. Each recording must have a pass.

    The odds are bounded first, so a file that shows two people joins neither of them.
    """
    passes = [each for own in recordings for each in own]
    passes = [replace(each, digest=f"{each.digest} {n}") for n, each in enumerate(passes)]
    # Sorting by digest is a repeatable shuffle, so the fit's choice does not hang on the order.
    index = LinkIndex(fit(sorted(passes, key=lambda each: each.digest)), most=len(passes))
    index.put(Seen(each.digest, each.signature) for each in passes)
    ids, starts = list(index), np.cumsum([0, *map(len, recordings)])
    between = np.empty((len(recordings), len(recordings)), np.float32)
    for first in range(0, len(recordings), _RECORDINGS_AT_ONCE):
        own = starts[first : first + _RECORDINGS_AT_ONCE + 1]
        odds = index.odds(ids[own[0] : own[-1]], ids)
        # A trace of what lies beyond the bounds keeps the ranking.
        terms = np.array([np.nan_to_num(bounded(odds) + _TIE_BREAK * odds), ~np.isnan(odds)])
        rows = np.add.reduceat(terms, own[:-1] - own[0], axis=1)
        sums, counts = np.add.reduceat(rows, starts[:-1], axis=2)
        between[first : first + len(sums)] = sums / np.where(counts, counts, np.nan)
    return between
