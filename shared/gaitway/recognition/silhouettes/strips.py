"""The blocks of `fused` that hold at one angle: the horizontal strips of the outline."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.discriminants import Scatter
from gaitway.recognition.methods import Arrays
from gaitway.recognition.silhouettes.offsets import OffsetRegression
from gaitway.silhouette.features import HEAD_ROWS, OUTLINE_SCALE, OUTLINE_SHAPE

ROWS = 4
"""The height of a strip in the outline, which has half as many rows as a mask."""
_HEAD = np.s_[..., 3:, : HEAD_ROWS // 2, :]
_STRIPS = [np.s_[..., :3, top : top + ROWS, :] for top in range(0, OUTLINE_SHAPE[1], ROWS)]
_BODY_ROWS = slice(1, 26)
BLOCKS = (_HEAD, *_STRIPS)
UPPER_BLOCKS = 5
"""So many of the blocks show the upper body, and the others the legs."""
DIRECTIONS = 31

HALVES_WEIGHT = 0.4
"""How much the changes between the halves of a walk count beside those between walks."""
SHRINKAGE = 0.07
ONE_WALK_NOISE = 3e-4
"""Each pixel's variance that a gallery of one walk cannot rule out. It fades as walks are added."""
OTHER_BODIES_PX2 = 0.1
"""How far, squared, the outlines of unseen people are taken to lie off. It fades likewise."""
BIAS = 0.045
"""Scales a constant appended to each vector, so that in a small gallery cosine distance behaves
like Euclidean distance. It shrinks with the differences that the fit can expect between people."""
FARTHEST = 4.0
"""No direction counts for more than this many times the usual one's spread, so that a bag, or a
camera that only one subject was enrolled with, cannot outweigh the others."""
UNLIKE_FROM = 0.28
"""Two walks whose profiles differ by more than this, in the outline's pixels, are unlike."""
OPPOSITE_HEADINGS = 1.3
"""One person's profiles differ this much more between passes in opposite directions."""


def outlines(walks: Sequence[Arrays]) -> Floats:
    return _scaled(np.array([walk["outline"] for walk in walks]))


def fit(images: Floats, changes: Ints, regression: OffsetRegression) -> Arrays:
    """Fits each block. A walk's `changes` are its two halves, then its disguises."""
    slopes = np.array(np.gradient(images.mean(axis=0), axis=(1, 2)))
    symmetric = np.float32((abs(images - images[..., ::-1]).max(axis=(1, 2, 3)) < 0.02).mean())
    fits = [
        _fit_block(
            images[block], regression, _scaled(changes[block]), _warps(slopes[block], symmetric)
        )
        for block in BLOCKS
    ]
    return {f"{name} {n}": value for n, fit in enumerate(fits) for name, value in fit.items()}


def embed(fitted: Arrays, images: Floats, regressors: Floats) -> list[Floats]:
    blocks = []
    for n, block in enumerate(BLOCKS):
        projected = images[block].reshape(len(images), -1) @ fitted[f"projection {n}"]
        projected -= regressors @ fitted[f"offsets {n}"]
        bounded = projected.clip(-fitted[f"bound {n}"], fitted[f"bound {n}"])
        blocks.append(np.column_stack([bounded, fitted[f"bias {n}"].repeat(len(images))]))
    return blocks


def _fit_block(
    images: Floats, regression: OffsetRegression, changes: Floats, warps: Floats
) -> Arrays:
    """Fits linear discriminants to what is left once each viewpoint's offset is taken off."""
    from scipy.linalg import eigh

    rows = images.reshape(len(images), -1)
    coefficients, offsets = regression.fit(rows)
    scatter = Scatter.of(rows - offsets, regression.classes)
    people, pixels = scatter.offsets.shape
    within = scatter.within + HALVES_WEIGHT * _covariance(changes[:, :2].reshape(-1, pixels))
    noise = SHRINKAGE * np.trace(within) / pixels + ONE_WALK_NOISE / len(images)
    within += noise * np.eye(pixels) + _covariance(changes[:, 2:].reshape(-1, pixels))
    between = scatter.within + _covariance(scatter.offsets) + OTHER_BODIES_PX2 / people * warps
    ratios, projection = eigh(between, within, subset_by_index=(pixels - DIRECTIONS, pixels - 1))
    spread = np.sum(projection * (warps @ projection))
    return {
        "offsets": (coefficients @ projection).astype(np.float32),
        "projection": projection.astype(np.float32),
        "bound": np.array([FARTHEST * np.sqrt(1 + np.median(ratios))], np.float32),
        "bias": np.array([np.sqrt(BIAS * spread / (people + 0.5))], np.float32),
    }


def _warps(slopes: Floats, symmetric: np.floating) -> Floats:
    """Returns an image's covariance under small, smooth, random warps, from its gradients.

    symmetric: the share of outlines that are averaged with their mirror image, as those from the
        front are. People cannot differ by a warp that such an outline would not show.
    """
    _, rows, columns = np.indices(slopes.shape[1:], np.float32).reshape(3, -1)
    together = np.exp(-((rows[:, None] - rows) ** 2 + (columns[:, None] - columns) ** 2) / 8)
    warps = 2 * _covariance(slopes.reshape(2, -1)) * together
    mirror = np.arange(len(warps)).reshape(slopes.shape[1:])[..., ::-1].ravel()
    for _ in range(2):
        warps = (warps + symmetric / 2 * (warps[mirror] - warps)).T
    return np.asarray(warps)


def _covariance(offsets: Floats) -> Floats:
    return offsets.T @ offsets / len(offsets)


def _scaled(outlines: Ints) -> Floats:
    return outlines * np.float32(1 / OUTLINE_SCALE)


def profiles(images: Floats) -> list[Floats]:
    """Returns each strip's plain profile from side to side, which serves before the first fit."""
    return [images[block].mean(axis=2).reshape(len(images), -1) for block in BLOCKS]


def plain_distances(walks: Sequence[Arrays]) -> Floats:
    """Returns (walks, walks): how far their profiles differ. A profile is the body's width and
    bend in each row of the energy image. Averaging square roots keeps a few rows from deciding."""
    images = _scaled(np.array([walk["outline"][0] for walk in walks]))
    middles = (images @ np.arange(images.shape[2]) / (images.sum(axis=2) + 1e-6))[:, _BODY_ROWS]
    # A tilted camera leans the whole body, so the straight line through the middles is taken off.
    line = np.vander(np.arange(middles.shape[1]), 2)
    bends = middles - middles @ line @ np.linalg.pinv(line)
    profiles = np.hstack([np.square(images).sum(axis=2), 2 * bends])
    gaps = np.array([np.sqrt(abs(profiles - each)).mean(axis=1) ** 2 for each in profiles])
    headings = np.array([walk["heading"] for walk in walks])
    limits = UNLIKE_FROM * np.where(headings * headings.T < 0, OPPOSITE_HEADINGS, 1)
    return np.asarray(gaps / limits)
