"""Chooses which of a visitor's walks to enrol."""

from collections import Counter
from collections.abc import Sequence

from gaitway.linking.index import Seen

FROM_EACH_CAMERA = 4


def best_walks(walks: Sequence[Seen]) -> list[str]:
    """Returns the ids of the best few walks from each camera, the best first."""
    taken, ids = Counter[str | None](), []
    for walk in sorted(walks, key=lambda walk: -walk.signature.quality.duration_s):
        taken[walk.signature.camera] += 1
        if taken[walk.signature.camera] <= FROM_EACH_CAMERA:
            ids.append(walk.id)
    return ids
