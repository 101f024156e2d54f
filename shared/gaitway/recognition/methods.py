"""What a kind of walk and a method must provide to signatures, fits and the index."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.evidence import ImpostorModel
from gaitway.walk import Direction

Arrays = dict[str, np.ndarray]

LEFT_OUT = -1
"""The class of an example that a fit must not see."""


@dataclass(frozen=True, eq=False)
class KindFeatures:
    """The part of a signature that comes from one kind of frames."""

    duration_s: float
    features: Arrays

    def at(self, camera: str | None) -> "KindFeatures":
        """Returns the features with the name of their camera among them."""
        return replace(self, features=self.features | {"camera": np.array([camera or ""])})


def camera_of(walk: Arrays) -> str | None:
    return str(walk["camera"][0]) or None if "camera" in walk else None


@dataclass(frozen=True, eq=False)
class Description:
    """What measuring one kind of frames found.

    training_data: returns what a fit needs of the walk beyond its features.
    """

    part: KindFeatures
    measurements: dict[str, float]
    cycles: int
    direction: Direction
    dropped: dict[str, int]
    training_data: Callable[[], Arrays]
    other_segmenter: bool = False


@dataclass(frozen=True, eq=False)
class Example:
    """An enrolled walk, as a fit sees it. `cuts` are short stretches of it, measured as probes."""

    subject: str
    whole: KindFeatures
    cuts: list[KindFeatures]
    training_data: Arrays


def subjects_of(examples: Sequence[Example]) -> Ints:
    """Returns each example's subject, numbered from 0."""
    numbers = {id_: n for n, id_ in enumerate(dict.fromkeys(each.subject for each in examples))}
    return np.array([numbers[example.subject] for example in examples])


@dataclass(frozen=True, eq=False)
class Scores:
    """One probe against some templates.

    cues: (templates, cues), each cue's distance before min-max normalisation.
    ranges: (2, cues), the least and greatest of those over the whole gallery.
    distances: (templates,), on a scale that is the same for every probe. The verdict rests on it.
    probe_radius: how far the probe lies from the gallery's centre, where the usual subject is at 1.
        A noisy or disguised walk lies far out. It is infinite for a method that cannot tell.
    fits_in_part: whether one cue fits somebody as well as it does in other clothes.
    """

    cues: Floats
    ranges: Floats
    distances: Floats
    probe_radius: float = np.inf
    fits_in_part: bool = False


class Search(Protocol):
    """Finds the few templates of a large gallery that have to be scored exactly."""

    def note_changes(self, templates: Floats, rows: Ints) -> None:
        """Learns that these rows of `templates` have been written."""

    def shortlist(self, templates: Floats, probe: Floats, top: int, near: float) -> Ints:
        """Returns every row that may rank among the `top`, and those that set the ranges of min-max
        normalisation. If one lies within `near`, it adds the nearest by the verdict's distance."""


class Scorer(Protocol):
    """One fitted method's formulas. Templates and probes are vectors."""

    @property
    def weights(self) -> dict[str, float]:
        """Each cue's weight, by the name that operators see. Skeletons and masks share none."""

    def templates(self, walks: Sequence[Arrays], groups: Ints, owners: Ints) -> tuple[Floats, Ints]:
        """Returns the templates for walks in groups numbered from 0, and each template's group.
        One subject's walks have equal `owners`."""

    def probe(self, passes: Sequence[Arrays]) -> Floats:
        """Returns one vector for all the passes."""

    def score(self, probe: Floats, templates: Floats, owners: Ints) -> Scores:
        """Compares the probe with each template. One subject's templates have equal `owners`."""

    def search(self) -> Search | None:
        """Returns a new search for a large gallery, or None if every template must be scored."""


Fit = Callable[[Ints], Arrays]
"""Takes each example's class, which is its person or `LEFT_OUT`, and returns the parameters."""


@dataclass(frozen=True)
class MethodSpec:
    """One method for one kind of walk.

    prepare_fit: does the work that all fits on some examples share.
    scorer: takes what a fit returned, or None before the first fit.
    built_in: how near strangers come, for galleries too small to tell.
    built_in_worth_people: with this many people, a gallery's own trials count as much.
    unsure_strangers: the share of strangers who come near enough to somebody to be `unsure`.
    """

    prepare_fit: Callable[[Sequence[Example]], Fit]
    scorer: Callable[[Arrays | None], Scorer]
    built_in: ImpostorModel
    built_in_worth_people: int = 10
    unsure_strangers: float = 0.17
