import numpy as np
import pytest

from gaitway.silhouette.alignment import align


def figure(left=100, top=40, scale=1):
    mask = np.zeros((424, 512), bool)
    mask[top : top + 128 * scale, left : left + 20 * scale] = True
    mask[top + 96 * scale : top + 128 * scale, left : left + 46 * scale] = True
    return mask


def test_a_body_is_scaled_to_full_height_and_centred():
    silhouette = align(figure())

    assert silhouette.box_px == (100, 40, 46, 128)
    assert not silhouette.cut_off
    assert silhouette.image.shape == (64, 64)
    assert silhouette.image.any(axis=1).all()
    assert np.average(np.arange(64), weights=silhouette.image.sum(axis=0)) == pytest.approx(
        31.5, abs=0.5
    )


def test_place_size_and_a_second_alignment_change_nothing():
    image = align(figure()).image

    assert np.array_equal(align(figure(left=300, top=9, scale=3)).image, image)
    assert np.array_equal(align(image).image, image)


def test_a_mirrored_mask_gives_the_mirrored_silhouette():
    assert np.array_equal(align(figure()[:, ::-1]).image, align(figure()).image[:, ::-1])


@pytest.mark.parametrize(("left", "top"), [(0, 40), (100, 0), (480, 40), (100, 330)])
def test_a_body_at_any_edge_is_cut_off(left, top):
    assert align(figure(left, top)).cut_off


def test_a_blank_mask_or_a_speck_is_no_body():
    mask = np.zeros((100, 100), np.uint8)
    assert align(mask) is None
    mask[50:54, 50:54] = 255
    assert align(mask) is None
