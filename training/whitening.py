"""Fits the last, linear layer, which turns features into an embedding and a view."""

import numpy as np
from scipy.linalg import eigh

from gaitway.arrays import Floats

# As shares of the mean variance. They keep directions that the simulator hardly uses from ruling.
RIDGE, VIEW_RIDGE = 5.0, 0.1


def last_layer(members: list[Floats], views: Floats, width: int) -> tuple[Floats, Floats]:
    """Takes each network's (people, walks, features), and the (people, walks, 3) views.

    Returns weights and biases for all the features in a row. The first `width` outputs are the
    principal components of the networks' discriminants, and the view follows.
    """
    means = [each.mean(axis=(0, 1)) for each in members]
    spreads = [each.std(axis=(0, 1))[:, None] + 1e-3 for each in members]
    scaled = [(each - m) / s.T for each, m, s in zip(members, means, spreads, strict=True)]
    projections = [whitening(each, width) for each in scaled]
    people = np.hstack([x.mean(axis=1) @ p for x, p in zip(scaled, projections, strict=True)])
    components = np.split(eigh(people.T @ people)[1][:, : -width - 1 : -1], len(members))
    usual_view = views.mean(axis=(0, 1))
    blocks = [
        np.hstack([projection @ own, _regression(each, views - usual_view) / len(members)])
        for each, projection, own in zip(scaled, projections, components, strict=True)
    ]
    weights = np.vstack(blocks) / np.vstack(spreads)
    return weights, np.append(np.zeros(width), usual_view) - np.concatenate(means) @ weights


def whitening(features: Floats, dimensions: int) -> Floats:
    """Takes centred (people, walks, features), and returns the leading linear discriminants."""
    size = features.shape[2]
    people = features.mean(axis=1)
    within = _covariance(features - people[:, None], RIDGE)
    leading = (size - dimensions, size - 1)
    return eigh(_covariance(people, 0), within, subset_by_index=leading)[1][:, ::-1]


def _regression(features: Floats, targets: Floats) -> Floats:
    products = np.tensordot(features, targets, [(0, 1), (0, 1)]) / targets[..., 0].size
    return np.linalg.solve(_covariance(features, VIEW_RIDGE), products)


def _covariance(centred: Floats, ridge: float) -> Floats:
    rows = centred.reshape(-1, centred.shape[-1])
    covariance = rows.T @ rows / len(rows)
    return covariance + ridge * covariance.diagonal().mean() * np.eye(len(covariance))
