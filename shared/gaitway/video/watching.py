"""Turns a camera's pictures into its walkers' silhouettes. Files and live sources share it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

import numpy as np

from gaitway.arrays import Bytes
from gaitway.silhouette.detections import Flaw
from gaitway.silhouette.raw import detect_in_mask
from gaitway.silhouette.tracking import TrackedFrame, Tracker, passes_among
from gaitway.video.decoding import Picture
from gaitway.video.finding import PersonFinder

FEWEST_FPS = 8
# The person model skips pictures that follow sooner than this, which leaves 8 to 16 a second.
SHORTEST_INTERVAL_S = 0.062


class Watcher:
    """A video is taken to show ready-made masks until its first picture that is a photograph."""

    def __init__(self) -> None:
        self.tracker = Tracker()
        self._finder: PersonFinder | None = None
        self._size = (0, 0)
        self._looked_s = -inf

    def see(self, picture: Picture) -> list[TrackedFrame]:
        time_s = picture.time_s
        if picture.size != self._size:
            self.end_scene()
            self._size = picture.size
        if self._finder is None:
            if (mask := _as_mask(picture.pixels("gray"))) is not None:
                return self.tracker.update(time_s, detect_in_mask(mask))
            self._finder = PersonFinder(picture)
        if time_s - self._looked_s < SHORTEST_INTERVAL_S:
            return []
        self._looked_s = time_s
        detections = self._finder.find(picture, self.tracker.expected(time_s))
        return self.tracker.update(time_s, detections)

    def end_scene(self) -> None:
        """Ends every track. The next picture may show another place, at any time."""
        self.tracker.end_tracks()
        self._finder, self._looked_s = None, -inf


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


def survey(pictures: Iterable[Picture]) -> Survey:
    watcher = Watcher()
    frames: list[TrackedFrame] = []
    count, duration_s, scene = 0, 0.0, None
    for picture in pictures:
        scene = scene if frames else picture
        frames += watcher.see(picture)
        count, duration_s = count + 1, picture.time_s
    left_out = dict(watcher.tracker.left_out.most_common())
    return Survey(passes_among(frames), left_out, count, duration_s, scene)


def _as_mask(grey: Bytes) -> Bytes | None:
    """Returns None unless the picture is black and white, with grey only along its edges."""
    black, white = np.count_nonzero(grey < 32), np.count_nonzero(grey > 224)
    if grey.size - black - white > min(black, white) + grey.size / 500:
        return None
    return (grey > 140 if black > white else grey < 128) * np.uint8(255)
