"""Decides which of a walk's masks are left out, and why."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitway.arrays import Bools, Floats
from gaitway.errors import UnusableWalkError
from gaitway.walk import MASK_SIZE_PX, Masks

# A walker fills about a sixth of a silhouette, and a quarter in a coat and with a bag.
FULLEST = 0.5
# The height is compared with the neighbouring frames'. A lost head takes an eighth of it.
HEIGHT_TOLERANCE = 0.08
AREA_TOLERANCE = 1.5
NEIGHBOURS = 7

_REASONS = {
    "blank": "The masks are blank: there is nobody in them.",
    "cut-off": "The walker is cut off at the picture's edge. Keep head and feet in view.",
    "filled": "The masks are almost all white, so they show no body's outline.",
    "out-of-order": "The frames' times do not rise. Give each frame its own time, in order.",
}


def faults(masks: Masks) -> dict[str, Bools]:
    """Returns the frames that each cause spoils, each frame once. Raises if too few are left."""
    if masks.images.max(initial=0) == 1:
        raise UnusableWalkError(
            "The masks hold only 0 and 1, which is almost black. Give the body as 255.", "blank"
        )
    filled = masks.images.sum(axis=(1, 2), dtype=np.uint32) / (255 * MASK_SIZE_PX**2)
    heights = masks.boxes_px[:, 3]
    found = {
        "blank": (filled == 0) & ~(heights > 0),
        "cut-off": (filled == 0) & (heights > 0),
        "filled": filled > FULLEST,
    }
    whole = (filled > 0) & (filled <= FULLEST)
    latest_s = np.fmax.accumulate(np.append(-np.inf, np.where(whole, masks.times_s, np.nan)))
    found["out-of-order"] = whole & ~(masks.times_s > latest_s[:-1])
    whole &= ~found["out-of-order"]
    if whole.sum() < 2:
        raise _too_few(found)
    found["broken"] = np.zeros(len(masks), bool)
    broken = _is_broken(heights[whole], filled[whole])
    if (~broken).sum() >= 2:
        found["broken"][whole] = broken
    return found


def running_median(values: Floats) -> Floats:
    windows = sliding_window_view(np.pad(values, NEIGHBOURS, "reflect"), 2 * NEIGHBOURS + 1)
    return np.sort(windows, axis=1)[:, NEIGHBOURS]


def _is_broken(heights: Floats, areas: Floats) -> Bools:
    """A frame is broken if a part of the body is missing, or something has stuck to it."""
    usual = running_median(heights)
    wrong_height = np.abs(heights - usual) > HEIGHT_TOLERANCE * usual
    wrong_area = np.abs(np.log(areas / np.median(areas))) > np.log(AREA_TOLERANCE)
    return np.asarray(wrong_height | wrong_area)


def _too_few(found: dict[str, Bools]) -> UnusableWalkError:
    cause = max(found, key=lambda cause: found[cause].sum())
    if found[cause].any():
        return UnusableWalkError(_REASONS[cause], cause)
    return UnusableWalkError(
        "One frame shows no gait. Record at least one stride, which is about a second.", "too-short"
    )
