"""Spoils perfect masks as segmentation does: ragged, swollen edges, holes, shadows, lost parts."""

import cv2
import numpy as np
from numpy.random import Generator

from gaitway.arrays import Bytes, Floats
from training.simulator.cameras import MARGIN_PX


def spoil(masks: Bytes, rng: Generator) -> Bytes:
    """Takes and returns the (frames, size, size) masks of one walk."""
    count, size, _ = masks.shape
    masks = masks.copy()
    for _ in range(rng.choice(4, p=[0.85, 0.08, 0.04, 0.03])):
        centre = rng.normal(0, 0.04), rng.choice([rng.uniform(0.1, 0.55), rng.uniform(0, 1)])
        _patch(masks, centre, rng.uniform(0.01, [0.05, 0.06]), 0, rng)
    if rng.random() < 0.06:  # A top of the background's colour.
        centre = rng.normal(0, 0.05), rng.uniform(0.15, 0.4)
        _patch(masks, centre, rng.uniform([0.03, 0.05], [0.08, 0.18]), 0, rng, 0.6)
    if rng.random() < 0.04:  # Something else that moves, or a shadow on a wall.
        centre = rng.normal(0, 0.1), rng.uniform(0.05, 0.95)
        _patch(masks, centre, rng.uniform(0.015, [0.05, 0.08]), 255, rng, 0.6)
    if rng.random() < 0.08:  # A shadow on the floor.
        centre = rng.normal(0, 0.05), rng.uniform(0.96, 1)
        _patch(masks, centre, rng.uniform([0.04, 0.005], [0.14, 0.025]), 255, rng)
    if rng.random() < 0.08:  # A lost head.
        lost_px = MARGIN_PX + round(rng.uniform(0.02, 0.15) * size)
        masks[_spell(count, 0.35, rng), :lost_px] = 0
    if rng.random() < 0.04:  # Hidden feet.
        lost_px = MARGIN_PX + round(rng.uniform(0.01, 0.07) * size)
        masks[_spell(count, 0.6, rng), -lost_px:] = 0

    blur_px = rng.uniform(0.6, 1.2)
    soft = cv2.GaussianBlur(masks.reshape(-1, size), (5, 5), blur_px).reshape(masks.shape)
    # A camera swells or thins some rows more than others, as the background behind them varies.
    swell = rng.choice([4, 12], p=[0.85, 0.15])
    threshold = rng.normal(115, 1.5 * swell) + swell * _smooth_noise((size, 1), 20, rng)
    ragged = rng.uniform(4, 18) * _smooth_noise((count * size, size), 4, rng).reshape(masks.shape)
    ragged += threshold
    return (soft > ragged.clip(10, 245)).view(np.uint8) * np.uint8(255)


def _patch(
    masks: Bytes,
    centre: tuple[float, float],
    radii: Floats,
    value: int,
    rng: Generator,
    longest_share: float = 1.5,
) -> None:
    """Paints a flickering ellipse for a while. Sizes are in body heights, from the crown."""
    size = masks.shape[1]
    height_px = size - 2 * MARGIN_PX
    spell = masks[_spell(len(masks), longest_share, rng)]
    centres_px = rng.normal(centre, [0.015, 0.005], (len(spell), 2)) * height_px
    centres_px += [size / 2, MARGIN_PX]
    radii_px = rng.uniform(0.4, 1.3, (len(spell), 2)) * radii * height_px
    ellipses = np.stack([centres_px, radii_px], axis=1).round().astype(int).tolist()
    for mask, (middle, axes) in zip(spell, ellipses, strict=True):
        cv2.ellipse(mask, middle, axes, 0, 0, 360, value, cv2.FILLED)


def _spell(count: int, longest_share: float, rng: Generator) -> slice:
    length = min(round(rng.uniform(0.1, longest_share) * count), count)
    start = rng.integers(count - length + 1)
    return slice(start, start + length)


def _smooth_noise(shape: tuple[int, int], grain_px: int, rng: Generator) -> Floats:
    coarse = rng.standard_normal([length // grain_px + 1 for length in shape], np.float32)
    return cv2.resize(coarse, shape[::-1])
