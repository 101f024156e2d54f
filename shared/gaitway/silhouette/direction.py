"""Finds which way a walker faces, so that every walk can be mirrored to face left."""

import numpy as np

from gaitway.arrays import Floats
from gaitway.silhouette.regions import HEAD, KNEES, SHINS, SHOULDERS, SOLES, centres
from gaitway.walk import Direction

# Speeds are in body heights a second. Walking is about 0.8.
SLOWEST_WALK = 0.15
SPEED_WINDOW_S = 0.4


def travel(boxes_px: Floats) -> Floats:
    """Returns (frames, 2): how far right and down of the first each box lies, in body heights."""
    middles = boxes_px[:, :2] + boxes_px[:, 2:] / 2
    return np.asarray((middles - middles[0]) / np.maximum(np.median(boxes_px[:, 3]), 1))


def sideways_speeds(times_s: Floats, boxes_px: Floats) -> Floats:
    """Returns each frame's speed to the right, in body heights a second."""
    middles = boxes_px[:, 0] + boxes_px[:, 2] / 2
    before, after = (
        np.clip(times_s + shift_s, times_s[0], times_s[-1])
        for shift_s in (-SPEED_WINDOW_S, SPEED_WINDOW_S)
    )
    travel_px = np.interp(after, times_s, middles) - np.interp(before, times_s, middles)
    return np.asarray(travel_px / np.maximum(after - before, 1e-3) / np.maximum(boxes_px[:, 3], 1))


def leftwardness(frames: Floats) -> float:
    """Returns about 6 for a side view that faces left, -6 for right, and 0 from the front.

    Three signs vote. The planted foot slides backwards under the body, the lifted heel trails
    behind knees and soles, and the head is carried before the shoulders. A mirror negates each.
    """
    soles = frames[:, SOLES].mean(axis=1)
    before, after = soles[:-1], soles[1:]
    slide = sum(
        np.vdot(before[:, :-step], after[:, step:]) - np.vdot(before[:, step:], after[:, :-step])
        for step in (1, 2, 3)
    ) / (3 * np.vdot(soles, soles) + 1e-6)
    mean = frames.mean(axis=0, keepdims=True)
    head, shoulders, knees, shins, feet = (
        centres(mean[:, rows])[0] for rows in (HEAD, SHOULDERS, KNEES, SHINS, SOLES)
    )
    return float(20 * slide + shins - (knees + feet) / 2 + 0.3 * (shoulders - head))


def along_the_view(heights_px: Floats) -> Direction:
    """Tells from the change in height whether a walker comes or goes."""
    first, last = (np.median(part) for part in (heights_px[:5], heights_px[-5:]))
    if last > 1.1 * first:
        return "towards"
    return "away" if first > 1.1 * last else "unknown"
