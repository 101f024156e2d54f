from collections import defaultdict

import cv2
import numpy as np

from gaitway.silhouette.alignment import align
from gaitway.video.watching import Watcher
from tests.films import FPS, crossing, film, nobody


def tracks_in(pictures):
    watcher, tracks = Watcher(), defaultdict(list)
    frames = [seen for n, picture in enumerate(pictures) for seen in watcher.see(n / FPS, picture)]
    for seen in frames + watcher.finish():
        tracks[seen.track].append(seen)
    return list(tracks.values())


def overlaps(track, truth):
    """For each frame, the share of the found and the true silhouette that both cover."""
    found = np.array([seen.silhouette.image for seen in track]) > 127
    true = np.array([align(truth[round(seen.time_s * FPS)]).image for seen in track]) > 127
    return (found & true).sum(axis=(1, 2)) / (found | true).sum(axis=(1, 2))


def whole_frames(masks):
    return sum(bool(each and not each.cut_off) for each in map(align, masks))


def test_each_pass_is_a_track_of_the_frames_in_which_the_walker_is_whole():
    truth = np.concatenate([crossing(), nobody(0.5), crossing(heading_deg=270)])

    there, back = tracks_in(film(truth))

    assert abs(len(there) + len(back) - whole_frames(truth)) < 8
    assert min(overlaps(there, truth).mean(), overlaps(back, truth).mean()) > 0.75


def test_a_walker_in_the_first_picture_of_a_short_clip_leaves_no_ghost():
    truth = crossing(duration_s=2)

    (track,) = tracks_in(film(truth))

    assert len(track) == len(truth)
    assert overlaps(track, truth).min() > 0.65


def test_a_walker_who_comes_at_the_camera_is_followed():
    truth = np.concatenate([nobody(2), crossing(heading_deg=0, duration_s=2.5, distance_m=4.5)])

    (track,) = tracks_in(film(truth))

    assert len(track) > 50


def test_a_cast_shadow_is_not_part_of_the_walker():
    truth = crossing()
    lying = np.array([[1, 0.8, -0.8 * 158], [0, -0.3, 1.3 * 158]])
    shadows = np.array([cv2.warpAffine(m.view(np.uint8), lying, (256, 212)) for m in truth]) > 0

    (track,) = tracks_in(film(truth, shadows))

    assert overlaps(track, truth).mean() > 0.75


def test_two_who_cross_keep_their_tracks_and_lose_the_frames_in_which_they_overlap():
    one, other = crossing(), crossing(2, 270, distance_m=4)

    tracks = sorted(tracks_in(film(one | other)), key=lambda track: track[0].silhouette.box_px)

    assert len(tracks) == 2
    touching = (one & other).any(axis=(1, 2))
    for track, truth in zip(tracks, (one, other), strict=True):
        assert overlaps(track, truth).min() > 0.55
        assert not any(touching[round(seen.time_s * FPS)] for seen in track)
        assert track[0].time_s < touching.argmax() / FPS < track[-1].time_s


def test_sway_drifting_light_and_a_light_switch_are_nobody():
    pictures = film(nobody(8))
    for number, picture in enumerate(pictures):
        swayed = np.roll(picture, round(3 * np.sin(number / 9)), axis=1)
        light = (1 + 0.15 * np.sin(number / 20)) * (0.5 if number > 120 else 1)
        picture[:] = cv2.convertScaleAbs(swayed, alpha=light)

    assert tracks_in(pictures) == []


def test_a_thing_that_is_put_down_is_nobody_and_soon_hides_nobody():
    truth = np.concatenate([nobody(9), crossing()])
    thing = np.zeros_like(truth)
    thing[3 * FPS :, 70:160, 110:135] = True
    pictures = film(truth)
    pictures[thing & ~truth] = (200, 200, 230)

    (track,) = tracks_in(pictures)

    assert len(track) > 0.9 * whole_frames(truth)


def test_somebody_who_enters_where_another_leaves_gets_a_track_of_their_own():
    one, other = crossing(), crossing(2, 270)
    leaves = np.flatnonzero(one[:, :, -1].any(axis=1))[0]
    has_entered = np.flatnonzero(other[:, :, -1].any(axis=1))[-1]
    delay = leaves + round(0.9 * FPS) - has_entered
    both = np.concatenate([nobody(delay / FPS), other])
    both[: len(one)] |= one

    tracks = tracks_in(film(both))

    assert len(tracks) == 2
    assert tracks[0][-1].time_s < (leaves + 10) / FPS < tracks[1][0].time_s


def test_a_patch_in_the_background_s_colour_leaves_no_hole():
    truth = crossing(duration_s=2)
    patch = np.array([cv2.erode(m.view(np.uint8), np.ones((7, 7))) for m in truth]) > 0
    patch[:, 105:] = patch[:, :88] = False

    (track,) = tracks_in(film(truth & ~patch))

    assert patch.sum(axis=(1, 2)).min() > 60
    for seen in track:
        chest = seen.silhouette.image[14:24] > 127
        assert (np.diff(chest.astype(int), axis=1) == 1).sum(axis=1).mean() < 1.5
