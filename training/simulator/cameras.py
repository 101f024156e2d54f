"""Places a perspective camera beside a walker's path, and draws what it sees."""

from dataclasses import dataclass
from typing import Self

import numba
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from gaitway.arrays import Bytes, Floats, Ints
from training.simulator.tubes import SIDES, Tube

# The shares of cameras that look down steeply, and along the path as in a corridor.
HIGH_CAMERAS, CAMERAS_IN_LINE = 0.1, 0.12
MARGIN_PX = 5


@dataclass(frozen=True)
class Camera:
    """azimuth_deg: 0 faces the walker, and 90 is on their left.

    distance_m: along the ground, to the middle of the path.
    above_hips_m: the camera's height.
    pan_deg, tilt_deg, roll_deg: how far it is turned away from that middle.
    aspect: a pixel's height over its width.
    """

    azimuth_deg: float
    distance_m: float = 7
    above_hips_m: float = 0.5
    pan_deg: float = 0
    tilt_deg: float = 0
    roll_deg: float = 0
    aspect: float = 1

    @classmethod
    def sample(cls, rng: Generator) -> Self:
        distance_m = rng.uniform(4, 11)
        is_high = rng.random() < HIGH_CAMERAS
        above_m = distance_m * rng.uniform(0.15, 0.6) if is_high else rng.uniform(-0.1, 1.4)
        turns_deg = rng.normal(0, [4, 2, 2])
        is_in_line = rng.random() < CAMERAS_IN_LINE
        azimuth_deg = rng.normal(rng.choice([0, 180]), 5) if is_in_line else rng.uniform(0, 360)
        return cls(azimuth_deg, distance_m, above_m, *turns_deg, rng.normal(1, 0.01))

    def view(self) -> tuple[float, float, float]:
        """Returns the angle and the approach, as `Appearance` has them, and the elevation."""
        azimuth, elevation = np.radians(self.azimuth_deg), self.above_hips_m / self.distance_m
        angle_deg, elevation_deg = np.degrees(
            [np.arcsin(abs(np.sin(azimuth))), np.arctan(elevation)]
        )
        return angle_deg, np.cos(azimuth), elevation_deg

    def matrix(self) -> Floats:
        """Returns the (3, 4) projection to right, down and depth. The path's middle is at 0."""
        azimuth = np.radians(self.azimuth_deg)
        level = self.distance_m * np.array([np.sin(azimuth), -np.cos(azimuth)])
        place = np.append(level, self.above_hips_m)
        forward = -place / np.linalg.norm(place)
        right = np.array([np.cos(azimuth), np.sin(azimuth), 0])
        turn = Rotation.from_euler("yxz", [self.pan_deg, self.tilt_deg, self.roll_deg], True)
        axes = turn.as_matrix() @ np.stack([right, np.cross(forward, right), forward])
        return np.column_stack([axes, -axes @ place]) * [[self.aspect], [1], [1]]


def draw(tubes: list[Tube], projections: Floats, height_px: int) -> Bytes:
    """Returns square masks of 0 and 255, each centred on the body and scaled to that height.

    projections: (frames, bones, 3, 4), from the standing body to the camera's picture.
    """
    corners = np.concatenate([tube.corners() for tube in tubes]).astype(np.float32)
    bones = np.concatenate([tube.bones for tube in tubes])
    ends = np.cumsum([len(tube.bones) for tube in tubes])
    upper_rings = np.setdiff1d(np.arange(len(bones)), ends - 1)
    size_px = height_px + 2 * MARGIN_PX
    masks = np.zeros((len(projections), size_px, size_px), np.uint8)
    for mask, projection in zip(masks, projections.astype(np.float32), strict=True):
        _fill(mask, *_project(corners, bones, projection, height_px), upper_rings)
    return masks


@numba.njit(fastmath=True, error_model="numpy", cache=True)
def _project(
    corners: Floats, bones: Ints, projection: Floats, height_px: int
) -> tuple[Floats, Floats]:
    """Returns the corners' columns and rows."""
    xs, ys = np.empty((2, len(bones), SIDES), np.float32)
    for ring in range(len(bones)):
        m = projection[bones[ring]]
        for side in range(SIDES):
            x, y, z = corners[ring, side, 0], corners[ring, side, 1], corners[ring, side, 2]
            depth = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3]
            xs[ring, side] = (m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]) / depth
            ys[ring, side] = (m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]) / depth
    top = ys.min()
    scale = height_px / (ys.max() - top)
    return (xs - xs.mean()) * scale + height_px / 2 + MARGIN_PX, (ys - top) * scale + MARGIN_PX


@numba.njit(fastmath=True, error_model="numpy", cache=True)
def _fill(mask: Bytes, xs: Floats, ys: Floats, upper_rings: Ints) -> None:
    """Fills each row between the outermost edges of each pair of neighbouring rings."""
    size = len(mask)
    lefts, rights = np.full(size, float(size)), np.zeros(size)
    for upper in upper_rings:
        first, last = size, 0
        for side in range(SIDES):
            beside, lower = (side + 1) % SIDES, upper + 1
            for a, b, other in (
                (upper, upper, beside),
                (lower, lower, beside),
                (upper, lower, side),
            ):
                x0, y0, x1, y1 = xs[a, side], ys[a, side], xs[b, other], ys[b, other]
                for row in range(int(min(y0, y1) + 0.5), int(max(y0, y1) + 0.5)):
                    x = x0 + (x1 - x0) * (row + 0.5 - y0) / (y1 - y0)
                    lefts[row], rights[row] = min(lefts[row], x), max(rights[row], x)
                    first, last = min(first, row), max(last, row)
        for row in range(first, last + 1):
            for column in range(max(int(lefts[row] + 0.5), 0), min(int(rights[row] + 0.5), size)):
                mask[row, column] = 255
            lefts[row], rights[row] = size, 0
