"""Simulated walkers as raw masks and as video."""

from functools import cache

import cv2
import numpy as np

from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import draw_body

FPS = 25
SIZE = (256, 212)


@cache
def crossing(person=1, heading_deg=90, duration_s=5.5, distance_m=3.5, offset_m=0.0, seed=0):
    """Raw masks, (frames, 212, 256) bool. By default the walk starts and ends out of view."""
    walk = simulate_walk(
        Person.random(person),
        seed,
        duration_s=duration_s,
        heading_deg=heading_deg,
        distance_m=distance_m,
        offset_m=offset_m,
        fps=FPS,
        noise=0.3,
    )
    return np.array([draw_body(joints)[::2, ::2] for joints in walk.skeletons.joints_m])


def nobody(seconds):
    return np.zeros((round(seconds * FPS), *SIZE[::-1]), bool)


def film(masks, shadows=None):
    """BGR pictures of people in dark blue on a green, textured ground, with a sensor's noise."""
    random = np.random.default_rng(0)
    texture = cv2.GaussianBlur(random.normal(0, 50, SIZE[::-1]), (0, 0), 2)[..., None]
    scenes = (np.array([90, 160, 120]) + texture + random.normal(0, 2, (5, *SIZE[::-1], 3))).clip(0)
    pictures = scenes.astype(np.uint8)[np.arange(len(masks)) % len(scenes)]
    if shadows is not None:
        pictures[shadows] = pictures[shadows] * 0.65
    pictures[masks] = (70, 30, 30)
    return pictures


def save_video(path, pictures, codec="MJPG"):
    writer = cv2.VideoWriter(
        str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), FPS, pictures[0].shape[1::-1]
    )
    assert writer.isOpened()
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path
