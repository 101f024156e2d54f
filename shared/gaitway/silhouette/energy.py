"""Computes energy images, which sum up a walk's frames (from 0 to 1) in one picture."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitway.arrays import Floats
from gaitway.silhouette.regions import centres


def active_energy(frames: Floats) -> Floats:
    """Returns the active energy image: the paper's equations 4 and 5, without the first frame."""
    return np.asarray(np.abs(np.diff(frames, axis=0)).mean(axis=0))


def harmonics(phases: Floats, count: int) -> Floats:
    """Returns the cosine and sine of the phases, then of twice the phases, and so on."""
    return np.array([wave(n * phases) for n in range(1, count + 1) for wave in (np.cos, np.sin)])


def step_energy(frames: Floats, phases: Floats, count: int = 1) -> Floats:
    """Fits each pixel with `mean + a cos(phase) + b sin(phase)`, and returns those three images.

    The mean is the gait energy image, but unbiased by a step that the walk shows only in part. The
    other two keep what an energy image loses: when in the step a limb is where. With a `count`
    above 1, two more images follow for each higher harmonic.
    """
    waves = np.vstack([np.ones_like(phases), harmonics(phases, count)])
    # The ridge holds the waves near 0 in a walk too short to show them.
    ridge = np.diag([0.0] + 2 * count * [1.0])
    weights = np.linalg.solve(waves @ waves.T + ridge, waves).astype(np.float32)
    return np.tensordot(weights, frames, axes=1)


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
