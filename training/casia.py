"""Reads the real walks of `casia-views`, and scores embeddings of them across angles."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.accuracy.views import DRESSES, ENROLLED_WALKS, Take, walks_in
from gaitway.arrays import Floats
from gaitway.errors import GaitwayError
from gaitway.silhouette.gait import MaskGait, analyse
from gaitway.silhouette.network import EMBEDDING_WIDTH, embed


def gait_of(take: Take) -> MaskGait | None:
    """Returns None where the product finds no walk in the masks."""
    with suppress(GaitwayError):
        return analyse(max((walk.masks for walk in walks_in(take.path)), key=len))
    return None


def embeddings_of(takes: list[Take], weights: Path) -> Floats:
    """An unusable take's embedding is all zero."""
    blank = np.zeros(EMBEDDING_WIDTH)
    return np.array([embed(g, weights).vector if g else blank for g in map(gait_of, takes)])


def rank_1(takes: list[Take], embeddings: Floats) -> dict[str, float]:
    """Returns the % of probes of each dress whose own person comes first, by cosine.

    Each angle is enrolled in turn, and the probes are from the other angles. A person's template
    is the mean of their enrolled walks. An unusable probe is a miss.
    """
    people, angles, dresses, numbers = (
        np.array([getattr(take, name) for take in takes])
        for name in ("person", "angle", "dress", "walk")
    )
    usable = embeddings.any(axis=1)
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
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
