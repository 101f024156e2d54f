"""What every kind of frames can do."""

from dataclasses import replace

import numpy as np
import pytest

from gaitway.errors import InvalidInputError, UnusableWalkError
from gaitway.recognition import measure
from gaitway.walk import Walk
from tests.cameras import walk_of, with_noise_masks

WALK = with_noise_masks(walk_of())


@pytest.mark.parametrize("cut", [0, 1, 40])
def test_slices_join_to_the_same_stored_walk(cut):
    slices = [each for frames in WALK.parts for each in (frames[:cut], frames[cut:])]
    assert Walk.of(slices).to_bytes() == WALK.to_bytes()


@pytest.mark.parametrize(("name", "part"), [("images", np.s_[..., :44]), ("boxes_px", np.s_[1:])])
def test_masks_of_another_shape_are_refused(name, part):
    with pytest.raises(InvalidInputError, match=f"{name} has the shape"):
        replace(WALK.masks, **{name: getattr(WALK.masks, name)[part]})


@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_masks_of_zeros_and_ones_are_refused(dtype):
    masks = replace(WALK.masks, images=(WALK.masks.images > 127).astype(dtype))
    with pytest.raises(UnusableWalkError, match="Give the body as 255"):
        measure(Walk(masks=masks))


def test_joined_skeletons_have_the_newest_known_floor():
    parts = [replace(WALK.skeletons, floor=floor) for floor in ((0, 1, 0, 1), (0, 1, 0, 2), None)]
    assert Walk.of(parts).skeletons.floor == (0, 1, 0, 2)


def test_each_part_of_a_split_walk_has_only_the_kinds_seen_in_it():
    walk, times_s = replace(WALK, masks=WALK.masks[:10]), WALK.skeletons.times_s
    parts = walk.split([-1e9, times_s[5], times_s[20]])
    assert [[len(frames) for frames in part.parts] for part in parts] == [[5, 5], [15, 5], [55]]
    assert [frames.kind for frames in walk.parts] == ["kinect-v2", "silhouette"]


def test_the_digest_ignores_times_and_the_sign_of_zero():
    def digest(x_m, later_s=0):
        joints_m, times_s = WALK.skeletons.joints_m.copy(), WALK.skeletons.times_s + later_s
        joints_m[:, 0, 0] = x_m
        return Walk(replace(WALK.skeletons, joints_m=joints_m, times_s=times_s)).digest()

    assert digest(0.0) == digest(-0.0) == digest(0.0, later_s=5) != digest(0.001)
