"""Where a walk is cut because its body changes."""

from dataclasses import replace

import numpy as np
import pytest

from gaitway.continuity import split_by_person
from gaitway.recordings import read_walks, to_json
from gaitway.simulation import Person, simulate_walk
from gaitway.walk import Masks, Walk
from tests.data import real_data

BODY = simulate_walk(Person.random(1), 1, duration_s=4).skeletons


def lengths(*parts):
    return [len(walk.parts[0]) for walk in split_by_person(Walk.of(parts))]


def after(first, second, gap_s):
    return replace(second, times_s=second.times_s - second.times_s[0] + first.times_s[-1] + gap_s)


def masks_of(x_m, range_m, stature_m=1.7):
    """A pinhole camera's boxes at 25 frames a second."""
    scale = 500 / np.broadcast_to(range_m, x_m.shape)
    boxes_px = np.stack([(x_m - 0.25), 1 - stature_m + 0 * x_m, 0.5 + 0 * x_m, stature_m + 0 * x_m])
    boxes_px = (boxes_px * scale).T + np.array([320, 240, 0, 0])
    return Masks(np.arange(len(x_m)) / 25, np.ones((len(x_m), 64, 64), np.uint8), boxes_px)


@pytest.mark.parametrize(
    "course",
    [(np.linspace(-2, 2, 90), 6), (np.ones(90), np.linspace(8, 3, 90))],
    ids=["across", "towards"],
)
def test_boxes_tell_a_hidden_walker_from_a_newcomer(course):
    own, child = masks_of(*course), masks_of(*course, stature_m=1.3)
    assert lengths(own[:30], own[55:]) == [65]
    assert lengths(own[:30], child[55:]) == [30, 35]
    assert lengths(own[:30], after(own[:30], own, 1)) == [30, 90]


def test_a_gap_is_not_bridged_where_the_body_has_no_course():
    followed = replace(BODY, joints_m=BODY.joints_m - BODY.joints_m[:, :1] + [0, 0, 3])
    assert lengths(followed[:45], followed[75:]) == [45, 45]
    assert lengths(followed[:45], followed[55:]) == [110]


@pytest.mark.parametrize("lost", [np.nan, 0])
def test_frames_without_a_body_are_a_gap(lost):
    empty = replace(BODY, joints_m=np.full_like(BODY.joints_m, lost))[45:75]
    assert lengths(BODY[:45], empty, BODY[75:]) == [120]
    assert lengths(BODY[:45], empty, after(empty, BODY, 0.03)) == [75, 120]


def test_masks_are_cut_where_their_skeletons_are():
    skeletons = BODY.join(after(BODY, BODY, 1))
    masks = replace(masks_of(np.zeros(240), 5), times_s=skeletons.times_s)
    parts = split_by_person(Walk(skeletons, masks))
    assert [(len(part.skeletons), len(part.masks)) for part in parts] == [(120, 120)] * 2


@pytest.mark.parametrize("form", ["JSON frames", "array with empty frames"])
@pytest.mark.parametrize(("size", "expected"), [(1, 1), (1.08, 2)])
def test_a_file_is_split_where_its_body_changes_after_a_gap(tmp_path, form, size, expected):
    hips_m, joints_m = BODY.joints_m[75:, :1], BODY.joints_m.copy()
    joints_m[45:75], joints_m[75:] = 0, hips_m + (joints_m[75:] - hips_m) * size
    if form == "JSON frames":
        source = to_json(Walk(replace(BODY, joints_m=joints_m)[np.r_[:45, 75:120]]))
    else:
        np.save(source := tmp_path / "walk.npy", joints_m)
    assert len(read_walks(source)) == expected


def test_a_spike_or_a_few_stray_frames_cut_nothing():
    masks = masks_of(np.linspace(-2, 2, 90), 6)
    masks.boxes_px[40:42, 1] += [25, 50]
    assert lengths(masks) == [90]
    assert lengths(BODY, after(BODY, BODY[:5], 2)) == [125]


@pytest.mark.parametrize("seed", range(20))
def test_no_frame_is_lost_whatever_the_times(seed):
    random = np.random.default_rng(seed)
    times_s = random.choice([0.03, 0, -2, 2], 120, p=[0.92, 0.02, 0.02, 0.04]).cumsum()
    times_s[random.integers(120, size=seed % 3)] = np.nan
    assert sum(lengths(replace(BODY, times_s=times_s))) == 120


@pytest.mark.parametrize("gap_s", [1, 3])
def test_real_people_who_follow_each_other_are_told_apart(gap_s):
    files = sorted(real_data("gist").glob("human*_normal1/*Data1.csv"))
    walks = [read_walks(file)[0].skeletons for file in files]
    for first, second in zip(walks, walks[1:] + walks[:1], strict=True):
        assert lengths(first, after(first, second, gap_s)) == [len(first), len(second)]
