"""Where a mask walk was seen from. A viewpoint is one camera's view of walks at about one angle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.discriminants import class_means
from gaitway.recognition.embedding import unit_rows
from gaitway.recognition.grouping import group_alike
from gaitway.recognition.methods import Arrays, camera_of
from gaitway.recognition.views import SAME_ANGLE_DEG, View

ANGLES_DEG = np.arange(0, 91, 10, dtype=np.float32)
"""From the front or the back, which look alike in outline, to the side."""
ANGLE_SPREAD_DEG = 16
OTHER_CAMERA = 0.5
"""How alike two cameras' views at one angle are, where one camera's are 1."""
APPROACH_DEG = 35
"""Coming and going count as twice this far apart."""
SURE_GAP, FARTHEST_GAP = 1.0, 2.0
"""Between these gaps a walk ceases to belong to a viewpoint. A coat can shift its angle."""
LEAST_SHARE = 0.05
"""A smaller share of a camera's walks makes no viewpoint, since most are poor estimates."""
_FAR = 1e6
_SPREAD = np.exp(-0.5 * ((ANGLES_DEG[:, None] - ANGLES_DEG) / ANGLE_SPREAD_DEG) ** 2)


def angle_histogram(angles_deg: Sequence[float] | Floats) -> Floats:
    """Returns the share of a walk's stretches at each of `ANGLES_DEG`, by linear interpolation."""
    return np.asarray(_histograms(np.array(angles_deg)).mean(axis=0), np.float32)


def view_of(walk: Arrays) -> View:
    return View(camera_of(walk), 5 * round(float(walk["angles"] @ ANGLES_DEG) / 5))


def cluster(walks: Sequence[Arrays]) -> Ints:
    """Returns each walk's viewpoint, numbered from 0. Unnamed cameras count as one."""
    cameras, angles_deg = _cameras(walks), _angles_deg(walks)
    return group_alike(_gaps(angles_deg, angles_deg) + _FAR * (cameras[:, None] != cameras))


@dataclass(frozen=True, eq=False)
class Viewpoints:
    """Those that a fit saw: each one's camera or "", its mean angle and its mean energy image."""

    cameras: np.ndarray
    angles_deg: Floats
    images: Floats

    @classmethod
    def of(cls, walks: Sequence[Arrays]) -> Self:
        numbers, cameras = cluster(walks), _cameras(walks)
        _, firsts, sizes = np.unique(numbers, return_index=True, return_counts=True)
        usual = sizes >= LEAST_SHARE * (cameras[firsts, None] == cameras).sum(axis=1)
        means = (class_means(each, numbers)[usual] for each in (_angles_deg(walks), _images(walks)))
        return cls(cameras[firsts][usual], *means)

    def vectors(self, walks: Sequence[Arrays]) -> Floats:
        """Returns unit vectors whose cosines say how alike the walks' viewpoints are.

        One part holds the angle. The other has a place for each viewpoint, and one for a new one.
        """
        nearest, belonging = self._nearest(walks)
        known = _vectors(_histograms(self.angles_deg[nearest, 0]), nearest, len(self.cameras))
        new = _vectors(np.array([w["angles"] for w in walks]), np.array([-1]), len(self.cameras))
        return unit_rows(new + belonging[:, None] * (known - new))

    def _nearest(self, walks: Sequence[Arrays]) -> tuple[Ints, Floats]:
        """Returns each walk's nearest viewpoint, and how surely it belongs there, from 0 to 1.

        Where a camera is not named, any at that angle may be meant, and the outline decides.
        """
        cameras, gaps = _cameras(walks)[:, None], _gaps(_angles_deg(walks), self.angles_deg)
        gaps *= np.array([walk["sureness"] for walk in walks])
        may_be = (cameras == self.cameras) | (cameras == "") | (self.cameras == "")
        belonging = may_be * np.interp(gaps, (SURE_GAP, FARTHEST_GAP), (1, 0))
        unlike = np.square(self.images).sum(axis=1) - 2 * _images(walks) @ self.images.T
        nearest = np.lexsort((unlike, -belonging), axis=1)[:, 0]
        return nearest, belonging.max(axis=1).astype(np.float32)


def _vectors(histograms: Floats, viewpoints: Ints, count: int) -> Floats:
    which = np.zeros((len(histograms), count + 1), np.float32)
    which[np.arange(len(which)), viewpoints] = (1 - OTHER_CAMERA) ** 0.5
    return np.hstack([OTHER_CAMERA**0.5 * unit_rows(histograms @ _SPREAD), which])


def _histograms(angles_deg: Floats) -> Floats:
    gaps = abs(angles_deg[:, None] - ANGLES_DEG) / (ANGLES_DEG[1] - ANGLES_DEG[0])
    return np.asarray((1 - gaps).clip(0))


def _cameras(walks: Sequence[Arrays]) -> np.ndarray:
    return np.array([camera_of(walk) or "" for walk in walks])


def _angles_deg(walks: Sequence[Arrays]) -> Floats:
    """Returns (walks, 2): the mean angle, and the approach on the same scale."""
    pairs = [(walk["angles"] @ ANGLES_DEG, APPROACH_DEG * walk["approach"][0]) for walk in walks]
    return np.array(pairs, np.float32)


def _gaps(first: Floats, second: Floats) -> Floats:
    """Takes two results of `_angles_deg`. A gap of up to 1 is the same angle."""
    return np.asarray(np.linalg.norm(first[:, None] - second, axis=2) / SAME_ANGLE_DEG)


def _images(walks: Sequence[Arrays]) -> Floats:
    return np.array([walk["outline"][0].ravel() for walk in walks], np.float32)


def memberships(vectors: Floats) -> Floats:
    """Takes what `Viewpoints.vectors` returned, and gives each walk's share in each viewpoint."""
    places = vectors[:, len(ANGLES_DEG) :]
    return np.asarray(places / places.sum(axis=1, keepdims=True))


def numbers_of(vectors: Floats) -> Ints:
    """Returns each walk's likeliest viewpoint."""
    return np.asarray(memberships(vectors).argmax(axis=1))
