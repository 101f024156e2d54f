"""Turns the person model's output into a detection, and judges whether the body is whole."""

from dataclasses import replace

import cv2
import numpy as np

from gaitway.arrays import Bytes, Floats
from gaitway.silhouette.alignment import align
from gaitway.silhouette.blobs import find_blobs
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.tracking import Detection, Flaw
from gaitway.video.person_model import ANKLES, CROP_PX, HIPS, NOSE, SHOULDERS, PersonModel, Pose

# The side of a crop in body heights, as the model was trained.
CROP_SIDE = 1.35
LEAST_PRESENCE = 0.5
SURE_PRESENCE = 0.8
SMALLEST_WALKER_PX = 40


def outline(model: PersonModel, rgb: Bytes, near: Box, side: float = CROP_SIDE) -> Detection | None:
    """Returns the person in a square of `side` times the height of `near`, if there is one."""
    square = Box.around(near.x, near.y, side * near.height, side * near.height)
    pose = model(rgb, square)
    if pose.presence < LEAST_PRESENCE:
        return None
    scale = square.width / CROP_PX
    view = Box(0, 0, rgb.shape[1], rgb.shape[0]).moved(-square.left, -square.top).scaled(1 / scale)
    mask = np.zeros((CROP_PX, CROP_PX), np.uint8)
    mask[view.window()] = (pose.mask[view.window()] > 0.5) * np.uint8(255)
    blobs = find_blobs(mask, CROP_PX / 8)
    if not blobs or (silhouette := align(blobs[0].mask)) is None:
        return None
    body = blobs[0]
    seen, whole = (
        box.scaled(scale).moved(square.left, square.top)
        for box in (body.box, body.box | _skeleton_box(pose))
    )
    flaw: Flaw | None = None
    inner = view.padded(-max(1, 1 / scale))
    if body.box | inner != inner:
        flaw = "cut-off"
    elif seen.height < SMALLEST_WALKER_PX:
        flaw = "small"
    elif silhouette.cut_off or _is_hidden(pose, body.mask, body.box):
        flaw = "hidden"
    elif _has_a_third_leg(body.mask, body.box):
        flaw = "crowded"
    silhouette = replace(silhouette, box_px=(seen.left, seen.top, seen.width, seen.height))
    return Detection(whole, silhouette, flaw, _colours(pose.crop, body.mask, body.box))


def _skeleton_box(pose: Pose) -> Box:
    joints = pose.landmarks[NOSE + SHOULDERS + HIPS + ANKLES]
    return Box(*joints.min(axis=0).tolist(), *joints.max(axis=0).tolist())


def _is_hidden(pose: Pose, mask: Bytes, box: Box) -> bool:
    return pose.presence < SURE_PRESENCE or (box | _skeleton_box(pose)).height > 1.05 * box.height


def _has_a_third_leg(mask: Bytes, box: Box) -> bool:
    """The model outlines two people who overlap closely as one, but with more than two legs."""
    shins = mask[round(box.bottom - 0.28 * box.height) : round(box.bottom)] > 0
    legs = (shins[:, 1:] & ~shins[:, :-1]).sum(axis=1)
    return bool(np.mean(legs > 2) > 0.2)


def _colours(crop: Bytes, mask: Bytes, box: Box) -> Floats:
    """Returns the mean CIELAB colour of the chest, the hips and the legs."""
    rows = box.top + box.height * np.array([0.14, 0.4, 0.6, 0.92])
    bands = map(slice, rows[:-1].astype(int), rows[1:].astype(int))
    means = np.array([[cv2.mean(crop[band], mask[band])[:3] for band in bands]], np.float32)
    return np.asarray(cv2.cvtColor(means / 255, cv2.COLOR_RGB2Lab)[0])
