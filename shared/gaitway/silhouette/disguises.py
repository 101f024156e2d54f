"""Draws coats and bags onto a walk, as data augmentation that teaches a fit to ignore them.

Frames are (frames, 64, columns), centred, from 0 to 1. Sizes are in their pixels: 64 is a height.
"""

import numpy as np

from gaitway.arrays import Floats

HIPS_ROW = 28
THICKEST_COAT_PX = 4


def with_coat(frames: Floats, random: np.random.Generator) -> Floats:
    """Thickens front and back from a collar to a hem, and closes the gap between covered thighs."""
    rows = np.arange(frames.shape[1])
    collar, hem = random.uniform(6, 12), random.uniform(30, 46)
    covered = np.clip((rows - collar) / 4, 0, 1) * np.clip((hem - rows) / 1.5, 0, 1)
    dressed = frames.copy()
    for side in (1, -1):
        bulges_px = random.uniform(0, 2.5) + random.uniform(-1, 1, 3)
        thickness_px = covered * np.interp(rows, np.linspace(collar, hem, 3), bulges_px)
        for layer in range(THICKEST_COAT_PX):
            share = np.clip(thickness_px - layer, 0, 1).astype(np.float32)[:, None]
            np.maximum(dressed, share * np.roll(frames, side * (layer + 1), axis=2), out=dressed)
    skirt = dressed[:, HIPS_ROW : int(hem)]
    from_the_right = np.maximum.accumulate(skirt[..., ::-1], axis=2)[..., ::-1]
    skirt[:] = np.minimum(np.maximum.accumulate(skirt, axis=2), from_the_right)
    return dressed


def with_bag(frames: Floats, random: np.random.Generator) -> Floats:
    """Draws an ellipse somewhere between the shoulders and the knees, before or behind the body."""
    rows, columns = np.arange(frames.shape[1])[:, None], np.arange(frames.shape[2])
    row, column = random.uniform(16, 42), frames.shape[2] / 2 + random.uniform(-8, 8)
    half_height, half_width = random.uniform(4, 9), random.uniform(3, 6)
    bag = np.hypot((rows - row) / half_height, (columns - column) / half_width) < 1
    return np.asarray(np.maximum(frames, bag))
