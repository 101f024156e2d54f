"""Computes the images that represent a walk: one for `aei-ami`, and four for `fused`."""

import zlib

import numpy as np

from gaitway.arrays import Bytes, Floats, Ints
from gaitway.silhouette.disguises import with_bag, with_coat
from gaitway.silhouette.energy import active_energy, step_energy
from gaitway.silhouette.gait import MaskGait
from gaitway.silhouette.regions import HEAD_AND_NECK
from gaitway.silhouette.resampling import recentred, resized

OUTLINE_SHAPE = (4, 32, 24)
OUTLINE_SCALE = 127
HEAD_ROWS = 12
DISGUISES = (with_coat, with_coat, with_coat, with_bag, with_bag)
FRAMES_DISGUISED = 20


def paper_image(gait: MaskGait) -> Bytes:
    """Returns the active energy image at (64, 32), half the paper's size, as masks hold no more."""
    return np.rint(255 * active_energy(gait.frames)[:, 8:-8]).astype(np.uint8)


def enlarged(image: Bytes) -> Floats:
    """Scales a `paper_image` to the paper's 128 × 64, from 0 to 1."""
    return resized(image * np.float32(1 / 255), 128, 64)


def outline(gait: MaskGait) -> Ints:
    """Returns the three step energy images and the head centred on itself, as int8."""
    return _as_int8(_outline(gait, gait.frames, gait.steps.phases))


def outline_changes(gait: MaskGait) -> Ints:
    """Returns how the outline differs in each half of the walk, and under each of `DISGUISES`."""
    frames, phases = gait.frames, gait.steps.phases
    whole = _outline(gait, frames, phases)
    halves = [
        _outline(gait, *half) - whole
        for half in zip(np.array_split(frames, 2), np.array_split(phases, 2), strict=True)
    ]
    few = np.unique(np.linspace(0, len(frames) - 1, FRAMES_DISGUISED).astype(int))
    plain = _outline(gait, frames[few], phases[few])
    # Seeded by the walk: each gets coats of its own, and the same ones every time.
    random = np.random.default_rng(zlib.crc32(_as_int8(whole).tobytes()))
    disguised = [
        _outline(gait, recentred(disguise(frames[few], random)), phases[few]) - plain
        for disguise in DISGUISES
    ]
    return _as_int8(np.array(halves + disguised))


def _outline(gait: MaskGait, frames: Floats, phases: Floats) -> Floats:
    # A bag moves the centre of mass, and with it the head, which would otherwise be a good cue.
    head = np.zeros_like(frames[:1])
    head[0, :HEAD_ROWS] = recentred(frames[:, :HEAD_ROWS], HEAD_AND_NECK).mean(axis=0)
    images = np.concatenate([step_energy(frames, phases), head])
    if gait.direction != "across":  # From the front, which way the walk was mirrored is chance.
        images = (images + images[..., ::-1]) / 2
    return resized(images, *OUTLINE_SHAPE[1:])


def _as_int8(images: Floats) -> Ints:
    return np.asarray(np.rint(images.clip(-1, 1) * OUTLINE_SCALE), np.int8)
