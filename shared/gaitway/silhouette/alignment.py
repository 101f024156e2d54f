"""Scales and centres a raw mask into the 64 × 64 silhouette that a walk stores."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitway.arrays import Bools, Bytes
from gaitway.walk import MASK_SIZE_PX, Masks

# Fainter pixels are ringing from scaling or compression, and do not widen the body's box.
FAINTEST_BODY = 48
SMALLEST_HEIGHT_PX = 16


@dataclass(frozen=True, eq=False)
class Silhouette:
    """One frame of `Masks`.

    image: (64, 64).
    box_px: left, top, width and height of the body in the raw mask.
    cut_off: the body touches the picture's edge, so some of it is probably missing.
    """

    image: Bytes
    box_px: tuple[float, float, float, float]
    cut_off: bool


def align(mask: Bools | Bytes) -> Silhouette | None:
    """Scales one body to full height and centres its mass. Returns None if it is too small.

    mask: (height, width), true or 255 on the body. All of it is taken to be one person.
    """
    grey = mask.view(np.uint8) * np.uint8(255) if mask.dtype == bool else np.asarray(mask, np.uint8)
    left, top, width, height = cv2.boundingRect((grey >= FAINTEST_BODY).view(np.uint8))
    if height < SMALLEST_HEIGHT_PX:
        return None
    body = grey[top : top + height, left : left + width]
    cut_off = 0 in (left, top) or top + height == len(grey) or left + width == grey.shape[1]
    return Silhouette(_centred(_at_full_height(body)), (left, top, width, height), cut_off)


def stack(times_s: Sequence[float], silhouettes: Sequence[Silhouette]) -> Masks:
    images = np.array([each.image for each in silhouettes], np.uint8)
    return Masks(
        np.array(times_s, np.float64),
        images.reshape(-1, MASK_SIZE_PX, MASK_SIZE_PX),
        np.array([each.box_px for each in silhouettes], np.float32).reshape(-1, 4),
    )


def _at_full_height(body: Bytes) -> Bytes:
    scale = MASK_SIZE_PX / len(body)
    size = max(1, round(body.shape[1] * scale)), MASK_SIZE_PX
    smoothing = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(body, size, interpolation=smoothing), np.uint8)


def _centred(body: Bytes) -> Bytes:
    """Moves by whole pixels, so that a mask which was aligned already keeps its edges."""
    mass = body.sum(axis=0, dtype=np.float64)
    middle = mass @ (np.arange(len(mass)) + 0.5) / max(mass.sum(), 1)
    start = round(middle + MASK_SIZE_PX / 2)
    padded = np.zeros((MASK_SIZE_PX, len(mass) + 2 * MASK_SIZE_PX), np.uint8)
    padded[:, MASK_SIZE_PX:-MASK_SIZE_PX] = body
    return padded[:, start : start + MASK_SIZE_PX].copy()
