"""What is learnt from a gallery, for each kind of walk and each method."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from itertools import chain, zip_longest

import numpy as np

from gaitway.arrays import pack, unpack
from gaitway.recognition.calibration import calibrate, uncalibrated
from gaitway.recognition.evidence import Calibration
from gaitway.recognition.kinds import KINDS
from gaitway.recognition.recipe import Arrays, Example, Recipe
from gaitway.recognition.results import ALL_METHODS, Method
from gaitway.recognition.signature import Signature, read_samples
from gaitway.recognition.trials import run_trials

MOST_SUBJECTS = 400
MOST_WALKS = 1_000
"""A fit sees no more than these of each kind, so its time and memory stop growing."""


@dataclass(frozen=True)
class Enrolled:
    """A walk in the gallery, as much as a fit needs to choose it."""

    subject: str
    digest: str
    kinds: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Fitted:
    """subjects: how many people the fit saw.
    walks: the fingerprints of their walks, each with its subject's number.
    """

    subjects: int
    walks: dict[int, int]
    parameters: Arrays
    calibration: Calibration

    @property
    def newcomer_penalty(self) -> float:
        """What the distances of subjects whom the fit has not seen are multiplied by.

        A fit pushes everybody away from the people it has seen, and so strangers come nearer to
        the others than calibration found: three times as near after one person, a sixth after 50.
        """
        return float(1 / (1 - 0.68 / self.subjects**0.4))


@dataclass(frozen=True, eq=False)
class Model:
    """Fits by kind of walk and method, with their calibration. It names nobody."""

    fits: dict[str, dict[Method, Fitted]]

    def to_bytes(self) -> bytes:
        return pack(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        return unpack(data, Model)


def fit(
    walks: Sequence[Enrolled],
    load: Callable[[Enrolled], tuple[Signature, bytes]],
    methods: Collection[Method] = ALL_METHODS,
    recipes: Mapping[Method, Recipe] | None = None,
) -> Model:
    """The same walks give the same model, in any order.

    load: gives a walk's signature and samples.
    recipes: stand in for a method's own, to try it with other settings.
    """
    load = cache(load)
    fits = {}
    for kind in sorted({kind for walk in walks for kind in walk.kinds}):
        chosen = _choose([walk for walk in walks if kind in walk.kinds])
        examples = [_example(walk.subject, kind, *load(walk)) for walk in chosen]
        with _one_thread():
            fits[kind] = {
                method: _fit((recipes or {}).get(method, recipe), examples)
                for method, recipe in KINDS[kind].recipes.items()
                if method in methods
            }
    return Model(fits)


def _one_thread() -> AbstractContextManager[object]:
    """More would gain little, stall on a busy machine, and make the sums depend on their number."""
    import scipy.linalg  # noqa: F401  (It brings a BLAS of its own, which must be loaded by now.)
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limit


def _choose(walks: Sequence[Enrolled]) -> list[Enrolled]:
    """As many of each subject's walks as of any other's. Digests are a fixed, fair lottery."""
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


def _fit(recipe: Recipe, examples: Sequence[Example]) -> Fitted:
    subjects = dict.fromkeys(example.subject for example in examples)
    numbers = {subject: number for number, subject in enumerate(subjects)}
    fit_chosen = recipe.study(examples)
    if len(numbers) > 1:
        calibration = calibrate(run_trials(recipe, fit_chosen, examples, numbers), recipe.built_in)
    else:
        calibration = uncalibrated(recipe.built_in)
    return Fitted(
        len(numbers),
        {example.whole.fingerprint(): numbers[example.subject] for example in examples},
        fit_chosen(np.ones(len(examples), bool)),
        calibration,
    )
