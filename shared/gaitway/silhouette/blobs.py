"""Groups the pieces of a ragged foreground mask into blobs, one for each body."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitway.arrays import Bytes
from gaitway.silhouette.alignment import FAINTEST_BODY
from gaitway.silhouette.boxes import Box

SMALLEST_PIECE_PX = 6
MOST_PIECES = 60
MOST_BLOBS = 12
# Clothes in the background's colour part a head from its legs by this share of the larger part.
WIDEST_GAP = 0.35


@dataclass(frozen=True, eq=False)
class Blob:
    """`mask` is as large as the picture, and holds this body alone."""

    box: Box
    area_px: int
    mask: Bytes


def find_blobs(foreground: Bytes, smallest_height_px: float) -> list[Blob]:
    """Returns the blobs in a (height, width) mask, largest first. Specks are left out."""
    solid = (foreground >= FAINTEST_BODY).view(np.uint8)
    x, y, columns, rows = cv2.boundingRect(solid)
    if rows < smallest_height_px:
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid[y : y + rows, x : x + columns])
    areas = stats[:, cv2.CC_STAT_AREA]
    largest_first = 1 + np.argsort(-areas[1:], kind="stable")[:MOST_PIECES]
    pieces = {
        int(label): Box.at(x + left, y + top, width, height)
        for label in largest_first[areas[largest_first] >= SMALLEST_PIECE_PX]
        for left, top, width, height, _ in [stats[label].tolist()]
    }
    blobs: list[Blob] = []
    while pieces and len(blobs) < MOST_BLOBS:
        box, members = _gather(pieces)
        if box.height >= smallest_height_px:
            mask = np.zeros(foreground.shape, np.uint8)
            own = np.isin(labels[box.moved(-x, -y).window()], members, kind="table")
            mask[box.window()] = foreground[box.window()] * own
            blobs.append(Blob(box, int(areas[members].sum()), mask))
    return sorted(blobs, key=lambda blob: -blob.area_px)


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
