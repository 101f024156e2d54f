"""Cleans masks as other tools write them: in any range, as whole pictures or as crops."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from gaitway.arrays import Bytes
from gaitway.errors import UnreadableRecordingError
from gaitway.silhouette.alignment import FAINTEST_BODY, SMALLEST_HEIGHT_PX, Silhouette, align, stack
from gaitway.silhouette.blobs import Blob, find_blobs
from gaitway.silhouette.detections import Detection, Flaw
from gaitway.walk import MASK_SIZE_PX, Masks

# In a crop the body spans this share of the rows, and to touch an edge is not to be cut off.
CROPPED_FROM = 0.9
FRAMES_WITH_TWO_PEOPLE = 6
OPENCV_SHADOW = 127
# The widest body in its own heights, and the largest area in their square.
WIDEST_BODY = 0.9
BULKIEST_BODY = 0.33


def as_mask(pixels: np.ndarray) -> Bytes:
    """Takes (height, width), or channels last, and scales the brightest value to 255."""
    if pixels.ndim == 3:
        pixels = _flattened(pixels)
    if pixels.dtype.kind in "iu" and pixels.max() < FAINTEST_BODY:  # Labels of people or of limbs.
        pixels = (pixels > 0).view(np.uint8)
    if pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels.astype(np.float32), posinf=0).clip(0)
    pixels = _without_shadows(pixels)
    brightest = float(pixels.max())
    mask = cv2.convertScaleAbs(pixels, alpha=255 / brightest if brightest else 0)
    rim = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    if np.mean(rim > 127) > 0.7 and mask.min() < 128:  # A dark body on white.
        mask = cv2.bitwise_not(mask)
    return np.asarray(mask, np.uint8)


def one_walker(masks: Iterable[Bytes], fps: float) -> Masks | None:
    """Returns the largest body of each mask, aligned, or None if a second person shows too.

    A frame that is of no use stays as a black image, so that it can be counted: with the body's
    box if that was cut off, and with an empty box if there was nobody.
    """
    blank = Silhouette(np.zeros((MASK_SIZE_PX, MASK_SIZE_PX), np.uint8), (0, 0, 0, 0), False)
    silhouettes, spans, grey, crowded = [], [], [], 0
    for mask in masks:
        silhouette = align(mask)
        if silhouette and not _is_crop(mask, silhouette):
            blobs = find_blobs(mask, SMALLEST_HEIGHT_PX)
            silhouette = align(blobs[0].mask) if blobs else None
            crowded += len(blobs) > 1 and _is_second_person(blobs[1], blobs[0])
        silhouettes.append(silhouette or blank)
        if silhouette:
            spans.append(_is_crop(mask, silhouette))
            grey.append(np.mean((mask[::4, ::4] > 32) & (mask[::4, ::4] < 224)))
    if grey and np.median(grey) > 0.3:
        raise UnreadableRecordingError(
            "These are photographs or noise, not masks. Send a video file, or masks that are white"
            " on the body and black elsewhere."
        )
    if crowded >= FRAMES_WITH_TWO_PEOPLE:
        return None
    if sum(spans) <= len(spans) / 2:
        silhouettes = [
            replace(each, image=blank.image) if each.cut_off else each for each in silhouettes
        ]
    return stack([number / fps for number in range(len(silhouettes))], silhouettes)


def detect_in_mask(mask: Bytes) -> list[Detection]:
    """Returns the bodies in the mask of a whole scene, for the tracker."""
    found: list[Detection] = []
    for blob in find_blobs(mask, max(SMALLEST_HEIGHT_PX, len(mask) / 8)):
        box = blob.box
        is_loose_limb = any(box.overlap(larger.box) > 0.8 for larger in found)
        if is_loose_limb or (silhouette := align(blob.mask)) is None:
            continue
        is_one = box.width < WIDEST_BODY * box.height
        is_one &= blob.area_px < BULKIEST_BODY * box.height**2
        flaw: Flaw | None = "cut-off" if silhouette.cut_off else None if is_one else "crowded"
        found.append(Detection(box, silhouette, flaw))
    return found


def _flattened(pixels: np.ndarray) -> np.ndarray:
    has_alpha = pixels.shape[2] in (2, 4)
    if has_alpha and np.ptp(pixels[..., -1].astype(np.float32)) > 0:
        return pixels[..., -1]
    return np.asarray(np.maximum.reduce(np.moveaxis(pixels, 2, 0)[: pixels.shape[2] - has_alpha]))


def _without_shadows(pixels: np.ndarray) -> np.ndarray:
    """Removes the one grey in which OpenCV's subtractors paint shadows. Soft edges have many."""
    shadows = pixels == OPENCV_SHADOW
    if shadows.any() and ((pixels == 0) | shadows | (pixels == 255)).all() and pixels.max() == 255:
        return np.where(shadows, 0, pixels)
    return pixels


def _is_crop(mask: Bytes, silhouette: Silhouette) -> bool:
    height, width = mask.shape
    _, _, body_width, body_height = silhouette.box_px
    return bool(
        body_height >= CROPPED_FROM * height and (width <= 1.1 * height or body_width == width)
    )


def _is_second_person(other: Blob, walker: Blob) -> bool:
    return other.box.height > 0.5 * walker.box.height and other.area_px > 0.3 * walker.area_px
