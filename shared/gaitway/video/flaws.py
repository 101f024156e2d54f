"""Checks on the person model's outline, which looks like a whole person even where none is.

Each takes the outline in the pixels of the model's crop.
"""

import cv2
import numpy as np

from gaitway.silhouette.blobs import Blob
from gaitway.video.person_model import FEET, HIPS, SHOULDERS, Pose

SURE_PRESENCE = 0.8
# In shares of the outline's height, from its top. Shoulders are usually at 0.21 and hips at 0.51.
HIGHEST_SHOULDERS = 0.15
LOWEST_HIPS = 0.56
SHINS = 0.72
PLAIN_VISIBILITY = 0.75
# A head is about 0.11 of the height wide.
NARROWEST_HEAD = 0.085
# A shadow keeps at least this share of the light, and about the same share all over. The shares of
# real people differ by a factor of 1.5 or more, even in grey video.
DARKEST_SHADOW = 0.35
EVENEST_BODY = 1.4


def is_partly_hidden(pose: Pose, body: Blob) -> bool:
    """The model squeezes a skeleton into what is left of a body, which distorts its proportions."""
    depths = (pose.landmarks[:, 1] - body.box.top) / body.box.height
    feet_visibility = pose.visibility[FEET].max(axis=1).min()
    return bool(
        pose.presence < SURE_PRESENCE
        or depths[FEET[0]].max() > 1.05
        or depths[SHOULDERS].mean() < HIGHEST_SHOULDERS
        or (depths[HIPS].mean() > LOWEST_HIPS and feet_visibility < PLAIN_VISIBILITY)
    )


def has_a_third_leg(body: Blob) -> bool:
    """The model outlines two people who overlap closely as one, but with more than two legs."""
    shins = body.mask[round(body.box.top + SHINS * body.box.height) : round(body.box.bottom)] > 0
    legs = (shins[:, 1:] & ~shins[:, :-1]).sum(axis=1)
    return bool(np.mean(legs > 2) > 0.2)


def may_include_a_reflection(body: Blob) -> bool:
    """A walker and their image in a glossy floor make one tall body with a very small head."""
    head = body.mask[round(body.box.top) : round(body.box.top + 0.12 * body.box.height)]
    return bool(np.count_nonzero(head) / len(head) < NARROWEST_HEAD * body.box.height)


def is_a_shadow(pose: Pose, body: Blob) -> bool:
    """A sharp shadow on a wall has a person's shape, but is the wall beside it, evenly dimmed."""
    inside = cv2.erode(body.mask, np.ones((7, 7))) > 0
    near, far = (cv2.dilate(body.mask, np.ones((1, width))) > 0 for width in (11, 25))
    beside = (far & ~near).astype(np.float32)
    wall = (beside[:, None] @ pose.crop)[:, 0] / np.maximum(beside.sum(axis=1, keepdims=True), 1)
    light = pose.crop[inside] / (wall[np.nonzero(inside)[0]] + 1)
    darkest, lightest = np.percentile(light, [10, 90]) if light.size else (0, 0)
    return bool(darkest > DARKEST_SHADOW and lightest < min(1, EVENEST_BODY * darkest))
