"""The block of `fused` that holds at any angle: the network's embedding, whitened by the fit."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition.discriminants import class_means
from gaitway.recognition.methods import Arrays
from gaitway.recognition.silhouettes.offsets import OffsetRegression

VIEWPOINTS_WEIGHT, WALKS_WEIGHT = 0.5, 0.1
"""How much a person's changes between viewpoints, and between walks at one, count beside the
changes that the network is already whitened for."""
HALF_TRUSTED_CHANGES = 60
"""So many observed changes count half as much as very many would."""
OFFSET_VARIANCE = 100
"""Directions in which viewpoints differ are taken to vary this many times more than others."""
HALF_TRUSTED_OFFSETS = 25
"""The offsets of a few people are mostly their own shapes, so those of this many count half."""
CENTRE_PRIOR_PEOPLE = 2
"""The network's own centre, that of simulated people, counts as this many enrolled ones."""


def embeddings(walks: Sequence[Arrays]) -> Floats:
    return np.array([walk["shape"] for walk in walks], np.float32)


def fit(vectors: Floats, regression: OffsetRegression) -> Arrays:
    """Whitens the changes within people, which the simulator could not foresee."""
    coefficients, offsets = regression.fit(vectors)
    rows, width = vectors - offsets, vectors.shape[1]
    at_viewpoints = class_means(rows, regression.classes)
    people = class_means(at_viewpoints, regression.people)
    across = at_viewpoints - people[regression.people]
    walks = rows - at_viewpoints[regression.classes]
    trust = (len(people) - 1) ** 2 / (len(people) ** 2 + HALF_TRUSTED_OFFSETS**2)
    within = (
        np.eye(width)
        + VIEWPOINTS_WEIGHT * width * _trusted_covariance(across, len(across) - len(people))
        + WALKS_WEIGHT * width * _trusted_covariance(walks, len(walks) - len(across))
        + OFFSET_VARIANCE * trust * _unit_covariance(offsets)
    )
    variances, axes = np.linalg.eigh(within)
    projection = (axes / np.sqrt(variances)).astype(np.float32)
    coefficients[0] -= (
        offsets.mean(axis=0) * CENTRE_PRIOR_PEOPLE / (len(people) + CENTRE_PRIOR_PEOPLE)
    )
    return {"shape offsets": coefficients, "shape projection": projection}


def embed(fitted: Arrays, vectors: Floats, regressors: Floats) -> Floats:
    return np.asarray((vectors - regressors @ fitted["shape offsets"]) @ fitted["shape projection"])


def _trusted_covariance(changes: Floats, degrees_of_freedom: int) -> Floats:
    trust = degrees_of_freedom / (degrees_of_freedom + HALF_TRUSTED_CHANGES)
    return trust * _unit_covariance(changes)


def _unit_covariance(rows: Floats) -> Floats:
    """Returns the rows' second moments, scaled to a trace of 1."""
    return np.asarray(rows.T @ rows / (np.square(rows).sum() + 1e-12))
