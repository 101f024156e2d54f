"""From a fixed camera's pictures to its walkers' silhouettes. Files and live sources share it."""

import cv2
import numpy as np

from gaitway.arrays import Bytes
from gaitway.silhouette.tracking import Seen, Tracker
from gaitway.video.background import Background

# A walker a quarter as tall as this still fills a silhouette's 64 rows.
WORKING_HEIGHT_PX = 270
WORKING_WIDTH_PX = 640
WARM_UP_S = 2.5
WARM_UP_PICTURES = 150
BACKGROUND_PICTURES = 15


class Watcher:
    """Holds the first pictures back until it has a background, then catches up on them."""

    def __init__(self) -> None:
        self.tracker = Tracker()
        self._background: Background | None = None
        self._waiting: list[tuple[float, Bytes]] = []
        self._shape: tuple[int, ...] = ()
        self._last_s = 0.0

    def see(self, time_s: float, picture: Bytes) -> list[Seen]:
        """picture: (height, width, 3) BGR. Boxes are in pixels of the reduced picture."""
        seen = self.finish() if picture.shape != self._shape else []
        self._shape = picture.shape
        self._waiting.append((time_s, _reduced(picture)))
        warm = time_s - self._waiting[0][0] >= WARM_UP_S or len(self._waiting) >= WARM_UP_PICTURES
        return seen + self._catch_up() if self._background or warm else seen

    def held_from_s(self) -> float:
        """No frame from before this time is still to come."""
        return self._waiting[0][0] if self._waiting else self.tracker.held_from_s()

    def finish(self) -> list[Seen]:
        """What was held back. The next picture, if any, starts a new scene."""
        seen = self._catch_up() if self._waiting else []
        self._background = None
        self.tracker.forget()
        return seen

    def _catch_up(self) -> list[Seen]:
        waiting, self._waiting = self._waiting, []
        if self._background is None:
            spread = waiting[:: max(1, len(waiting) // BACKGROUND_PICTURES)]
            self._background = Background([picture for _, picture in spread])
            self._last_s = waiting[0][0]
        seen = []
        for time_s, picture in waiting:
            seen += self.tracker.update(time_s, self._background.subtract(picture))
            self._background.learn(self.tracker.moving, max(0, time_s - self._last_s))
            self._last_s = time_s
        return seen


def _reduced(picture: Bytes) -> Bytes:
    """By halves and a whole factor, which OpenCV does several times faster."""
    height, width = picture.shape[:2]
    factor = max(1, round(height / WORKING_HEIGHT_PX), round(width / WORKING_WIDTH_PX))
    size = max(1, width // factor), max(1, height // factor)
    whole = picture[: size[1] * factor, : size[0] * factor]
    if factor % 4 == 0:
        whole = np.asarray(cv2.resize(whole, None, fx=0.5, fy=0.5), np.uint8)
    return np.asarray(cv2.resize(whole, size, interpolation=cv2.INTER_AREA), np.uint8)
