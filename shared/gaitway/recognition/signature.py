"""The numbers taken from a walk: a signature to match with, and samples to fit on."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gaitway.arrays import pack, unpack
from gaitway.errors import UnusableWalkError
from gaitway.recognition.kinds import KINDS
from gaitway.recognition.methods import Arrays, Description, KindFeatures
from gaitway.recognition.quality import Quality
from gaitway.recognition.results import ALL_METHODS, Method
from gaitway.walk import Frames, Walk

SIGNATURE_VERSION = 3
"""Raise it with any change to a model, so that stores fit again. If a kind's signatures or samples
change too, set that kind's version to it, so that stores measure its walks again."""

CUTS_S = (1.0, 2.0)
CUTS_OF_EACH_LENGTH = 3


@dataclass(frozen=True, eq=False)
class Signature:
    """measurements: the walker in plain units, for people to read.
    parts: the features of each kind of frames.
    camera: the name of the camera that saw the walk, if that is known.
    """

    quality: Quality
    measurements: dict[str, float]
    parts: dict[str, KindFeatures]
    camera: str | None = None

    def at(self, camera: str | None) -> "Signature":
        """Returns the signature as that of a walk past this camera."""
        if camera == self.camera:
            return self
        parts = {kind: part.at(camera) for kind, part in self.parts.items()}
        return replace(self, parts=parts, camera=camera)

    def to_bytes(self) -> bytes:
        return pack(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Signature":
        return unpack(data, Signature)


@dataclass(frozen=True, eq=False)
class Sample:
    """What fits need of one kind of an enrolled walk's frames. The field names are stored."""

    cuts: list[KindFeatures]
    material: Arrays


def is_current(version: int, kinds: Collection[str]) -> bool:
    """Returns whether a signature of these kinds, stored at that version, can be used as it is."""
    return all(KINDS[kind].version <= version <= SIGNATURE_VERSION for kind in kinds)


def measure(walk: Walk, methods: Collection[Method] = ALL_METHODS) -> Signature:
    """Raises `UnusableWalkError` if no kind of frames shows somebody walking.

    methods: a signature for only some methods is quicker to take, but cannot be enrolled.
    """
    return _signature(_describe(walk, methods))


def measure_enrolled(walk: Walk) -> tuple[Signature, bytes]:
    """Returns the signature, and the samples that fits need beyond it."""
    described = _describe(walk, ALL_METHODS)
    samples = {f.kind: Sample(_cuts(f), each.training_data()) for f, each in described.items()}
    return _signature(described), pack(samples)


def read_samples(data: bytes) -> dict[str, Sample]:
    return unpack(data, dict[str, Sample])


def _describe(walk: Walk, methods: Collection[Method]) -> dict[Frames, Description]:
    described, refusals = {}, []
    for frames in walk.parts:
        try:
            described[frames] = KINDS[frames.kind].describe(frames, methods)
        except UnusableWalkError as refusal:
            refusals.append(refusal)
    if not described:
        raise refusals[0] if refusals else UnusableWalkError("The walk has no frames.", "too-short")
    return described


def _signature(described: dict[Frames, Description]) -> Signature:
    parts = {frames.kind: each.part for frames, each in described.items()}
    frames, first = next(iter(described.items()))
    duration_s = round(first.part.duration_s, 2)
    quality = Quality(
        tuple(parts),
        len(frames),
        duration_s,
        first.cycles,
        first.direction,
        first.dropped,
        first.other_segmenter,
    )
    return Signature(quality, first.measurements, parts)


def _cuts(frames: Frames) -> list[KindFeatures]:
    """Measures stretches as short as a camera's view of a passer-by, to calibrate such probes."""
    times_s = frames.times_s - np.nanmin(frames.times_s)
    duration_s = np.nanmax(times_s)
    cuts = []
    for cut_s in CUTS_S:
        count = min(int(duration_s / cut_s / 1.25), CUTS_OF_EACH_LENGTH)
        for start_s in np.linspace(0, duration_s - cut_s, count + 2)[1:-1]:
            with suppress(UnusableWalkError):
                inside = (times_s >= start_s) & (times_s <= start_s + cut_s)
                cuts.append(KINDS[frames.kind].describe(frames[inside], ALL_METHODS).part)
    return cuts
