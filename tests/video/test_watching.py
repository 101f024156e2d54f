"""Simulated walkers through the real person model."""

import av
import cv2
import numpy as np
import pytest

from gaitway.silhouette.alignment import align
from gaitway.video.decoding import Picture
from gaitway.video.person_model import PersonModel
from gaitway.video.watching import survey
from tests.films import FPS, as_pictures, crossing, film, nobody


def watch(pictures, every=3):
    """Gives the watcher every third picture by default, which is 8 a second."""
    return survey(
        Picture(number / FPS, av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24"))
        for number, picture in enumerate(pictures)
        if number % every == 0
    )


def overlaps(track, truth):
    """For each frame, the share of the found and the true silhouette that both cover."""
    found = np.array([frame.silhouette.image for frame in track]) > 127
    true = np.array([align(truth[round(frame.time_s * FPS)]).image for frame in track]) > 127
    return (found & true).sum(axis=(1, 2)) / (found | true).sum(axis=(1, 2))


def test_a_walker_is_outlined_without_the_shadow_and_only_while_whole():
    truth = crossing()
    lying = np.array([[1, 0.8, -0.8 * 158], [0, -0.3, 1.3 * 158]])
    shadows = np.array([cv2.warpAffine(m.view(np.uint8), lying, (256, 212)) for m in truth]) > 0

    (track,) = watch(film(truth, shadows)).passes

    whole = sum(bool(each and not each.cut_off) for each in map(align, truth[::3]))
    assert whole - 3 <= len(track) <= whole
    assert overlaps(track, truth).mean() > 0.75


def test_a_small_walker_is_found_in_a_large_picture_and_boxed_in_its_pixels():
    truth = crossing(duration_s=1.5, distance_m=5.2)
    margins = ((0, 0), (300, 208), (700, 324), (0, 0))

    (track,) = watch(np.pad(film(truth)[::3], margins, "edge").repeat(3, axis=0)).passes

    for frame in track:
        left, top, width, height = align(truth[round(frame.time_s * FPS)]).box_px
        assert height < 65
        assert frame.silhouette.box_px == pytest.approx(
            (700 + left, 300 + top, width, height), abs=6
        )


@pytest.mark.parametrize("heading_deg", [0, 180, 45])
def test_a_walker_who_comes_goes_or_walks_on_a_slant_is_followed(heading_deg):
    truth = crossing(heading_deg=heading_deg, duration_s=2, distance_m=4.5)

    (track,) = watch(film(truth)).passes

    assert len(track) >= 13


def test_two_who_cross_are_kept_apart_and_lose_the_frames_in_which_they_overlap():
    one, other = crossing(duration_s=3), crossing(2, 270, duration_s=3, distance_m=4)

    found = watch(film(one | other))

    touching = (one & other).any(axis=(1, 2))
    tracks = sorted(found.passes, key=lambda track: track[0].silhouette.box_px)
    for track, truth in zip(tracks, (one, other), strict=True):
        assert overlaps(track, truth).min() > 0.55
        assert not any(touching[round(frame.time_s * FPS)] for frame in track)
        assert track[0].time_s < touching.argmax() / FPS < track[-1].time_s


def test_a_pause_a_turn_and_a_post_leave_one_track():
    there = crossing(duration_s=2)
    truth = np.concatenate([there, there[-1:].repeat(4 * FPS, axis=0), there[::-1]])
    pictures = film(truth)
    pictures[:, :, 124:130] = 200

    (track,) = watch(pictures).passes

    assert track[0].time_s < 0.5 and track[-1].time_s > 7.5  # noqa: PT018


def test_sway_light_and_a_trolley_are_nobody():
    pictures = film(nobody(5))
    for number, picture in enumerate(pictures):
        picture[70:160, 2 * number : 2 * number + 30] = (200, 200, 230)
        swayed = np.roll(picture, round(3 * np.sin(number / 9)), axis=1)
        light = (1 + 0.15 * np.sin(number / 20)) * (0.5 if number > 60 else 1)
        picture[:] = cv2.convertScaleAbs(swayed, alpha=light)

    assert watch(pictures).passes == []


def test_an_empty_scene_never_runs_the_model(monkeypatch):
    monkeypatch.delattr(PersonModel, "__call__")
    assert watch(film(nobody(2))).passes == []


@pytest.mark.parametrize("inverted", [False, True])
def test_a_video_of_masks_keeps_every_mask_and_needs_no_model(monkeypatch, inverted):
    monkeypatch.delattr(PersonModel, "__init__")
    truth = crossing(duration_s=2)

    (track,) = watch(as_pictures(truth ^ inverted), every=1).passes

    assert len(track) == len(truth)
    assert overlaps(track, truth).min() == 1
