"""What a fixed camera sees when nobody is there, and what differs from that."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitway.arrays import Bools, Bytes, Floats

# Differences are in grey levels. A body is a patch above the faint bound that is somewhere clear.
FAINTEST_DIFFERENCE = 12.0
FAINT_IN_NOISE = 3.5
CLEAR_OVER_FAINT = 2.0
# How long the background takes to follow a change: where nothing differs, and where something does
# that is no walker. The first is short because daylight and exposure drift.
FOLLOW_S = 0.4
ABSORB_S = 1.5
NOISE_S = 2.0


class Background:
    """Starts as the median of some pictures, so a walker in the first of them leaves no ghost.

    Pictures are (height, width, 3) BGR, all of one size.
    """

    def __init__(self, pictures: Sequence[Bytes]) -> None:
        smooth = np.array([_smooth(picture) for picture in pictures])
        self._scene = np.sort(smooth, axis=0)[len(smooth) // 2].astype(np.float32)
        height, width = self._scene.shape[:2]
        self._noise = np.full((height, width), FAINTEST_DIFFERENCE / FAINT_IN_NOISE, np.float32)
        grid = np.meshgrid(np.linspace(0.1, 0.9, 7) * width, np.linspace(0.1, 0.9, 5) * height)
        self._landmarks = np.stack(grid, axis=-1).reshape(-1, 1, 2).astype(np.float32)
        self._picture = self._scene
        self._difference = np.zeros_like(self._noise)
        self._differs = np.zeros((height, width), np.uint8)

    def subtract(self, picture: Bytes) -> Bytes:
        """The foreground, 0 or 255, with shadows taken out and holes closed."""
        smooth = _smooth(picture)
        self._follow_camera(smooth)
        self._picture = smooth.astype(np.float32)
        self._scene *= np.median((self._picture[::8, ::8] + 1) / (self._scene[::8, ::8] + 1))
        blue, green, red = cv2.split(cv2.absdiff(self._picture, self._scene))
        self._difference = np.maximum(np.maximum(blue, green), red)
        faint = np.maximum(FAINTEST_DIFFERENCE, FAINT_IN_NOISE * self._noise)
        self._differs = (self._difference > faint).view(np.uint8)
        if not self._differs.any():
            return np.zeros_like(picture[..., 0])
        solid = self._differs & ~self._shadows()
        return _tidied(solid, clear=self._difference > CLEAR_OVER_FAINT * faint)

    def learn(self, walkers: Sequence[Bytes], elapsed_s: float) -> None:
        """Takes in the last picture, except around the masks in `walkers`."""
        if self._differs.mean() > 0.6:  # The lights changed, or the camera was turned.
            self._scene = self._picture
            return
        covered = np.zeros_like(self._differs)
        for mask in walkers:
            covered |= mask
        margin = _odd(len(covered) / 12)
        free = (cv2.dilate(covered, np.ones((margin, margin), np.uint8)) == 0).view(np.uint8)
        quiet = free & (1 - self._differs)
        for where, time_s in ((quiet, FOLLOW_S), (free & self._differs, ABSORB_S)):
            cv2.accumulateWeighted(self._picture, self._scene, _share(elapsed_s, time_s), where)
        # Bounded, so that one passer-by who was not tracked does not blind a part of the picture.
        unrest = np.minimum(self._difference, FAINT_IN_NOISE * self._noise + 1)
        cv2.accumulateWeighted(unrest, self._noise, _share(elapsed_s, NOISE_S), free)

    def _follow_camera(self, picture: Bytes) -> None:
        """Even a mounted camera sways. The median landmark is not one that a walker hides."""
        before = cv2.cvtColor(cv2.convertScaleAbs(self._scene), cv2.COLOR_BGR2GRAY)
        now = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        marks = self._landmarks
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            before, now, marks, marks.copy(), winSize=(15, 15), maxLevel=1
        )
        shifts = (moved - marks)[found == 1]
        if len(shifts) < len(marks) / 2:
            return
        right, down = np.median(shifts, axis=0)
        if np.hypot(right, down) > 0.2:
            shift = np.array([[1, 0, right], [0, 1, down]])
            scene = cv2.warpAffine(
                self._scene, shift, now.shape[::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
            )
            self._scene = np.clip(scene, 0, 255, dtype=np.float32)

    def _shadows(self) -> Bools:
        """Pixels that are the scene, only dimmer.

        On grey ground so are grey clothes. There a shadow must also lie flat, as no leg does, or
        be the faint fringe of something much darker, such as a shoe.
        """
        where = np.divmod(np.flatnonzero(self._differs.view(bool)), self._differs.shape[1])
        seen, scene = self._picture[where].T.copy(), self._scene[where].T.copy() + 1
        light = seen.sum(axis=0) / scene.sum(axis=0)
        same_colour = np.abs(seen - scene * light).max(axis=0) < FAINTEST_DIFFERENCE / 2
        dimmed = same_colour & (light > 0.5) & (light < 1)
        span = _odd(len(self._differs) / 10)
        tall, wide = (
            cv2.morphologyEx(self._differs, cv2.MORPH_OPEN, np.ones(line, np.uint8))[where] > 0
            for line in ((span, 1), (1, span))
        )
        above = np.ones((span, _odd(span / 2)), np.uint8)
        nearby = cv2.dilate(self._difference, above, anchor=(-1, span - 1))[where]
        fringe = wide & (self._difference[where] < 0.4 * nearby)
        shadows = np.zeros(self._differs.shape, bool)
        shadows[where] = dimmed & (_has_colour(scene) | fringe | (~tall & (wide | (light > 0.85))))
        return shadows


def _tidied(differs: Bytes, clear: Bools) -> Bytes:
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    count, labels = cv2.connectedComponents(cv2.morphologyEx(differs, cv2.MORPH_OPEN, cross))
    labels = np.asarray(labels, np.intp)
    shade = np.zeros(count, np.uint8)
    shade[labels[clear]] = 255
    shade[0] = 0
    # Taller than wide: a belt-sized gap is closed, and the one between the legs is not.
    patch = np.ones((_odd(len(differs) / 30), 3), np.uint8)
    closed = np.asarray(cv2.morphologyEx(shade.take(labels), cv2.MORPH_CLOSE, patch), np.uint8)
    return _without_holes(closed)


def _without_holes(mask: Bytes) -> Bytes:
    """Fills holes in the upper half of a shape. Lower ones are mostly the gap between the legs."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for number, outline in enumerate(outlines):
        if (parent := int(family[0, number, 3])) >= 0:
            _, top, _, height = cv2.boundingRect(outlines[parent])
            if outline[..., 1].mean() < top + height / 2:
                cv2.fillPoly(mask, [outline], 255)
    return mask


def _has_colour(pixels: Floats) -> Bools:
    return np.asarray(np.ptp(pixels, axis=0) > 0.25 * pixels.max(axis=0))


def _smooth(picture: Bytes) -> Bytes:
    return np.asarray(cv2.GaussianBlur(picture, (3, 3), 0.7), np.uint8)


def _share(elapsed_s: float, time_constant_s: float) -> float:
    return float(1 - np.exp(-elapsed_s / time_constant_s))


def _odd(size: float) -> int:
    return int(size) | 1
