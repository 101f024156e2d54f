"""Fits the model: what is learnt from a gallery, for each kind of walk and each method."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, zip_longest

from gaitway.arrays import Ints, pack, unpack
from gaitway.parallel import one_thread
from gaitway.recognition import people
from gaitway.recognition.calibration import Calibration, calibrate
from gaitway.recognition.kinds import KINDS, Kind
from gaitway.recognition.methods import Arrays, Example, Fit, MethodSpec, subjects_of
from gaitway.recognition.results import ALL_METHODS, Method
from gaitway.recognition.signature import Signature, read_samples
from gaitway.recognition.trials import run_trials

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
        examples = [example_of(walk.subject, kind, *load(walk)) for walk in chosen]
        wanted = {
            method: (specs or {}).get(method, spec)
            for method, spec in KINDS[kind].methods.items()
            if method in methods
        }
        with one_thread():
            fits[kind] = _fit_kind(KINDS[kind], wanted, examples)
    return Model(fits)


def _fit_kind(
    kind: Kind, specs: Mapping[Method, MethodSpec], examples: Sequence[Example]
) -> KindFit:
    subjects = subjects_of(examples)
    is_small = subjects.max() + 1 < people.FEWEST_TO_LEARN_FROM
    groups, unlike_from = people.plain_groups(kind, examples) if is_small else subjects, None
    fits = {}
    # In a larger gallery `fused` says which walks are alike, so every method needs its fit.
    if Method.FUSED in specs or not is_small:
        spec = specs.get(Method.FUSED, kind.methods[Method.FUSED])
        fit, classes = spec.prepare_fit(examples), groups
        if subjects.any():
            distances = people.unseen_distances(kind, fit, examples, groups)
            if not is_small:
                groups, unlike_from = people.learnt_groups(kind, examples, distances)
            classes = people.with_lookalikes_joined(kind, examples, groups, distances)
        fits[Method.FUSED] = _calibrated(spec, fit, examples, classes)
    for method, spec in specs.items():
        if method not in fits:
            fits[method] = _calibrated(spec, spec.prepare_fit(examples), examples, groups)
    return KindFit(fits, unlike_from)


def _calibrated(
    spec: MethodSpec, fit: Fit, examples: Sequence[Example], classes: Ints
) -> MethodFit:
    trials = run_trials(spec, fit, examples, classes)
    return MethodFit(fit(classes), calibrate(trials, int(classes.max()) + 1, spec))


def _choose(walks: Sequence[Enrolled]) -> list[Enrolled]:
    """Chooses equally many walks of each subject. Sorting by digest is a repeatable shuffle."""
    by_subject = defaultdict(list)
    for walk in sorted(walks, key=lambda walk: (walk.digest, walk.subject)):
        by_subject[walk.subject].append(walk)
    subjects = list(by_subject.values())[:MOST_SUBJECTS]
    in_turn = [walk for walk in chain.from_iterable(zip_longest(*subjects)) if walk]
    chosen = set(in_turn[:MOST_WALKS])
    return [walk for own in subjects for walk in own if walk in chosen]


def example_of(subject: str, kind: str, signature: Signature, samples: bytes) -> Example:
    sample = read_samples(samples)[kind]
    cuts = [cut.at(signature.camera) for cut in sample.cuts]
    return Example(subject, signature.parts[kind], cuts, sample.material)
