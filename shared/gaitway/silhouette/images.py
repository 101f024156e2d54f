"""Sums up a few seconds of a walk as the network's input."""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats
from gaitway.silhouette.cycles import stride_phases, stride_rate
from gaitway.silhouette.energy import step_energy
from gaitway.silhouette.gait import MaskGait
from gaitway.silhouette.regions import HEAD_AND_CHEST, TORSO
from gaitway.silhouette.resampling import recentred

SHAPE = (11, 64, 40)
MOTION_ACROSS = 8  # The one image whose sign a mirror changes.
# Motion is taken over a fixed time, so that it does not depend on the frame rate.
MOTION_S = 0.08
# A frame is left out if its head and chest differ from the usual this many times as much as the
# median frame's do. That catches lost heads in masks that come without boxes.
ODDEST = 1.8


@dataclass(frozen=True, eq=False)
class Summary:
    """images: upright energy images of `SHAPE`, from about -1 to 1.

    They are the mean, the cosine and sine of the stride and of the step, the active energy image,
    edge energy across and down, directed motion across and down, and the standard deviation.
    """

    images: Floats
    strides_per_s: float


def summarise(gait: MaskGait) -> Summary:
    frames = recentred(gait.frames, TORSO).astype(np.float32)
    tops = frames[:, HEAD_AND_CHEST]
    oddness = np.abs(tops - np.sort(tops, axis=0)[len(tops) // 2]).sum(axis=(1, 2))
    sound = oddness <= ODDEST * np.median(oddness) + 5
    times_s, frames = gait.times_s[sound], frames[sound]
    rate = stride_rate(times_s, frames)
    waves = step_energy(frames, stride_phases(times_s, frames, rate), 2)
    images = np.array([*waves, *_edges_and_motion(times_s, frames), 2 * frames.std(axis=0)])
    return Summary(_upright(images), rate)


def _edges_and_motion(times_s: Floats, frames: Floats) -> list[Floats]:
    later = np.searchsorted(times_s, times_s + 0.85 * MOTION_S).clip(max=len(frames) - 1)
    pace = MOTION_S / np.maximum(times_s[later] - times_s, MOTION_S / 2)
    change = (frames[later] - frames) * pace.astype(np.float32)[:, None, None]
    down, across = np.array(np.gradient(frames, axis=(1, 2)))
    return [
        abs(change).mean(axis=0),
        *(2 * abs(slope).mean(axis=0) for slope in (across, down)),
        *(4 * (change * (slope + slope[later])).mean(axis=0) for slope in (across, down)),
    ]


def _upright(images: Floats) -> Floats:
    """Shears the body's axis to the vertical, which undoes a camera's roll, and crops the sides."""
    _, height, width = images.shape
    rows, mean = np.arange(height), images[0].clip(min=0) + 1e-6
    centres = mean @ np.arange(width) / mean.sum(axis=1)
    axis = np.polyval(np.polyfit(rows, centres, 1, w=np.sqrt(mean.sum(axis=1))), rows)
    columns = axis[:, None] + np.arange(SHAPE[2]) - (SHAPE[2] - 1) / 2
    whole, part = np.divmod(columns.clip(0, width - 1.001), 1)
    places = width * rows[:, None] + whole.astype(int)
    left, right = (images.reshape(len(images), -1).take(places + step, axis=1) for step in (0, 1))
    return np.asarray(left + part * (right - left), np.float32)
