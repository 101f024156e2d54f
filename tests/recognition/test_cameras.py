"""Recognition across cameras, on simulated masks, which say nothing about accuracy."""

from functools import cache

import numpy as np
import pytest

from gaitway import Gallery
from gaitway.measured import by_subject, fit_passes, measure_passes
from gaitway.recognition import Index, Method, Model, measure
from gaitway.recognition.grouping import group_across
from gaitway.recognition.silhouettes.offsets import OffsetRegression
from gaitway.recognition.silhouettes.viewpoints import ANGLES_DEG
from gaitway.recognition.views import View, most_helpful_camera
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import with_masks
from gaitway.walk import Masks, Walk

HEADINGS_DEG = {"hall": 90, "door": 0, "stairs": 45}
RESIDENTS = range(5)


def masks_of(person, take, heading_deg, duration_s=2):
    walk = simulate_walk(
        Person.random(person), take, heading_deg=heading_deg, distance_m=5, duration_s=duration_s
    )
    return with_masks(walk, girth=0.75 + 0.1 * (person * 3 % 7)).masks


@cache
def seen(person, take, camera):
    return measure_passes([Walk(masks=masks_of(person, take, HEADINGS_DEG[camera]))]).at(camera)


def gallery_at(*cameras):
    gallery = Gallery()
    for person in RESIDENTS:
        for camera in cameras:
            for take in (0, 1):
                gallery.enroll(str(person), seen(person, take, camera))
    return gallery


@pytest.fixture(scope="module")
def site():
    return gallery_at("hall", "door")


def test_people_enrolled_at_two_cameras_are_in_no_doubt_and_named_at_both(site):
    assert [site.doubt(subject) for subject in site.subjects] == [None] * len(RESIDENTS)
    for camera in ("hall", "door"):
        results = [site.match(seen(person, 2, camera)) for person in RESIDENTS]
        assert [result.candidates[0].subject for result in results] == site.subjects
        assert sum(result.subject is not None for result in results) >= 3


def test_a_probe_without_its_camera_gets_the_same_answer(site):
    unnamed = measure_passes([Walk(masks=masks_of(1, 2, HEADINGS_DEG["hall"]))])

    assert site.match(unnamed) == site.match(seen(1, 2, "hall"))


def test_nobody_is_called_a_stranger_at_a_camera_that_has_not_seen_every_subject(site):
    strangers = [seen(person, 0, "hall") for person in (5, 7, 10)]

    assert "stranger" in {site.match(each).cause for each in strangers}
    assert {site.match(each.at("garden")).cause for each in strangers} == {"unsure"}


def test_two_people_under_one_id_at_one_of_the_cameras_raise_a_doubt():
    gallery = gallery_at("hall", "door")
    for take in (0, 1):
        gallery.enroll("0", seen(9, take, "hall"))

    assert gallery.doubt("0") is not None
    assert gallery.match(seen(9, 2, "hall")).subject is None


def test_a_subject_s_odd_walks_at_one_camera_draw_nobody_at_another():
    gallery = gallery_at("hall", "door")
    gallery.enroll("0", seen(9, 0, "door"))

    firsts = [gallery.match(seen(person, 0, "hall")).candidates[0] for person in range(10, 18)]

    assert gallery.doubt("0") is not None
    assert sum(first.subject == "0" for first in firsts) <= 3


def test_strangers_come_no_nearer_from_the_front_than_from_the_side():
    def median_evidence(camera):
        gallery = gallery_at(camera)
        return np.median(
            [gallery.match(seen(person, 0, camera)).evidence for person in range(5, 12)]
        )

    assert median_evidence("door") < median_evidence("hall") + 1


def test_a_glimpse_is_not_trusted_to_show_its_angle():
    masks = masks_of(0, 0, 90)

    glimpse, whole = (measure(Walk(masks=each)) for each in (masks[:5], masks))

    assert glimpse.parts["silhouette"].features["sureness"] < 0.5
    assert whole.parts["silhouette"].features["sureness"] == 1


@pytest.mark.parametrize("gap_s", [1.5, 3, 40])
def test_frames_that_lie_far_apart_give_finite_features(gap_s):
    masks = masks_of(0, 0, 90)[::7]
    still = np.tile(masks.boxes_px[0], (len(masks), 1))

    walk = Walk(masks=Masks(gap_s * np.arange(len(masks)), masks.images, still))

    assert np.isfinite(measure(walk).parts["silhouette"].features["shape"]).all()


def test_the_stored_model_knows_the_cameras_and_the_index_advises_one():
    places = {0: ["hall"], 1: ["hall", "door", "stairs"], 2: ["door"]}
    held = [(str(p), seen(p, 0, at).passes[0]) for p, cameras in places.items() for at in cameras]
    model = fit_passes(held, [Method.FUSED])
    fresh, stored = Index(model), Index(Model.from_bytes(model.to_bytes()))
    for index in (fresh, stored):
        index.put(by_subject(held))

    probe = seen(0, 1, "door").signatures
    assert stored.match(probe) == fresh.match(probe)
    assert [stored.next_camera(str(p), []) for p in places] == ["door", None, "hall"]
    assert stored.next_camera("1", ["hall", "garden"]) == "garden"


def test_a_walker_who_turns_has_both_angles():
    side, front = (masks_of(0, 0, heading_deg, 2.5) for heading_deg in (90, 0))
    images = np.concatenate([side.images, front.images])
    turning = Masks(
        np.arange(len(images)) / 30, images, np.tile(side.boxes_px[0], (len(images), 1))
    )

    shares = measure(Walk(masks=turning)).parts["silhouette"].features["angles"]

    assert shares[ANGLES_DEG < 35].sum() == pytest.approx(0.5, abs=0.1)
    assert shares[ANGLES_DEG > 55].sum() == pytest.approx(0.5, abs=0.1)


def test_those_seen_by_both_cameras_show_the_offset_better_than_the_means_do():
    """Three large people of forty are also seen by a second camera, which adds 1."""
    sizes = np.concatenate([np.zeros(37), np.full(3, 2.0), np.full(3, 3.0)])
    views = np.eye(len(ANGLES_DEG) + 2)[[-2] * 40 + [-1] * 3]
    regression = OffsetRegression.of(views, np.array([*range(40), 37, 38, 39]))

    _, offsets = regression.fit(sizes[:, None])

    assert 1 < offsets[-1, 0] - offsets[0, 0] < 0.6 * (3 - sizes[:40].mean())


@pytest.mark.parametrize("seed", range(10))
def test_only_a_viewpoint_s_majority_is_joined_to_those_of_others(seed):
    random = np.random.default_rng(seed)
    people, viewpoints = random.integers(2, size=9), np.arange(9) % 3
    groups = group_across(2.0 * (people[:, None] != people), viewpoints)

    together = (people[:, None] == people) & (viewpoints[:, None] == viewpoints)
    is_main = together.sum(axis=1) >= 2
    assert ((groups[:, None] == groups) == (together | (is_main[:, None] & is_main))).all()


def test_the_most_helpful_camera_is_the_one_at_the_farthest_angle():
    site = [View("hall", 90), View("stairs", 50), View("door", 5), View(None, 0)]

    assert most_helpful_camera([View("hall", 90)], site) == "door"
    assert most_helpful_camera([View("hall", 90), View("door", 5)], site) == "stairs"
    assert most_helpful_camera(site, site) is None
