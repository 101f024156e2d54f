"""The numbers taken from a walk: a signature to match with, and samples to fit on."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import pack, unpack
from gaitway.errors import UnusableWalkError
from gaitway.recognition.kinds import KINDS, frames_by_kind
from gaitway.recognition.quality import Quality
from gaitway.recognition.recipe import Arrays, Description, Part
from gaitway.recognition.results import ALL_METHODS, Method
from gaitway.walk import Masks, Skeletons, Walk

SIGNATURE_VERSION = 1
"""Raise it with any change to signatures, samples or models: stores then rebuild them."""

CUTS_S = (1.0, 2.0)
CUTS_OF_EACH_LENGTH = 3


@dataclass(frozen=True, eq=False)
class Signature:
    """measurements: the walker in plain units, for people to read.
    parts: by kind of walk.
    """

    quality: Quality
    measurements: dict[str, float]
    parts: dict[str, Part]

    def to_bytes(self) -> bytes:
        return pack(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Signature":
        return unpack(data, Signature)


@dataclass(frozen=True, eq=False)
class Sample:
    cuts: list[Part]
    material: Arrays


def measure(walk: Walk, methods: Collection[Method] = ALL_METHODS) -> Signature:
    """Raises `UnusableWalkError` if neither skeletons nor masks show somebody walking.

    methods: a signature for only some is quicker to take, but can be nothing but their probe.
    """
    frames = dict(frames_by_kind(walk))
    described: dict[str, Description] = {}
    refusals = []
    for kind in frames:
        try:
            described[kind] = KINDS[kind].describe(frames[kind], methods)
        except UnusableWalkError as refusal:
            refusals.append(refusal)
    if not described:
        raise refusals[0] if refusals else UnusableWalkError("The walk has no frames.", "too-short")
    kind, first = next(iter(described.items()))
    quality = Quality(
        tuple(described),
        len(frames[kind]),
        round(first.part.duration_s, 2),
        first.cycles,
        first.direction,
        first.dropped,
    )
    return Signature(quality, first.measurements, {k: each.part for k, each in described.items()})


def take_samples(walk: Walk) -> bytes:
    """What fits need of an enrolled walk, beyond its signature."""
    samples = {}
    for kind, frames in frames_by_kind(walk):
        with suppress(UnusableWalkError):
            samples[kind] = Sample(_cuts(kind, frames), KINDS[kind].material(frames))
    return pack(samples)


def read_samples(data: bytes) -> dict[str, Sample]:
    return unpack(data, dict[str, Sample])


def _cuts(kind: str, frames: Skeletons | Masks) -> list[Part]:
    """Stretches as short as a camera's view of a passer-by, to calibrate such probes with."""
    times_s = frames.times_s - np.nanmin(frames.times_s)
    duration_s = np.nanmax(times_s)
    cuts = []
    for cut_s in CUTS_S:
        count = min(int(duration_s / cut_s / 1.25), CUTS_OF_EACH_LENGTH)
        for start_s in np.linspace(0, duration_s - cut_s, count + 2)[1:-1]:
            with suppress(UnusableWalkError):
                inside = (times_s >= start_s) & (times_s <= start_s + cut_s)
                cuts.append(KINDS[kind].describe(frames[inside], ALL_METHODS).part)
    return cuts
