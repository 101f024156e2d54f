"""The block of `fused` that holds at any angle: the network's embedding, as the site teaches it."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition.discriminants import class_means
from gaitway.recognition.methods import Arrays
from gaitway.recognition.silhouettes.offsets import OffsetRegression

WALKS_WEIGHT = 0.3
"""How much the changes between walks at one viewpoint count beside those between viewpoints."""
HALF_TRUSTED_CHANGES = 60
"""So many observed changes count half as much as very many would."""
OFFSET_VARIANCE = 100
"""Directions in which viewpoints differ are taken to vary this many times more than others."""
BIAS = 0.3


def embeddings(walks: Sequence[Arrays]) -> Floats:
    vectors = np.array([walk["shape"] for walk in walks], np.float32)
    return (
        vectors[:, :192] / np.sqrt(1 + 0.05 * np.arange(192, dtype=np.float32))
        if vectors.shape[1] == 384
        else vectors
    )


def fit(vectors: Floats, regression: OffsetRegression) -> Arrays:
    """Whitens the changes within people, which the simulator could not foresee."""
    coefficients, offsets = regression.fit(vectors)
    rows, width = vectors - offsets, vectors.shape[1]
    at_viewpoints = class_means(rows, regression.classes)
    people = class_means(at_viewpoints, regression.people)
    across = at_viewpoints - people[regression.people]
    walks = rows - at_viewpoints[regression.classes]
    within = (
        np.eye(width)
        + width * _trusted_covariance(across, len(across) - len(people))
        + WALKS_WEIGHT * width * _trusted_covariance(walks, len(walks) - len(across))
        + OFFSET_VARIANCE * _unit_covariance(offsets)
    )
    variances, axes = np.linalg.eigh(within)
    projection = (axes / np.sqrt(variances)).astype(np.float32)
    bias = np.sqrt(BIAS * np.square(vectors).sum(axis=1).mean() / (len(people) + 0.5))
    return {
        "offsets": coefficients @ projection,
        "projection": projection,
        "bound": np.array([np.inf], np.float32),
        "bias": np.array([bias], np.float32),
        "repeatability": np.array([_repeatability(vectors, regression)], np.float32),
    }


def _repeatability(vectors: Floats, regression: OffsetRegression) -> float:
    """Returns the usual cosine between two walks of one person at one viewpoint."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    changes = units - class_means(units, regression.classes)[regression.classes]
    degrees_of_freedom = len(units) - len(regression.people)
    return float(1 - (np.square(changes).sum() + 0.2) / (degrees_of_freedom + 1))


def _trusted_covariance(changes: Floats, degrees_of_freedom: int) -> Floats:
    trust = degrees_of_freedom / (degrees_of_freedom + HALF_TRUSTED_CHANGES)
    return trust * _unit_covariance(changes)


def _unit_covariance(rows: Floats) -> Floats:
    """Returns the rows' second moments, scaled to a trace of 1."""
    return np.asarray(rows.T @ rows / (np.square(rows).sum() + 1e-12))
