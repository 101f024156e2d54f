"""A recording that is measured once, to be enrolled or matched any number of times."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace

from gaitway.errors import GaitwayError, UnusableWalkError
from gaitway.recognition import (
    Enrolled,
    HeldWalk,
    Index,
    Method,
    Model,
    Result,
    Signature,
    fit,
    measure,
    measure_enrolled,
    refused,
)
from gaitway.recognition.index import DEFAULT_FALSE_ALARM_RATE
from gaitway.recognition.methods import MethodSpec
from gaitway.walk import Walk

Samples = bytes | Callable[[], bytes]
"""What a fit needs of a walk, or a function that loads it, since a fit may not use this walk."""


@dataclass(frozen=True, eq=False)
class Pass:
    """One measured pass. `number` is its place in its recording, from 1."""

    digest: str
    signature: Signature
    samples: Samples
    number: int = 1

    def load(self) -> tuple[Signature, bytes]:
        return self.signature, self.samples if isinstance(self.samples, bytes) else self.samples()


@dataclass(frozen=True, eq=False)
class Measured:
    """A recording's usable passes, and why the others are not. The lists are never both empty."""

    passes: list[Pass]
    refusals: list[GaitwayError]

    @property
    def signatures(self) -> list[Signature]:
        return [each.signature for each in self.passes]

    def at(self, camera: str | None) -> "Measured":
        """Returns the recording as one that this camera made. None leaves it as it is."""
        if camera is None:
            return self
        passes = [replace(each, signature=each.signature.at(camera)) for each in self.passes]
        return replace(self, passes=passes)

    def require_one_person(self, index: Index) -> None:
        index.require_one_person({each.number: each.signature for each in self.passes})

    def match(
        self,
        index: Index,
        method: Method,
        top: int,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        claimed: str | None = None,
    ) -> Result:
        if not self.passes:
            return refused(self.refusals[0], method)
        result = index.match(self.signatures, method, top, false_alarm_rate, claimed)
        return replace(result, skipped=tuple(map(str, self.refusals)))


def measure_passes(
    walks: Iterable[Walk], take: Callable[[Walk], tuple[Signature, Samples]] = measure_enrolled
) -> Measured:
    measured = Measured([], [])
    for number, walk in enumerate(walks, 1):
        try:
            measured.passes.append(Pass(walk.digest(), *take(walk), number))
        except UnusableWalkError as refusal:
            # The original's traceback would keep the walk's frames alive.
            measured.refusals.append(copy(refusal))
    if not (measured.passes or measured.refusals):
        measured.refusals.append(UnusableWalkError("The recording has no walk.", "too-short"))
    return measured


def no_samples(walk: Walk) -> tuple[Signature, bytes]:
    """Measures a walk that will only be a probe."""
    return measure(walk), b""


def fit_passes(
    enrolled: Iterable[tuple[str, Pass]],
    methods: Collection[Method],
    specs: Mapping[Method, MethodSpec] | None = None,
) -> Model:
    passes = {
        Enrolled(subject, each.digest, each.signature.quality.kinds): each
        for subject, each in enrolled
    }
    return fit(list(passes), lambda walk: passes[walk].load(), methods, specs)


def by_subject(
    enrolled: Iterable[tuple[str, Pass]], settled: Collection[tuple[str, str]] = ()
) -> Iterable[tuple[str, list[HeldWalk]]]:
    """Returns the passes as `Index.put` takes them. `settled` has pairs of subject and digest."""
    walks = defaultdict(list)
    for subject, each in enrolled:
        is_settled = (subject, each.digest) in settled
        walks[subject].append(HeldWalk(each.digest, each.signature, is_settled))
    return walks.items()
