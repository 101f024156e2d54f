import numpy as np
import pytest

from gaitway.silhouette.moments import central_moments, cut_into_strips, invariants

IMAGE = np.array([[1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 1, 1, 1, 0], [1, 0, 0, 2, 3]], float)


def moments_of_points(points, weights):
    x, y = (points - np.average(points, axis=0, weights=weights)).T
    return np.array([[weights @ (x**p * y**q) for q in range(5)] for p in range(5)])


def test_the_invariants_of_a_known_image():
    expected = [
        *(7.4200159981e-03, 2.0543436972e-08, -4.8017549817e-05, -1.1074679473e-06),
        *(-1.5000090702e-10, 5.1412481052e-04, 1.6214374356e-06, 4.0556639820e-04),
        *(4.9936387984e-06, 4.8523750392e-10),
    ]
    np.testing.assert_allclose(invariants(central_moments(IMAGE)), expected, rtol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_an_affine_map_changes_nothing_but_the_sign_of_two_in_a_mirror(seed):
    random = np.random.default_rng(seed)
    points, weights = random.exponential(size=(30, 2)), random.random(30)
    matrix = np.eye(2)[random.permutation(2)] * 2 + random.uniform(-0.9, 0.9, (2, 2))
    determinant = np.linalg.det(matrix)
    mapped = moments_of_points(points @ matrix + random.normal(size=2), weights * abs(determinant))

    expected = invariants(moments_of_points(points, weights))
    expected[[4, 9]] *= np.sign(determinant)
    np.testing.assert_allclose(invariants(mapped), expected, rtol=1e-6)


def test_an_empty_strip_has_no_invariants():
    found = invariants(central_moments(np.array([IMAGE, 0 * IMAGE])))

    assert np.isfinite(found[0]).all()
    assert np.isnan(found[1]).all()


def test_strips_are_cut_from_the_top_and_the_rest_is_left():
    strips = cut_into_strips(np.arange(128)[:, None] * np.ones(64), 23)

    assert strips.shape == (23, 5, 64)
    assert (strips[0, 0, 0], strips[-1, -1, 0]) == (0, 114)
