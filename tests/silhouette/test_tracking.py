"""The tracker alone, on made-up detections of people 100 pixels tall, at 10 frames a second."""

import numpy as np
import pytest

from gaitway.silhouette.alignment import Silhouette
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.detections import Detection
from gaitway.silhouette.tracking import Tracker, passes_among


def person(name, x, lightness=20.0, flaw=None):
    """The name is the mask's first pixel, which is too little for the tracker to tell by."""
    image = np.full((64, 64), 50, np.uint8)
    image[0, 0] = name
    box = Box.around(x, 100, 35, 100)
    silhouette = Silhouette(image, (box.left, box.top, box.width, box.height), False)
    return Detection(box, silhouette, flaw, np.full((3, 3), [lightness, 0, 0]))


def names_by_track(pictures):
    tracker = Tracker()
    frames = [frame for n, each in enumerate(pictures) for frame in tracker.update(n / 10, each)]
    return [{int(f.silhouette.image[0, 0]) for f in track} for track in passes_among(frames)]


@pytest.mark.parametrize("seed", range(20))
def test_lookalikes_who_cross_never_share_a_track(seed):
    random = np.random.default_rng(seed)
    speeds = random.uniform(5, 10, 2) * [1, -1]
    pictures = []
    for step in range(-20, 20):
        near, far = speeds * step + random.normal(0, 1.5, 2)
        is_hidden = abs(near - far) < 25
        pictures.append([person(1, near)] + [person(2, far)] * (not is_hidden))

    tracks = names_by_track(pictures)

    assert set(map(frozenset, tracks)) == {frozenset([1]), frozenset([2])}


def test_two_who_meet_linger_and_turn_back_get_new_tracks():
    apart = [*range(160, 0, -8), *[4] * 20, *range(8, 160, 8)]
    pictures = [[person(1, -x), person(2, x)] for x in apart]

    assert sorted(map(sorted, names_by_track(pictures))) == [[1], [1], [2], [2]]


def test_somebody_else_who_comes_out_from_behind_a_pillar_gets_a_new_track():
    def passing(lightness):
        before = [[person(1, 8 * n)] for n in range(15)]
        return before + [[]] * 5 + [[person(2, 8 * n, lightness)] for n in range(20, 35)]

    assert names_by_track(passing(20)) == [{1, 2}]
    assert names_by_track(passing(40)) == [{1}, {2}]


def test_somebody_who_enters_where_another_leaves_gets_a_new_track():
    leaving = [[person(1, 8 * n, flaw="cut-off" if n > 14 else None)] for n in range(19)]
    entering = [[person(2, 8 * n, flaw="cut-off" if n > 14 else None)] for n in range(18, 0, -1)]

    assert names_by_track(leaving + entering) == [{1}, {2}]


def test_somebody_who_only_stands_is_no_walker():
    assert names_by_track([[person(1, 50)]] * 40) == []
