"""The masks that a Kinect v2's body-index image would give for a simulated walker."""

from dataclasses import replace

import cv2
import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.silhouette.alignment import align, stack
from gaitway.simulation.person import Person
from gaitway.simulation.sensor import simulate_walk
from gaitway.skeleton.joints import Joint
from gaitway.walk import Walk

WIDTH_PX, HEIGHT_PX = 512, 424
FOCAL_LENGTH_PX = 365.0

_TRUNK = [
    (Joint.HEAD, Joint.HEAD, 0.10),
    (Joint.HEAD, Joint.SPINE_SHOULDER, 0.05),
    (Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT, 0.07),
    (Joint.SPINE_MID, Joint.SPINE_BASE, 0.12),
]
_SIDE = [
    (Joint.SHOULDER_LEFT, Joint.SPINE_MID, 0.10),
    (Joint.SPINE_MID, Joint.HIP_LEFT, 0.10),
    (Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT, 0.045),
    (Joint.ELBOW_LEFT, Joint.HAND_LEFT, 0.035),
    (Joint.HIP_LEFT, Joint.KNEE_LEFT, 0.07),
    (Joint.KNEE_LEFT, Joint.ANKLE_LEFT, 0.05),
    (Joint.ANKLE_LEFT, Joint.FOOT_LEFT, 0.035),
]
# Each part is a capsule: its two ends, and its radius in metres.
_PARTS = _TRUNK + _SIDE + [(start.opposite, end.opposite, radius) for start, end, radius in _SIDE]
_SUBPIXEL_BITS = 4


def draw_body(joints_m: Floats, girth: float = 1.0) -> Bools:
    """Draws (25, 3) joints in camera space as a (424, 512) mask. `girth` scales every radius."""
    scales = FOCAL_LENGTH_PX / joints_m[:, 2]
    pixels = joints_m[:, :2] * scales[:, None] * [1, -1] + [WIDTH_PX / 2, HEIGHT_PX / 2]
    points = np.rint(pixels * 2**_SUBPIXEL_BITS).astype(int).tolist()
    mask = np.zeros((HEIGHT_PX, WIDTH_PX), np.uint8)
    for start, end, radius_m in _PARTS:
        thickness = max(1, round(2 * radius_m * girth * float(scales[start])))
        cv2.line(mask, points[start], points[end], 1, thickness, shift=_SUBPIXEL_BITS)
    return mask.view(bool)


def with_masks(walk: Walk, girth: float = 1.0) -> Walk:
    """Adds a mask for each skeleton of a simulated walk that is wholly in the sensor's view."""
    assert walk.skeletons is not None
    frames = {
        float(time_s): silhouette
        for time_s, joints_m in zip(walk.skeletons.times_s, walk.skeletons.joints_m, strict=True)
        if (silhouette := align(draw_body(joints_m, girth))) and not silhouette.cut_off
    }
    return replace(walk, masks=stack(list(frames), list(frames.values())))


def simulate_masks(person: int, seed: int, heading_deg: float = 90.0) -> Walk:
    """Simulates the silhouettes alone of one walk. `person` seeds the body and its girth."""
    walk = simulate_walk(Person.random(person), seed, heading_deg=heading_deg, distance_m=4)
    return Walk(masks=with_masks(walk, np.random.default_rng(person).uniform(0.8, 1.25)).masks)
