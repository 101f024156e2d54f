"""Chooses which of a visitor's walks to enrol."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from gaitway.linking.index import Seen
from gaitway.recognition.kinds import KINDS

FROM_EACH_CAMERA = 4
ENOUGH_S = 5.0
"""A longer walk is no better to enrol."""


def best_walks(walks: Sequence[Seen]) -> list[str]:
    """Returns the ids of up to four walks from each camera: long, clean and like the others."""
    by_source = defaultdict(list)
    for walk in walks:
        by_source[walk.signature.camera, next(iter(walk.signature.parts))].append(walk)
    ranked = [each for (_, kind), own in by_source.items() for each in _ranked(own, kind)]
    taken, ids = Counter[str | None](), []
    for _, walk in sorted(ranked, key=lambda each: -each[0]):
        taken[walk.signature.camera] += 1
        if taken[walk.signature.camera] <= FROM_EACH_CAMERA:
            ids.append(walk.id)
    return ids


def _ranked(walks: Sequence[Seen], kind: str) -> list[tuple[float, Seen]]:
    """Scores one camera's walks. One that is unlike all the others is left out, since it may be a
    wrong link, unless none is like another."""
    distances = KINDS[kind].plain_distances([walk.signature.parts[kind].features for walk in walks])
    company = np.count_nonzero(distances <= 1, axis=1) - 1
    return [
        (_worth(walk) / (1 + float(np.median(own))), walk)
        for walk, own, alike in zip(walks, distances, company, strict=True)
        if alike or not company.any()
    ]


def _worth(walk: Seen) -> float:
    quality = walk.signature.quality
    return min(quality.duration_s, ENOUGH_S) * (1 - sum(quality.dropped.values()) / quality.frames)
