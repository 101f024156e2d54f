"""Simulated walkers as raw masks and as video."""

from fractions import Fraction
from functools import cache

import av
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
    """RGB pictures of people in dark blue on a green, textured ground, with a sensor's noise."""
    random = np.random.default_rng(0)
    texture = cv2.GaussianBlur(random.normal(0, 50, SIZE[::-1]), (0, 0), 2)[..., None]
    scenes = (np.array([120, 160, 90]) + texture + random.normal(0, 2, (5, *SIZE[::-1], 3))).clip(0)
    pictures = scenes.astype(np.uint8)[np.arange(len(masks)) % len(scenes)]
    if shadows is not None:
        pictures[shadows] = pictures[shadows] * 0.65
    pictures[masks] = (30, 30, 70)
    return pictures


def save_video(path, pictures, codec="mjpeg", fps=FPS, times_s=None, pixel_aspect=1, turn_deg=0):
    """`times_s` makes the frame rate variable. `turn_deg` is for the player to apply."""
    with av.open(str(path), "w") as container:
        stream = add_stream(container, pictures[0], codec, fps)
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if turn_deg:
            stream.set_display_rotation(turn_deg)
        if times_s is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = number if times_s is None else round(1000 * times_s[number])
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def add_stream(container, picture, codec, fps, **options):
    stream = container.add_stream(codec, Fraction(fps), options)
    stream.height, stream.width = picture.shape[:2]
    stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
    stream.bit_rate = 2_000_000
    return stream


def as_pictures(masks):
    """Masks as the RGB pictures of a video."""
    return np.repeat(masks[..., None] * np.uint8(255), 3, axis=-1)
