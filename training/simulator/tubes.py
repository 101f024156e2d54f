"""Describes a standing body as tubes: stacks of level, convex rings that move with bones.

Units are metres. x points to the body's left, y backwards and z up. A ring is stored as its reach
in each direction (its support function), so a layer of cloth is a sum and a hull is a maximum.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from gaitway.arrays import Floats, Ints

SIDES = 16
_ANGLES = 2 * np.pi * np.arange(SIDES) / SIDES
DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
LEFT, BACK, RIGHT, FRONT = range(0, SIDES, SIDES // 4)
_TO_CORNERS = np.linalg.inv(np.stack([DIRECTIONS, np.roll(DIRECTIONS, -1, axis=0)], axis=1))


class Bone(IntEnum):
    """A limb's bone is the left one. The right one is `TO_THE_RIGHT` further on."""

    PELVIS = 0
    CHEST = 1
    HEAD = 2
    THIGH = 3
    SHIN = 4
    FOOT = 5
    UPPER_ARM = 6
    FOREARM = 7


TO_THE_RIGHT = len(Bone) - Bone.THIGH


@dataclass(frozen=True, eq=False)
class Tube:
    """The rings run from top to bottom. bones, heights_m: (rings,). reach_m: (rings, SIDES)."""

    bones: Ints
    heights_m: Floats
    reach_m: Floats

    def __getitem__(self, rings: slice | np.ndarray) -> Self:
        return type(self)(self.bones[rings], self.heights_m[rings], self.reach_m[rings])

    def corners(self) -> Floats:
        """Returns (rings, SIDES, 3): the points where neighbouring sides of each ring meet."""
        pairs = np.stack([self.reach_m, np.roll(self.reach_m, -1, axis=1)], axis=2)
        level = np.einsum("sij,rsj->rsi", _TO_CORNERS, pairs)
        return np.dstack([level, np.repeat(self.heights_m[:, None], SIDES, axis=1)])

    def mirrored(self) -> Self:
        bones = np.where(self.bones >= Bone.THIGH, self.bones + TO_THE_RIGHT, self.bones)
        return replace(self, bones=bones, reach_m=self.reach_m[:, RIGHT - np.arange(SIDES)])

    def padded(self, thickness_m: Floats | float) -> Self:
        return replace(self, reach_m=self.reach_m + thickness_m)

    def draped(self, taper: Floats | float) -> Self:
        """Lets cloth hang from each ring, drawing in by `taper` metres for each metre it falls."""
        slope = self.heights_m[:, None] * taper
        return replace(self, reach_m=np.maximum.accumulate(self.reach_m - slope) + slope)

    def ending_at(self, height_m: float) -> Self:
        """Cuts the tube off at that height, or lengthens it straight down to there."""
        above = max(int((self.heights_m > height_m).sum()), 1)
        kept = self[np.arange(above + 1).clip(max=len(self.bones) - 1)]
        return replace(kept, heights_m=np.append(kept.heights_m[:-1], height_m))


@dataclass(frozen=True)
class Build:
    """What gait and hair go with. The numbers are in standard deviations, within the sex."""

    is_woman: bool = False
    heaviness: float = 0
    tallness: float = 0


@dataclass(frozen=True, eq=False)
class Body:
    """Stands with the limbs hanging straight down. `leg` and `arm` are the left ones.

    trunk: from the crown to the crotch.
    joints_m: (bones, 3), the point about which each bone turns.
    """

    trunk: Tube
    leg: Tube
    arm: Tube
    joints_m: Floats
    build: Build

    def slouched(self, sunken_m: float, rounded_m: float) -> Self:
        """Returns the body with the upper chest sunken and the upper back rounded by so much."""
        below_neck_m = self.joints_m[Bone.HEAD, 2] - self.trunk.heights_m
        shares = np.interp(below_neck_m, [0, 0.06, 0.16, 0.32], [0, 1, 1, 0])
        backwards = DIRECTIONS[:, 1]
        shift_m = backwards * np.where(backwards < 0, sunken_m, rounded_m)
        return replace(self, trunk=self.trunk.padded(shares[:, None] * shift_m))


def lump(bone: int, centre_m: Floats, radii_m: Floats) -> Tube:
    """Returns a rounded box, such as a bag or a hood."""
    levels, widths = np.array([1, 0.6, -0.6, -1]), np.array([0.55, 1, 1, 0.7])
    outline = np.linalg.norm(DIRECTIONS * radii_m[:2], axis=1)
    reach_m = widths[:, None] * outline + DIRECTIONS @ centre_m[:2]
    return Tube(np.full(len(levels), bone), centre_m[2] + levels * radii_m[2], reach_m)
