"""Reads the real walks of `casia-views`, and scores embeddings of them across angles."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.accuracy.views import DRESSES, ENROLLED_WALKS, Take, takes_of, walks_in
from gaitway.arrays import Floats
from gaitway.errors import GaitwayError
from gaitway.silhouette.gait import analyse
from gaitway.silhouette.images import SHAPE, energy_images


@dataclass(frozen=True, eq=False)
class RealWalks:
    """images: (takes, *SHAPE), all zero where the product finds no walk in the masks."""

    takes: list[Take]
    images: Floats


def read(people: Iterable[int]) -> RealWalks:
    takes = takes_of(people)
    return RealWalks(takes, np.array([_images_of(take.path) for take in takes], np.float16))


def _images_of(path: Path) -> Floats:
    try:
        return energy_images(analyse(max((walk.masks for walk in walks_in(path)), key=len)))
    except GaitwayError:
        return np.zeros(SHAPE)


def rank_1(walks: RealWalks, embeddings: Floats) -> dict[str, float]:
    """Returns the % of probes of each dress whose own person comes first, by cosine.

    Each angle is enrolled in turn, and the probes are from the other angles. A person's template
    is the mean of their enrolled walks. An unusable probe is a miss.
    """
    people, angles, dresses, numbers = (
        np.array([getattr(take, name) for take in walks.takes])
        for name in ("person", "angle", "dress", "walk")
    )
    usable = walks.images.any(axis=(1, 2, 3))
    enrolled = (dresses == "nm") & np.isin(numbers, ENROLLED_WALKS)
    embeddings = _unit(embeddings)
    hits: dict[str, list[bool]] = {name: [] for name in DRESSES}
    for angle in np.unique(angles):
        gallery = enrolled & usable & (angles == angle)
        subjects = np.unique(people[gallery])
        templates = _unit((subjects[:, None] == people[gallery]) @ embeddings[gallery])
        is_right = usable & (subjects[(embeddings @ templates.T).argmax(axis=1)] == people)
        for name, dress in DRESSES.items():
            hits[name] += is_right[~enrolled & (angles != angle) & (dresses == dress)].tolist()
    return {name: 100 * float(np.mean(each)) for name, each in hits.items()}


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
