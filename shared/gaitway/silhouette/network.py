"""Runs the network that describes a walker alike from any angle. `training/` makes its weights."""

import threading
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from gaitway.arrays import Floats
from gaitway.silhouette.gait import MaskGait
from gaitway.silhouette.images import energy_images

EMBEDDING_WIDTH = 384
WEIGHTS = files(__package__) / "network.onnx"

# An OpenCV network holds its input and its layers' outputs, so it serves one walk at a time.
_in_use = threading.Lock()


@dataclass(frozen=True, eq=False)
class Embedding:
    """Who walks, and from where the camera seems to see them.

    vector: (EMBEDDING_WIDTH,), whitened, with the most useful dimensions first.
    angle_deg: 0 from the front or the back, and 90 from the side.
    approach: the cosine of the angle between the walk and the line to the camera.
    elevation_deg: how steeply the camera looks down.
    """

    vector: Floats
    angle_deg: float
    approach: float
    elevation_deg: float


def embed(gait: MaskGait) -> Embedding:
    images = energy_images(gait)
    with _in_use:
        network = _network()
        network.setInput(images[None])
        outputs = np.array(network.forward()[0], np.float32)
    view = outputs[EMBEDDING_WIDTH:].clip([0, -1, -90], [90, 1, 90])
    return Embedding(outputs[:EMBEDDING_WIDTH], *view.tolist())


@cache
def _network() -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.frombuffer(WEIGHTS.read_bytes(), np.uint8))
