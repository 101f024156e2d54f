"""Scales and shifts images, to a fraction of a pixel."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitway.arrays import Floats
from gaitway.silhouette.regions import centres


@cache
def _resampling(old_size: int, new_size: int) -> Floats:
    """Returns the (new, old) matrix that scales one axis of an image smoothly."""
    step = old_size / new_size
    places = (np.arange(new_size)[:, None] + 0.5) * step - 0.5
    weights = np.maximum(1 - np.abs(np.arange(old_size) - places) / max(step, 1), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def resized(images: Floats, rows: int, columns: int) -> Floats:
    return _resampling(images.shape[-2], rows) @ images @ _resampling(images.shape[-1], columns).T


def recentred(frames: Floats, on_rows: slice = slice(None)) -> Floats:
    """Moves the centre of those rows' mass to the middle, to a fraction of a pixel."""
    whole, part = np.divmod(centres(frames[:, on_rows]), 1)
    width = frames.shape[2]
    padded = np.zeros((*frames.shape[:2], 2 * width + 2), frames.dtype)
    padded[:, :, width // 2 + 1 :][:, :, :width] = frames
    windows = sliding_window_view(padded, width + 1, axis=2)
    moved = windows[np.arange(len(frames)), :, whole.astype(int) + width // 2 + 1]
    return np.asarray(moved[..., :-1] + part[:, None, None] * np.diff(moved))
