"""A recording that is measured once, to be enrolled or matched any number of times."""

from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass

from gaitway.errors import GaitwayError, UnusableWalkError
from gaitway.recognition import (
    Enrolled,
    Index,
    Method,
    Model,
    Result,
    Signature,
    Verdict,
    fit,
    measure,
    take_samples,
)
from gaitway.recognition.index import DEFAULT_FALSE_ALARM_RATE
from gaitway.recognition.recipe import Recipe
from gaitway.walk import Walk

Samples = bytes | Callable[[], bytes]
"""What a fit needs of a walk, or how to get it: a fit asks for few of a large gallery's."""


@dataclass(frozen=True, eq=False)
class Pass:
    digest: str
    signature: Signature
    samples: Samples

    def load(self) -> tuple[Signature, bytes]:
        return self.signature, self.samples if isinstance(self.samples, bytes) else self.samples()


@dataclass(frozen=True, eq=False)
class Measured:
    """A recording's usable passes, and why the others are not. It has at least one of either."""

    passes: list[Pass]
    refusals: list[GaitwayError]

    @property
    def signatures(self) -> list[Signature]:
        return [each.signature for each in self.passes]

    def match(
        self,
        index: Index,
        method: Method,
        top: int,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        claimed: str | None = None,
    ) -> Result:
        if not self.passes:
            return Result(Verdict.UNUSABLE, reason=str(self.refusals[0]), method=method)
        return index.match(self.signatures, method, top, false_alarm_rate, claimed)


def measure_passes(
    walks: Iterable[Walk], sample: Callable[[Walk], Samples] = take_samples
) -> Measured:
    measured = Measured([], [])
    for walk in walks:
        try:
            measured.passes.append(Pass(walk.digest(), measure(walk), sample(walk)))
        except UnusableWalkError as refusal:
            # The original's traceback would keep the walk's frames alive.
            measured.refusals.append(copy(refusal))
    if not (measured.passes or measured.refusals):
        measured.refusals.append(UnusableWalkError("The recording has no walk.", "too-short"))
    return measured


def no_samples(_: Walk) -> bytes:
    """For a walk that will only be a probe."""
    return b""


def fit_passes(
    enrolled: Iterable[tuple[str, Pass]],
    methods: Collection[Method],
    recipes: Mapping[Method, Recipe] | None = None,
) -> Model:
    passes = {
        Enrolled(subject, each.digest, each.signature.quality.kinds): each
        for subject, each in enrolled
    }
    return fit(list(passes), lambda walk: passes[walk].load(), methods, recipes)
