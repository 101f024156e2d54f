"""Outlines the person in one part of a picture, as a detection for the tracker."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from gaitway.arrays import Bytes, Floats
from gaitway.silhouette.alignment import align
from gaitway.silhouette.blobs import Blob, find_blobs
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.detections import Detection, Flaw
from gaitway.video import flaws
from gaitway.video.person_model import CROP_PX, FEET, HIPS, NOSE, SHOULDERS, PersonModel, Pose

# The side of a crop in body heights, as the model was trained.
CROP_SIDE = 1.35
LEAST_PRESENCE = 0.5
SMALLEST_WALKER_PX = 40
GUIDE_WINDOW_PX = 17
# Contrast below this share of white is no edge.
GUIDE_NOISE = 0.022
# Where the chest, the hips and the legs begin and end, in shares of the height.
COLOUR_BANDS = (0.14, 0.4, 0.6, 0.92)


def outline(model: PersonModel, rgb: Bytes, near: Box, side: float = CROP_SIDE) -> Detection | None:
    """Returns the person in a square of `side` times the height of `near`, if there is one."""
    if (found := _look(model, rgb, near, side)) is None:
        return None
    detection, body = found
    if flaws.may_include_a_reflection(body):
        upper_half = replace(detection.box, bottom=detection.box.y)
        upper = _look(model, rgb, upper_half, CROP_SIDE)
        if upper and upper[0].flaw is None and upper[0].box.height < 1.2 * upper_half.height:
            return upper[0]
    return detection


def _look(model: PersonModel, rgb: Bytes, near: Box, side: float) -> tuple[Detection, Blob] | None:
    square = Box.around(near.x, near.y, side * near.height, side * near.height)
    pose = model(rgb, square)
    if pose.presence < LEAST_PRESENCE:
        return None
    scale = square.width / CROP_PX
    view = Box(0, 0, rgb.shape[1], rgb.shape[0]).moved(-square.left, -square.top).scaled(1 / scale)
    mask = np.zeros((CROP_PX, CROP_PX), np.uint8)
    mask[view.window()] = (pose.mask[view.window()] > 0.5) * np.uint8(255)
    body = next(iter(find_blobs(mask, CROP_PX / 8)), None)
    if body is None or flaws.is_a_shadow(pose, body):
        return None
    if (silhouette := align(_refined(pose, body))) is None:
        return None
    seen, whole = (
        box.scaled(scale).moved(square.left, square.top)
        for box in (body.box, body.box | _skeleton_box(pose))
    )
    flaw: Flaw | None = None
    inside_the_edge = view.padded(-max(1, 1 / scale))
    if body.box | inside_the_edge != inside_the_edge:
        flaw = "cut-off"
    elif silhouette.cut_off or flaws.is_partly_hidden(pose, body):
        flaw = "hidden"
    elif seen.height < SMALLEST_WALKER_PX:
        flaw = "small"
    elif flaws.has_a_third_leg(body):
        flaw = "crowded"
    silhouette = replace(silhouette, box_px=(seen.left, seen.top, seen.width, seen.height))
    return Detection(whole, silhouette, flaw, _colours(pose.crop, body)), body


def _refined(pose: Pose, body: Blob) -> Bytes:
    """Moves the model's smooth outline onto the picture's own edges.

    This is the guided filter of He, Sun and Tang (ECCV 2010), with the grey crop as its guide.
    Its grey levels would show the face and the clothes, so the result is black and white.
    """
    mean = partial(cv2.blur, ksize=(GUIDE_WINDOW_PX, GUIDE_WINDOW_PX))
    guide = cv2.cvtColor(pose.crop, cv2.COLOR_RGB2GRAY) * np.float32(1 / 255)
    mean_guide, mean_mask = mean(guide), mean(pose.mask)
    covariance = mean(guide * pose.mask) - mean_guide * mean_mask
    slope = covariance / (mean(guide * guide) - mean_guide**2 + GUIDE_NOISE**2)
    refined = mean(slope) * guide + mean(mean_mask - slope * mean_guide)
    return np.asarray((refined > 0.5) * cv2.dilate(body.mask, np.ones((13, 13))), np.uint8)


def _skeleton_box(pose: Pose) -> Box:
    joints = pose.landmarks[NOSE + SHOULDERS + HIPS + FEET[0]]
    return Box(*joints.min(axis=0).tolist(), *joints.max(axis=0).tolist())


def _colours(crop: Bytes, body: Blob) -> Floats:
    """Returns the mean CIELAB colour of each band."""
    rows = [round(body.box.top + share * body.box.height) for share in COLOUR_BANDS]
    bands = map(slice, rows, rows[1:])
    means = np.array([[cv2.mean(crop[band], body.mask[band])[:3] for band in bands]], np.float32)
    return np.asarray(cv2.cvtColor(means / 255, cv2.COLOR_RGB2Lab)[0])
