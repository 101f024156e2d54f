"""Runs the person model, MediaPipe's BlazePose, on one square crop of a picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from gaitway.arrays import Bytes, Floats
from gaitway.errors import UnavailableError
from gaitway.silhouette.boxes import Box
from gaitway.video.models import PERSON_MODEL, load

CROP_PX = 256
# Among the model's 39 landmarks. The feet are pairs of ankles, heels and toes.
NOSE, SHOULDERS, HIPS = [0], [11, 12], [23, 24]
FEET = [[27, 28], [29, 30], [31, 32]]


@dataclass(frozen=True, eq=False)
class Pose:
    """What the model sees in a crop. It always draws somebody, so `presence` must be checked.

    crop: (256, 256, 3) RGB. Landmarks and the mask are in its pixels.
    presence: the probability that it shows a person.
    landmarks: (39, 2). Hidden joints are placed where they should be.
    visibility: (39,), the probability that each landmark is in plain view.
    mask: (256, 256), the probability that each pixel is the person's.
    """

    crop: Bytes
    presence: float
    landmarks: Floats
    visibility: Floats
    mask: Floats


class PersonModel:
    """An instance serves one thread."""

    def __init__(self) -> None:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ImportError as error:
            raise UnavailableError(
                f"Finding people in video needs LiteRT, which cannot be loaded ({error})."
                " It has builds for Python 3.11 to 3.14."
            ) from error
        self._interpreter = Interpreter(model_content=load(PERSON_MODEL), num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [each["index"] for each in self._interpreter.get_output_details()[:3]]

    def __call__(self, rgb: Bytes, square: Box) -> Pose:
        crop = _crop(rgb, square)
        self._interpreter.set_tensor(self._input, crop[None] * np.float32(1 / 255))
        self._interpreter.invoke()
        landmarks, presence, logits = map(self._interpreter.get_tensor, self._outputs)
        landmarks = landmarks.reshape(-1, 5)
        return Pose(
            crop,
            presence.item(),
            landmarks[:, :2],
            expit(landmarks[:, 3]),
            expit(logits[0, ..., 0]),
        )


def _crop(rgb: Bytes, square: Box) -> Bytes:
    """What lies outside the picture is black. Large crops are averaged down, against aliasing."""
    samples = min(round(square.width / CROP_PX + 0.2), 4) or 1
    side = CROP_PX * samples
    scale = side / square.width
    # OpenCV counts from the centres of pixels, and boxes from their corners.
    left, top = (scale * (0.5 - edge) - 0.5 for edge in (square.left, square.top))
    crop = cv2.warpAffine(rgb, np.array([[scale, 0, left], [0, scale, top]]), (side, side))
    return np.asarray(cv2.resize(crop, (CROP_PX, CROP_PX), interpolation=cv2.INTER_AREA), np.uint8)
