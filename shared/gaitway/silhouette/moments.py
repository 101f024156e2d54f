"""The ten affine moment invariants of Flusser and Suk that the silhouette paper uses."""

import numpy as np

from gaitway.arrays import Floats

# Each numerator is a sum of terms. "-4*30.12.12.12" is −4 μ30 μ12³, where μpq is the central moment
# of order p in x (the column) and q in y (the row).
_NUMERATORS = (
    # I1
    "+1*20.02 -1*11.11",
    # I2
    "-1*30.30.03.03 +6*30.21.12.03 -4*30.12.12.12 -4*21.21.21.03 +3*21.21.12.12",
    # I3
    "+1*20.21.03 -1*20.12.12 -1*11.30.03 +1*11.21.12 +1*02.30.12 -1*02.21.21",
    # I4
    "-1*20.20.20.03.03 +6*20.20.11.12.03 -3*20.20.02.12.12 -6*20.11.11.21.03 -6*20.11.11.12.12"
    " +12*20.11.02.21.12 -3*20.02.02.21.21 +2*11.11.11.30.03 +6*11.11.11.21.12 -6*11.11.02.30.12"
    " -6*11.11.02.21.21 +6*11.02.02.30.21 -1*02.02.02.30.30",
    # I5
    "+1*20.20.20.30.03.03.03 -3*20.20.20.21.12.03.03 +2*20.20.20.12.12.12.03"
    " -6*20.20.11.30.12.03.03 +6*20.20.11.21.21.03.03 +6*20.20.11.21.12.12.03"
    " -6*20.20.11.12.12.12.12 +3*20.20.02.30.12.12.03 -6*20.20.02.21.21.12.03"
    " +3*20.20.02.21.12.12.12 +12*20.11.11.30.12.12.03 -24*20.11.11.21.21.12.03"
    " +12*20.11.11.21.12.12.12 -12*20.11.02.30.12.12.12 +12*20.11.02.21.21.21.03"
    " -3*20.02.02.30.21.21.03 +6*20.02.02.30.21.12.12 -3*20.02.02.21.21.21.12"
    " -8*11.11.11.30.12.12.12 +8*11.11.11.21.21.21.03 -12*11.11.02.30.21.21.03"
    " +24*11.11.02.30.21.12.12 -12*11.11.02.21.21.21.12 +6*11.02.02.30.30.21.03"
    " -6*11.02.02.30.30.12.12 -6*11.02.02.30.21.21.12 +6*11.02.02.21.21.21.21"
    " -1*02.02.02.30.30.30.03 +3*02.02.02.30.30.21.12 -2*02.02.02.30.21.21.21",
    # I6
    "+1*40.04 -4*31.13 +3*22.22",
    # I7
    "+1*40.22.04 -1*40.13.13 -1*31.31.04 +2*31.22.13 -1*22.22.22",
    # I8
    "+1*20.20.04 -4*20.11.13 +2*20.02.22 +4*11.11.22 -4*11.02.31 +1*02.02.40",
    # I9
    "+1*20.20.22.04 -1*20.20.13.13 -2*20.11.31.04 +2*20.11.22.13 +1*20.02.40.04 -2*20.02.31.13"
    " +1*20.02.22.22 +4*11.11.31.13 -4*11.11.22.22 -2*11.02.40.13 +2*11.02.31.22 +1*02.02.40.22"
    " -1*02.02.31.31",
    # I10
    "+1*20.20.20.31.04.04 -3*20.20.20.22.13.04 +2*20.20.20.13.13.13 -1*20.20.11.40.04.04"
    " -2*20.20.11.31.13.04 +9*20.20.11.22.22.04 -6*20.20.11.22.13.13 +1*20.20.02.40.13.04"
    " -3*20.20.02.31.22.04 +2*20.20.02.31.13.13 +4*20.11.11.40.13.04 -12*20.11.11.31.22.04"
    " +8*20.11.11.31.13.13 -6*20.11.02.40.13.13 +6*20.11.02.31.31.04 -1*20.02.02.40.31.04"
    " +3*20.02.02.40.22.13 -2*20.02.02.31.31.13 -4*11.11.11.40.13.13 +4*11.11.11.31.31.04"
    " -4*11.11.02.40.31.04 +12*11.11.02.40.22.13 -8*11.11.02.31.31.13 +1*11.02.02.40.40.04"
    " +2*11.02.02.40.31.13 -9*11.02.02.40.22.22 +6*11.02.02.31.31.22 -1*02.02.02.40.40.13"
    " +3*02.02.02.40.31.22 -2*02.02.02.31.31.31",
)
_ORDERS = np.arange(5)


def _parse(numerator: str) -> tuple[Floats, np.ndarray, np.ndarray]:
    """Returns the coefficients, (terms,), and each factor's p and q, (terms, factors)."""
    terms = [term.split("*") for term in numerator.split()]
    orders = np.array([[int(pq) for pq in factors.split(".")] for _, factors in terms])
    return np.array([float(coefficient) for coefficient, _ in terms]), orders // 10, orders % 10


_POLYNOMIALS = tuple(map(_parse, _NUMERATORS))


def central_moments(images: Floats) -> Floats:
    """Returns (..., 5, 5) moments of the images, where [p, q] is μpq: the paper's equation 6."""
    weights = images.astype(np.float64)
    x_powers, y_powers = (_powers_about_centre(weights.sum(axis=axis)) for axis in (-2, -1))
    return np.asarray(x_powers @ weights.mT @ y_powers.mT)


def invariants(moments: Floats) -> Floats:
    """Returns (..., 10) invariants of (..., 5, 5) central moments, or NaN for an empty image."""
    mass = moments[..., :1, :1]
    scaled = moments / np.where(mass > 0, mass, np.nan) ** (1 + (_ORDERS[:, None] + _ORDERS) / 2)
    sums = [scaled[..., p, q].prod(axis=-1) @ coefficients for coefficients, p, q in _POLYNOMIALS]
    return np.stack(sums, axis=-1)


def cut_into_strips(image: Floats, strips: int) -> Floats:
    """Returns (..., strips, rows // strips, columns): horizontal strips, from the top down."""
    *others, rows, columns = image.shape
    return image[..., : rows - rows % strips, :].reshape(*others, strips, rows // strips, columns)


def _powers_about_centre(mass: Floats) -> Floats:
    places = np.arange(mass.shape[-1])
    centre = mass @ places / np.maximum(mass.sum(axis=-1), 1e-12)
    offsets = places - centre[..., None]
    squares = offsets * offsets
    return np.stack([np.ones_like(offsets), offsets, squares, squares * offsets, squares**2], -2)
