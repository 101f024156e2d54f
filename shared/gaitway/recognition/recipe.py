"""How a kind of walk and a method plug in to signatures, fits and the index."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.recognition.evidence import Tail
from gaitway.walk import Direction

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Part:
    """What a walk's skeletons, or its masks, add to its signature."""

    duration_s: float
    features: Arrays

    def fingerprint(self) -> int:
        """Lets an index tell the walks that a fit has seen, though a model names nobody."""
        return zlib.crc32(next(iter(self.features.values())).tobytes())


@dataclass(frozen=True, eq=False)
class Description:
    """A part, with what was found on the way to it."""

    part: Part
    measurements: dict[str, float]
    cycles: int
    direction: Direction
    dropped: dict[str, int]


@dataclass(frozen=True, eq=False)
class Example:
    """An enrolled walk, as a fit sees it.

    cuts: short stretches of the walk, measured as if they were probes.
    material: whatever else its kind of walk keeps for fitting.
    """

    subject: str
    whole: Part
    cuts: list[Part]
    material: Arrays


@dataclass(frozen=True, eq=False)
class Comparison:
    """One probe against some subjects.

    cues: (subjects, cues), each cue's distance before normalising.
    ranges: (2, cues), the least and greatest of those over the whole gallery.
    distances: (subjects,), on a scale that is the same for every probe; the verdict rests on it.
    """

    subjects: list[str]
    weights: dict[str, float]
    cues: Floats
    ranges: Floats
    distances: Floats


class Table(Protocol):
    """The enrolled walks of one kind, laid out for one method."""

    def add(self, subjects: Sequence[str], walks: Sequence[Arrays]) -> None: ...

    def remove(self, subject: str) -> None: ...

    def compare(self, probe: Sequence[Arrays], top: int | None, claimed: str | None) -> Comparison:
        """Against everybody, or at least against the `top` nearest subjects and the claimed one."""

    def distance(self, walk: Arrays, subject: str) -> float:
        """To one of its subjects, on the verdict's scale, with no search and no caution added."""


@dataclass(frozen=True)
class Recipe:
    """One method for one kind of walk.

    study: does the work that all fits share, and returns a function that fits the chosen examples.
    table: an empty table for what a fit returned, or for None before the first fit.
    built_in: how near strangers come, for galleries too small to tell.
    """

    study: Callable[[Sequence[Example]], Callable[[Bools], Arrays]]
    table: Callable[[Arrays | None], Table]
    built_in: Tail
