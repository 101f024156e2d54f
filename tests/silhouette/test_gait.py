from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitway import read_walks
from gaitway.errors import UnusableWalkError
from gaitway.silhouette.energy import active_energy, step_energy
from gaitway.silhouette.features import outline, outline_changes, paper_image
from gaitway.silhouette.gait import analyse
from gaitway.silhouette.raw import as_mask, one_walker
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import with_masks
from tests.data import real_data
from tests.films import FPS, crossing


def masks_of(stack):
    return one_walker(map(as_mask, stack), FPS)


def aligned(**how):
    images = masks_of(crossing(**how)).images
    return images[images.any(axis=(1, 2))]


@pytest.mark.parametrize(
    "stack",
    [crossing, aligned, lambda: aligned(heading_deg=0, duration_s=2)],
    ids=["raw", "aligned", "from the front"],
)
def test_a_mirrored_walk_has_the_same_images(stack):
    one, other = analyse(masks_of(stack())), analyse(masks_of(stack()[..., ::-1]))

    np.testing.assert_allclose(outline(one), outline(other), atol=2)
    np.testing.assert_allclose(paper_image(one), paper_image(other), atol=3)


def test_shape_alone_finds_the_way_that_real_people_face():
    for path in sorted(real_data("casia-b").glob("*/*-nm-01-*")):
        masks = masks_of(np.load(path)[..., ::-1])
        gait = analyse(masks)
        as_recorded = masks.images[:, :, 55:7:-1].mean(axis=0) / 255
        gap, mirrored_gap = (
            np.abs(gait.frames.mean(axis=0) - image).sum()
            for image in (as_recorded, as_recorded[:, ::-1])
        )
        assert (gait.direction, gap < mirrored_gap) == ("across", True), path.name


def test_a_walker_who_stops_and_turns_back_faces_left_throughout():
    there = crossing(duration_s=2.4)
    walk = np.concatenate([there, there[-1:].repeat(40, axis=0), there[..., ::-1]])

    gait = analyse(masks_of(walk))

    assert 20 <= gait.dropped["standing"] <= 40
    straight = analyse(masks_of(there)).frames.mean(axis=0)
    assert np.abs(gait.frames.mean(axis=0) - straight).mean() < 0.015


def test_a_very_slow_walker_s_steps_are_not_taken_for_strides():
    masks = read_walks(real_data("casia-b") / "025" / "025-nm-05-090.npy")[0].masks
    slow = replace(masks, times_s=1.75 * masks.times_s)

    usual = analyse(masks).steps.steps_per_s
    assert analyse(slow).steps.steps_per_s == pytest.approx(usual / 1.75, rel=0.04)
    assert usual / 1.75 < 1.25


@pytest.mark.parametrize(("seed", "heading_deg"), [*enumerate([90, 90, 55, 30, 20, 150])])
def test_the_pace_and_the_cycles_are_the_walker_s_from_any_angle(seed, heading_deg):
    person = Person.random(seed)
    walk = simulate_walk(
        person, 0, heading_deg=heading_deg, distance_m=5, duration_s=3, variation=0
    )

    gait = analyse(with_masks(walk).masks)

    assert 2 / gait.steps.steps_per_s == pytest.approx(person.gait.stride_time_s, rel=0.04)
    assert gait.cycles == pytest.approx(3 / person.gait.stride_time_s - 0.5, abs=0.6)


@pytest.mark.parametrize(
    ("heading_deg", "direction"), [(0, "towards"), (180, "away"), (270, "across")]
)
def test_the_direction_is_told(heading_deg, direction):
    assert analyse(masks_of(crossing(2, heading_deg, 2))).direction == direction


def test_spoilt_frames_are_dropped_and_counted_by_cause():
    stack = crossing().copy()
    top = stack[70].any(axis=1).argmax()
    stack[70, : top + 20] = False

    gait = analyse(masks_of(stack))

    assert gait.dropped.keys() == {"blank", "cut-off", "broken"}
    assert gait.dropped["broken"] == 1
    assert len(gait.frames) + sum(gait.dropped.values()) == len(stack)


def standing():
    noise = np.random.default_rng(0).normal(0, 0.15, (50, 212, 256))
    return [cv2.GaussianBlur(crossing()[70] + each, (3, 3), 1) > 0.5 for each in noise]


@pytest.mark.parametrize(
    ("stack", "cause", "words"),
    [
        (lambda: np.zeros((50, 64, 64)), "blank", "blank"),
        (lambda: np.ones((50, 64, 64)), "filled", "all white"),
        (lambda: np.ones((50, 240, 320)), "filled", "all white"),
        (lambda: aligned()[:1], "too-short", "One frame"),
        (lambda: crossing()[:, :140], "cut-off", "cut off"),
        (lambda: aligned()[:1].repeat(50, axis=0), "standing", "not walking"),
        (standing, "standing", "not walking"),
    ],
)
def test_what_shows_no_walk_gets_a_reason(stack, cause, words):
    with pytest.raises(UnusableWalkError, match=words) as refusal:
        analyse(masks_of(stack()))
    assert refusal.value.cause == cause


def test_active_energy_is_the_mean_change_between_frames():
    frames = np.array([[[0, 1, 1]], [[1, 1, 0.5]], [[0, 1, 0.5]]])

    np.testing.assert_allclose(active_energy(frames), [[1, 0, 0.25]])


def test_step_energy_is_not_biased_by_a_part_of_a_step():
    phases = np.linspace(0, 2.5 * 2 * np.pi, 300)
    frames = (0.5 + 0.1 * np.cos(phases) + 0.4 * np.sin(phases)).reshape(-1, 1, 1)

    np.testing.assert_allclose(step_energy(frames, phases).ravel(), [0.5, 0.1, 0.4], atol=0.005)
    assert frames.mean() > 0.54


def test_a_walk_always_gets_the_same_coats_and_they_leave_its_feet_alone():
    gait = analyse(masks_of(crossing()))
    changes = outline_changes(gait)

    assert np.array_equal(changes, outline_changes(gait))
    widening = changes[2:5, 0].sum(axis=2)
    assert widening[:, 8:14].mean() > 30
    assert abs(widening[:, 26:]).max() < 10
