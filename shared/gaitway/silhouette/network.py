"""Runs the network that describes a walker alike from any angle. `training/` makes its weights."""

import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gaitway.arrays import Floats
from gaitway.silhouette.gait import MaskGait
from gaitway.silhouette.images import summarise

if TYPE_CHECKING:
    import cv2

WEIGHTS = Path(__file__).with_name("network.onnx")
LEARNT_WIDTH = 254
EMBEDDING_WIDTH = 2 + LEARNT_WIDTH
# Cadence is the same from every angle, but not on every day. So it has a fixed, modest weight, and
# the network, which would lean on it, does not see it.
CADENCE_WEIGHT = 0.3
USUAL_STRIDES_PER_S, CADENCE_SPREAD = 0.96, 0.08

# An OpenCV network holds its input and its layers' outputs, so it serves one walk at a time.
_in_use = threading.Lock()


@dataclass(frozen=True, eq=False)
class Appearance:
    """Who walks, and from where the camera seems to see them.

    vector: (EMBEDDING_WIDTH,). The cadence takes two numbers. The network's follow, whitened and of
        unit length, with the most useful first.
    angle_deg: 0 from the front or the back, and 90 from the side.
    approach: the cosine of the angle between the walk and the line to the camera.
    """

    vector: Floats
    angle_deg: float
    approach: float


def embed(gait: MaskGait, weights: Path = WEIGHTS) -> Appearance:
    """Takes up to about 4 s of a walk, in which angle and pace stay much the same."""
    summary = summarise(gait)
    learnt, view = np.split(outputs(summary.images, weights), [LEARNT_WIDTH])
    cadence = _cadence(summary.strides_per_s, gait.duration_s)
    vector = np.concatenate([cadence, learnt / np.linalg.norm(learnt)], dtype=np.float32)
    return Appearance(vector, *view[:2].clip([0, -1], [90, 1]).tolist())


def outputs(images: Floats, weights: Path) -> Floats:
    with _in_use:
        network = _network(weights)
        network.setInput(images[None])
        return np.array(network.forward()[0])


def _cadence(strides_per_s: float, duration_s: float) -> Floats:
    """Returns a point on an arc, so that like cadences add to a cosine. One stride shows none."""
    turn = np.clip((strides_per_s - USUAL_STRIDES_PER_S) / CADENCE_SPREAD, -2.7, 2.7)
    weight = np.interp(duration_s, [0.8, 1.6], [0, CADENCE_WEIGHT])
    return np.asarray(weight * np.array([np.cos(turn), np.sin(turn)]))


@cache
def _network(weights: Path) -> "cv2.dnn.Net":
    import cv2  # Whoever has only skeletons need not wait for it.

    # From bytes, since OpenCV cannot open every path on Windows.
    return cv2.dnn.readNetFromONNX(np.fromfile(weights, np.uint8))
