"""Videos that background subtraction got wrong, and KTH's with something put in the way."""

import numpy as np
import pytest

from gaitway.errors import SeveralPeopleError, UnusableWalkError
from gaitway.recordings import read_walks
from gaitway.silhouette.origin import is_from_another_segmenter
from gaitway.video.decoding import read_pictures
from tests.data import real_data
from tests.films import save_video


@pytest.fixture(scope="module")
def kth():
    """One pass at 12.5 frames a second. The feet are on row 96."""
    pictures = read_pictures(real_data("scenes") / "person03_d1.mp4")
    return np.array([picture.pixels() for picture in pictures if 0.8 < picture.time_s < 3.4])[::2]


@pytest.mark.parametrize(
    "name", ["wall-shadow-far", "floor-reflection", "one-person-pauses", "one-person-lamp"]
)
def test_a_shadow_a_reflection_a_pause_or_a_lamp_makes_no_second_person(name):
    (walk,) = read_walks(real_data("field") / f"{name}.avi")

    assert len(walk.masks) > 15
    assert np.ptp(walk.masks.boxes_px[:, 3]) < 12
    assert not is_from_another_segmenter(walk.masks)


def test_two_who_walk_arm_in_arm_are_not_one_stranger():
    with pytest.raises(UnusableWalkError, match="overlap"):
        read_walks(real_data("field") / "arm-in-arm.avi")


def test_a_walker_whom_the_camera_follows_is_not_passed_over_for_a_passer_by():
    path = real_data("field") / "followed-walker-passer-by.avi"
    with pytest.raises(SeveralPeopleError):
        read_walks(path)

    (walk,) = read_walks(path, body="1")

    assert walk.masks.boxes_px[:, 3].min() > 150


def test_hidden_feet_are_named_as_the_cause(kth, tmp_path):
    pictures = kth.copy()
    pictures[:, 78:] = 170

    with pytest.raises(UnusableWalkError, match="hidden"):
        read_walks(save_video(tmp_path / "counter.avi", pictures, "ffv1", fps=12))


def test_a_sharp_shadow_on_a_wall_is_nobody(kth, tmp_path):
    body = np.median(kth, axis=0) - kth > 28
    pictures = np.where(body, kth, np.where(np.roll(body, 50, axis=2), 110, 200)).astype(np.uint8)

    assert len(read_walks(save_video(tmp_path / "wall.avi", pictures, "ffv1", fps=12))) == 1


def test_a_glossy_floor_does_not_double_the_walker_s_height(kth, tmp_path):
    mirrored = (0.3 * kth[:, 97::-1] + 95).astype(np.uint8)
    pictures = np.concatenate([kth[:, :98], mirrored], axis=1)

    (walk,) = read_walks(save_video(tmp_path / "floor.avi", pictures, "ffv1", fps=12))

    assert walk.masks.boxes_px[:, 3].max() < 90
