"""Tells whether a walker has gone in or out across a line in the picture."""

from enum import StrEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitway.walk import Masks

LinePx = tuple[float, float, float, float]
"""The x and y of a line's start and of its end. Looking along it, the inside is to the right."""

ON_THE_LINE = 0.05
"""Feet that are nearer to the line than this many body heights are on neither side."""

_MEDIAN_FRAMES = 3


class Direction(StrEnum):
    """Which way a walk crossed its camera's line."""

    IN = "in"
    OUT = "out"


def crossing_of(masks: Masks, line_px: LinePx) -> Direction | None:
    """Counts the feet's crossings between the line's ends, inward ones less outward ones.

    So whoever dithers on the line crosses it once, and whoever turns back has not crossed it.
    """
    boxes_px = masks.boxes_px[masks.boxes_px[:, 3] >= 1].astype(float)
    start, end = complex(*line_px[:2]), complex(*line_px[2:])
    if len(boxes_px) < _MEDIAN_FRAMES or abs(end - start) < 1:
        return None
    left, top, width, height = boxes_px.T
    # In the line's own frame it runs from 0 to 1 on the real axis, with the inside above.
    feet = (left + width / 2 + 1j * (top + height) - start) / (end - start)
    # A running median removes the outlines that take in a shadow, or lose a foot, for one frame.
    windows = sliding_window_view([feet.real, feet.imag, height], _MEDIAN_FRAMES, axis=1)
    along, inward, height = np.median(windows, axis=2)
    clear = np.flatnonzero(np.abs(inward) * abs(end - start) > ON_THE_LINE * height)
    if not len(clear):
        return None
    along, inward = along[clear[0] : clear[-1] + 1], inward[clear[0] : clear[-1] + 1]
    changes = np.diff((inward > 0).astype(int))
    at = np.flatnonzero(changes)
    place = along[at] - inward[at] * np.diff(along)[at] / np.diff(inward)[at]
    net = changes[at][(place >= 0) & (place <= 1)].sum()
    return None if net == 0 else Direction.IN if net > 0 else Direction.OUT
