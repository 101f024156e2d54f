"""Finds the projection that plays down what differs between one person's walks."""

import numpy as np
from scipy.linalg import eigh

from gaitway.arrays import Floats

DIMENSIONS = 384
# As a share of the mean variance. It keeps directions that the simulator hardly uses from ruling.
RIDGE = 5.0


def whitening(
    features: Floats, dimensions: int = DIMENSIONS, ridge: float = RIDGE
) -> tuple[Floats, Floats]:
    """Takes (people, walks, features). An embedding is `(features - mean) @ projection`.

    Returns the mean and the projection, which holds the leading linear discriminants.
    """
    size = features.shape[2]
    own_means = features.mean(axis=1)
    within = np.cov((features - own_means[:, None]).reshape(-1, size).T)
    within += ridge * np.trace(within) / size * np.eye(size)
    _, projection = eigh(np.cov(own_means.T), within, subset_by_index=(size - dimensions, size - 1))
    return own_means.mean(axis=0), projection[:, ::-1].astype(np.float32)
