"""Sums up a walk as the network's input."""

import numpy as np

from gaitway.arrays import Floats
from gaitway.silhouette.energy import recentred, step_energy
from gaitway.silhouette.gait import MaskGait

SHAPE = (8, 64, 40)
TORSO = slice(4, 34)
# Motion is taken over a fixed time, so that it does not depend on the frame rate.
MOTION_S = 0.075


def energy_images(gait: MaskGait) -> Floats:
    """Returns eight upright images of `SHAPE`, from about -1 to 1.

    They are the mean, the step's cosine and sine, the active energy image, edge energy across and
    down, and directed motion across and down.
    """
    frames = recentred(gait.frames, TORSO).astype(np.float32)
    later = np.searchsorted(gait.times_s, gait.times_s + 0.9 * MOTION_S).clip(max=len(frames) - 1)
    change = frames[later] - frames
    down, across = np.gradient(frames, axis=(1, 2))
    shift_down, shift_across = change * (down + down[later]), change * (across + across[later])
    means = [
        each.mean(axis=0)
        for each in (abs(change), 2 * abs(across), 2 * abs(down), 4 * shift_across, 4 * shift_down)
    ]
    images = np.concatenate([step_energy(frames, gait.steps.phases), means])
    return _upright(images).astype(np.float32)


def _upright(images: Floats) -> Floats:
    """Shears the body's axis to the vertical, which undoes a camera's roll, and crops the sides."""
    _, height, width = images.shape
    rows, mean = np.arange(height), images[0].clip(min=0) + 1e-6
    centres = mean @ np.arange(width) / mean.sum(axis=1)
    axis = np.polyval(np.polyfit(rows, centres, 1, w=np.sqrt(mean.sum(axis=1))), rows)
    columns = axis[:, None] + np.arange(SHAPE[2]) - (SHAPE[2] - 1) / 2
    whole, part = np.divmod(columns.clip(0, width - 1.001), 1)
    left, right = (images[:, rows[:, None], whole.astype(int) + step] for step in (0, 1))
    return left + part * (right - left)
