"""The numbers taken from a walk."""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import pack, unpack
from gaitway.errors import UnusableWalkError
from gaitway.recognition.quality import Quality
from gaitway.skeleton.features import SCALARS, paper_features
from gaitway.skeleton.gait import analyse
from gaitway.walk import Walk

SIGNATURE_VERSION = 1


@dataclass(frozen=True, eq=False)
class Signature:
    quality: Quality
    measurements: dict[str, float]
    paper: np.ndarray

    def to_bytes(self) -> bytes:
        return pack(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Signature":
        return unpack(data, Signature)


def measure(walk: Walk) -> Signature:
    if walk.skeletons is None:
        raise UnusableWalkError("The walk has no skeletons.")
    gait = analyse(walk.skeletons)
    paper = paper_features(gait)
    quality = Quality(
        (walk.skeletons.model.value,),
        len(gait.fates),
        round(gait.duration_s, 2),
        gait.strides,
        gait.direction,
        gait.dropped,
    )
    return Signature(quality, dict(zip(SCALARS, paper.tolist(), strict=False)), paper)


def take_samples(walk: Walk) -> bytes:
    return measure(walk).to_bytes()
