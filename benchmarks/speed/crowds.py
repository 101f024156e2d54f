"""Large simulated galleries. They say nothing about accuracy.

Simulating and measuring a million walks would take most of an hour. So the first people are
simulated, and each further signature is a mix of four of theirs, which keeps their spread and
their correlations.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, count, islice

import numpy as np

from gaitway.measured import Pass, fit_passes, measure_passes
from gaitway.recognition import HeldWalk, Index, Method, Model, Signature, measure
from gaitway.recognition.methods import KindFeatures
from gaitway.recognition.search import load_kernels
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import with_masks
from gaitway.walk import Walk

SIMULATED = 500
KIND = "kinect-v2"


def walk_of(person: int, seed: int = 0) -> Walk:
    return simulate_walk(Person.random(person), seed, duration_s=2, heading_deg=seed % 4 * 15)


def masks_of(person: int, seed: int = 0) -> Walk:
    return Walk(masks=with_masks(walk_of(person, seed)).masks)


@cache
def simulated() -> list[Pass]:
    return measure_passes(map(walk_of, range(SIMULATED))).passes


@cache
def model() -> Model:
    return fit_passes([(f"p{n}", each) for n, each in enumerate(simulated())], list(Method))


def probes(how_many: int) -> list[Signature]:
    """New walks: of enrolled people and of strangers in turn."""
    return [measure(walk_of(n + n % 2 * SIMULATED, seed=n + 1)) for n in range(how_many)]


def crowd(size: int, seeds: list[Pass] | None = None) -> Iterator[tuple[str, Signature]]:
    """Subjects with one walk each: the seeds, and then mixes of them."""
    first = [each.signature for each in seeds or simulated()]
    mixed = (
        replace(first[0], parts=dict(zip(first[0].parts, parts, strict=True)))
        for parts in zip(
            *(_mixes([each.parts[kind] for each in first]) for kind in first[0].parts), strict=True
        )
    )
    return ((f"p{n}", each) for n, each in enumerate(islice(chain(first, mixed), size)))


def index_of(fitted: Model, subjects: Iterable[tuple[str, Signature]]) -> Index:
    """Returns an index of subjects with one walk each, once its searches are ready."""
    index = Index(fitted)
    index.put((subject, [HeldWalk(subject, signature)]) for subject, signature in subjects)
    load_kernels().result()
    return index


def _mixes(parts: list[KindFeatures]) -> Iterator[KindFeatures]:
    like = parts[0].features
    features = {name: np.array([part.features[name] for part in parts], "f4") for name in like}
    halves = {name: (values - values.mean(axis=0) / 2) / 2 for name, values in features.items()}
    for seed in count():
        picks = np.random.default_rng(seed).integers(len(parts), size=(4, 100))
        mixed = {name: _as(like[name].dtype, halves[name][picks].sum(axis=0)) for name in like}
        for row in range(picks.shape[1]):
            yield KindFeatures(2.0, {name: values[row] for name, values in mixed.items()})


def _as(dtype: np.dtype, values: np.ndarray) -> np.ndarray:
    if np.issubdtype(dtype, np.integer):
        values = values.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)
