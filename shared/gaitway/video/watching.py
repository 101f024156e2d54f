"""Turns a camera's pictures into its walkers' silhouettes. Files and live sources share it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from gaitway.arrays import Bytes
from gaitway.silhouette.detections import Detection, Flaw
from gaitway.silhouette.raw import detect_in_mask
from gaitway.silhouette.tracking import TrackedFrame, Tracker, passes_among
from gaitway.video.decoding import Picture
from gaitway.video.finding import PersonFinder
from gaitway.video.layout import UNMARKED, Layout

FEWEST_FPS = 8
# The person model skips pictures that follow sooner than this, which leaves 8 to 16 a second.
SHORTEST_INTERVAL_S = 0.062


class Watcher:
    """A video is taken to show ready-made masks until its first picture that is a photograph."""

    def __init__(self, layout: Layout) -> None:
        self.tracker = Tracker()
        self._layout = layout
        self._finder: PersonFinder | None = None
        self._size = (0, 0)
        self._looked_s = -inf

    def see(self, picture: Picture) -> list[TrackedFrame]:
        time_s = picture.time_s
        if picture.size != self._size:
            self.end_scene()
            self._size = picture.size
        if self._finder is None:
            if (mask := _as_mask(picture)) is not None:
                return self._track(time_s, detect_in_mask(mask))
            self._finder = PersonFinder(picture, self._layout)
        if time_s - self._looked_s < SHORTEST_INTERVAL_S:
            return []
        self._looked_s = time_s
        return self._track(time_s, self._finder.find(picture, self.tracker.expected(time_s)))

    def end_scene(self) -> None:
        """Ends every track. The next picture may show another place, at any time."""
        self.tracker.end_tracks()
        self._finder, self._looked_s = None, -inf

    def _track(self, time_s: float, found: Iterable[Detection]) -> list[TrackedFrame]:
        marked = [replace(d, is_ignored=self._layout.ignores(d.box, self._size)) for d in found]
        return self.tracker.update(time_s, marked)


@dataclass(frozen=True, eq=False)
class Survey:
    """What a whole video shows.

    passes: each walker's frames, in the order of their first.
    left_out: how many outlines had each flaw.
    scene: a picture with a walker in it if there is one, or None if there were no pictures.
    """

    passes: list[list[TrackedFrame]]
    left_out: dict[Flaw, int]
    pictures: int
    duration_s: float
    scene: Picture | None
    layout: Layout


def survey(pictures: Iterable[Picture], layout: Layout = UNMARKED) -> Survey:
    watcher = Watcher(layout)
    frames: list[TrackedFrame] = []
    count, duration_s, scene = 0, 0.0, None
    for picture in pictures:
        scene = scene if frames else picture
        frames += watcher.see(picture)
        count, duration_s = count + 1, picture.time_s
    left_out = dict(watcher.tracker.left_out.most_common())
    return Survey(passes_among(frames), left_out, count, duration_s, scene, layout)


def is_photograph(picture: Picture) -> bool:
    """Tells whether finding its people takes the person model."""
    return _as_mask(picture) is None


def _as_mask(picture: Picture) -> Bytes | None:
    """Returns None unless the picture is black and white, with grey only along its edges."""
    grey = picture.pixels("gray")
    black, white = np.count_nonzero(grey < 32), np.count_nonzero(grey > 224)
    if grey.size - black - white > min(black, white) + grey.size / 500:
        return None
    return (grey > 140 if black > white else grey < 128) * np.uint8(255)
