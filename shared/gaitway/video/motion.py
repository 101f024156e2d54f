"""Finds where a picture differs from the one before, which is where people are looked for."""

from collections.abc import Iterable

import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from gaitway.arrays import Bytes
from gaitway.silhouette.blobs import find_blobs
from gaitway.silhouette.boxes import Box
from gaitway.video.decoding import Picture

THUMBNAIL_PX = 270
# A pixel moves if its change exceeds all of these: some grey levels, a multiple of the picture's
# median change (against a sensor's noise), and a multiple of its own usual change (against leaves).
FAINTEST_CHANGE = 10
OVER_NOISE = 4
OVER_USUAL_CHANGE = 3.0
USUAL_CHANGE_RATE = 0.02
SMALLEST_MOVING_SHARE = 0.005


class Motion:
    """Frame differencing on grey thumbnails. Boxes are in the pixels of the full picture."""

    def __init__(self, first: Picture) -> None:
        self._scaler = VideoReformatter()
        self._shrink = max(1, round(min(first.size) / THUMBNAIL_PX + 0.2))
        self._before = self._thumbnail(first)
        self._usual_change = np.zeros(self._before.shape, np.float32)
        self._moving: Bytes = np.zeros_like(self._before)

    def update(self, picture: Picture) -> None:
        now = self._thumbnail(picture)
        change = cv2.absdiff(now, self._before)
        least = cv2.convertScaleAbs(self._usual_change, alpha=OVER_USUAL_CHANGE)
        faintest = max(FAINTEST_CHANGE, OVER_NOISE * int(np.median(change[::8, ::8])))
        self._moving = ((change > least) & (change > faintest)).view(np.uint8)
        cv2.accumulateWeighted(change, self._usual_change, USUAL_CHANGE_RATE)
        self._before = now

    def is_in(self, box: Box) -> bool:
        inside = self._moving[box.scaled(1 / self._shrink).window()]
        return bool(np.count_nonzero(inside) > SMALLEST_MOVING_SHARE * inside.size)

    def regions(self, smallest_height_px: float, outside: Iterable[Box]) -> list[Box]:
        """Returns the boxes around what moves outside the given ones, largest first."""
        moving = self._moving * np.uint8(255)
        for box in outside:
            moving[box.scaled(1 / self._shrink).window()] = 0
        if np.count_nonzero(moving) < smallest_height_px / self._shrink:
            return []
        joined = np.asarray(cv2.morphologyEx(moving, cv2.MORPH_CLOSE, np.ones((7, 5))), np.uint8)
        blobs = find_blobs(joined, smallest_height_px / self._shrink)
        return [blob.box.scaled(self._shrink) for blob in blobs]

    def _thumbnail(self, picture: Picture) -> Bytes:
        return np.asarray(cv2.blur(picture.pixels("gray", self._shrink, self._scaler), (3, 3)))
