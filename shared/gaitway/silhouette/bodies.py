"""Which pieces of a ragged foreground mask belong together as one body."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gaitway.arrays import Bytes
from gaitway.silhouette.alignment import FAINTEST_BODY

SMALLEST_PIECE_PX = 6
MOST_PIECES = 60
MOST_BODIES = 12
# Clothes in the background's colour part a head from its legs by this share of the larger part.
WIDEST_GAP = 0.35


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def __or__(self, other: Self) -> "Box":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def gaps(self, other: Self) -> tuple[float, float]:
        """The columns and the rows between two boxes; negative where they share some."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )

    def shared_area(self, other: Self) -> float:
        columns, rows = self.gaps(other)
        return min(columns, 0) * min(rows, 0)

    def window(self, x: int = 0, y: int = 0) -> tuple[slice, slice]:
        """Its rows and columns in an image whose corner is at (x, y)."""
        return np.s_[
            int(self.top) - y : int(self.bottom) - y, int(self.left) - x : int(self.right) - x
        ]

    def moved(self, columns: float) -> "Box":
        return Box(self.left + columns, self.top, self.right + columns, self.bottom)


@dataclass(frozen=True, eq=False)
class Body:
    """`mask` is as large as the picture, and holds this body alone."""

    box: Box
    area_px: int
    mask: Bytes


def find_bodies(foreground: Bytes, smallest_height_px: float) -> list[Body]:
    """The bodies in a (height, width) mask, largest first. Specks are left out."""
    solid = (foreground >= FAINTEST_BODY).view(np.uint8)
    x, y, columns, rows = cv2.boundingRect(solid)
    if rows < smallest_height_px:
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid[y : y + rows, x : x + columns])
    areas = stats[:, cv2.CC_STAT_AREA]
    largest_first = 1 + np.argsort(-areas[1:], kind="stable")[:MOST_PIECES]
    pieces = {
        int(label): Box(x + left, y + top, x + left + width, y + top + height)
        for label in largest_first[areas[largest_first] >= SMALLEST_PIECE_PX]
        for left, top, width, height, _ in [stats[label].tolist()]
    }
    bodies: list[Body] = []
    while pieces and len(bodies) < MOST_BODIES:
        box, members = _gather(pieces)
        if box.height >= smallest_height_px:
            mask = np.zeros(foreground.shape, np.uint8)
            own = np.isin(labels[box.window(x, y)], members, kind="table")
            mask[box.window()] = foreground[box.window()] * own
            bodies.append(Body(box, int(areas[members].sum()), mask))
    return sorted(bodies, key=lambda body: -body.area_px)


def _gather(pieces: dict[int, Box]) -> tuple[Box, list[int]]:
    """Takes the first piece out of `pieces`, and every piece that is part of the same body."""
    members = [next(iter(pieces))]
    box = pieces.pop(members[0])
    while near := [label for label, piece in pieces.items() if _belongs(piece, box)]:
        for label in near:
            box |= pieces.pop(label)
        members += near
    return box, members


def _belongs(piece: Box, body: Box) -> bool:
    columns, rows = body.gaps(piece)
    if rows > -piece.height / 2:  # Above or below: a head, or legs under a lost waist.
        in_line = -columns >= min(piece.width, body.width) / 2
        return in_line and rows <= WIDEST_GAP * max(body.height, piece.height)
    is_limb = piece.height < 0.6 * body.height
    reach = 0.06 * body.height if piece.bottom > body.top + body.height / 3 else 0
    return columns <= (reach if is_limb else -piece.width / 2)
