"""Fits the model: what is learnt from a gallery, for each kind of walk and each method."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from itertools import chain, zip_longest

from gaitway.arrays import pack, unpack
from gaitway.recognition.calibration import Calibration, calibrate
from gaitway.recognition.kinds import KINDS, Kind
from gaitway.recognition.methods import Arrays, Example, MethodSpec
from gaitway.recognition.people import find_people
from gaitway.recognition.results import ALL_METHODS, Method
from gaitway.recognition.signature import Signature, read_samples
from gaitway.recognition.trials import Trials, run_trials

MOST_SUBJECTS = 400
MOST_WALKS = 1_000
"""A fit sees no more than these of each kind, so its time and memory stop growing."""


@dataclass(frozen=True)
class Enrolled:
    """A walk in the gallery, with what a fit needs to choose it."""

    subject: str
    digest: str
    kinds: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class MethodFit:
    parameters: Arrays
    calibration: Calibration


@dataclass(frozen=True, eq=False)
class KindFit:
    """unlike_from: the distance of `fused` over which two walks are unlike, if it was learnt."""

    methods: dict[Method, MethodFit]
    unlike_from: float | None = None


@dataclass(frozen=True, eq=False)
class Model:
    """The fit for each kind of walk. It holds no subject's id."""

    fits: dict[str, KindFit]

    def to_bytes(self) -> bytes:
        return pack(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        return unpack(data, Model)


def fit(
    walks: Sequence[Enrolled],
    load: Callable[[Enrolled], tuple[Signature, bytes]],
    methods: Collection[Method] = ALL_METHODS,
    specs: Mapping[Method, MethodSpec] | None = None,
) -> Model:
    """The same walks give the same model, in any order.

    load: gives a walk's signature and samples.
    specs: replace a method's own, to try it with other settings.
    """
    load = cache(load)
    fits = {}
    for kind in sorted({kind for walk in walks for kind in walk.kinds}):
        chosen = _choose([walk for walk in walks if kind in walk.kinds])
        examples = [_example(walk.subject, kind, *load(walk)) for walk in chosen]
        wanted = {
            method: (specs or {}).get(method, spec)
            for method, spec in KINDS[kind].methods.items()
            if method in methods
        }
        with _one_thread():
            fits[kind] = _fit_kind(KINDS[kind], wanted, examples)
    return Model(fits)


def _fit_kind(
    kind: Kind, specs: Mapping[Method, MethodSpec], examples: Sequence[Example]
) -> KindFit:
    # `fused` decides which walks are alike, so it is fitted even where nobody will match by it.
    everything = {Method.FUSED: kind.methods[Method.FUSED], **specs}
    prepared = {method: spec.prepare_fit(examples) for method, spec in everything.items()}
    people = find_people(kind, prepared[Method.FUSED], examples)
    fits = {}
    for method, spec in everything.items():
        trials = Trials([], [])
        if method in specs:
            trials = run_trials(spec, prepared[method], examples, people.classes)
        calibration = calibrate(trials, int(people.classes.max()) + 1, spec.built_in)
        fits[method] = MethodFit(prepared[method](people.classes), calibration)
    return KindFit(fits, people.unlike_from)


def _one_thread() -> AbstractContextManager[object]:
    """Limits BLAS to one thread. More would stall on a busy machine, and change the rounding."""
    import scipy.linalg  # noqa: F401  (It brings a BLAS of its own, which must be loaded by now.)
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limit


def _choose(walks: Sequence[Enrolled]) -> list[Enrolled]:
    """Chooses equally many walks of each subject. Sorting by digest is a repeatable shuffle."""
    by_subject = defaultdict(list)
    for walk in sorted(walks, key=lambda walk: (walk.digest, walk.subject)):
        by_subject[walk.subject].append(walk)
    subjects = list(by_subject.values())[:MOST_SUBJECTS]
    in_turn = [walk for walk in chain.from_iterable(zip_longest(*subjects)) if walk]
    chosen = set(in_turn[:MOST_WALKS])
    return [walk for own in subjects for walk in own if walk in chosen]


def _example(subject: str, kind: str, signature: Signature, samples: bytes) -> Example:
    sample = read_samples(samples)[kind]
    return Example(subject, signature.parts[kind], sample.cuts, sample.material)
