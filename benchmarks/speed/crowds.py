"""Large simulated galleries. They say nothing about accuracy.

Simulating and measuring a million walks would take most of an hour. So the first people are
simulated, and each further signature is a mix of four of theirs, which keeps their spread and
their correlations.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count, islice

import numpy as np

from gaitway.measured import Pass, fit_passes, measure_passes
from gaitway.recognition import Method, Model, Signature, measure
from gaitway.recognition.recipe import Part
from gaitway.simulation import Person, simulate_walk
from gaitway.walk import Walk

SIMULATED = 500
KIND = "kinect-v2"


def walk_of(person: int, seed: int = 0) -> Walk:
    return simulate_walk(Person.random(person), seed, duration_s=2, heading_deg=seed % 4 * 15)


@cache
def simulated() -> list[Pass]:
    return measure_passes(map(walk_of, range(SIMULATED))).passes


@cache
def model() -> Model:
    return fit_passes([(f"p{n}", each) for n, each in enumerate(simulated())], list(Method))


def probes(how_many: int) -> list[Signature]:
    """New walks: of enrolled people and of strangers in turn."""
    return [measure(walk_of(n + n % 2 * SIMULATED, seed=n + 1)) for n in range(how_many)]


def crowd(size: int) -> Iterator[tuple[str, Signature]]:
    """Subjects with one walk each."""
    return ((f"p{n}", each) for n, each in enumerate(islice(_signatures(), size)))


def _signatures() -> Iterator[Signature]:
    first = [each.signature for each in simulated()]
    yield from first
    like = first[0].parts[KIND].features
    features = {n: np.array([s.parts[KIND].features[n] for s in first], "f4") for n in like}
    halves = {name: (values - values.mean(axis=0) / 2) / 2 for name, values in features.items()}
    for seed in count():
        picks = np.random.default_rng(seed).integers(SIMULATED, size=(4, 100))
        mixed = {n: halves[n][picks].sum(axis=0).astype(like[n].dtype) for n in like}
        for row in range(picks.shape[1]):
            part = Part(2.0, {name: values[row] for name, values in mixed.items()})
            yield replace(first[0], parts={KIND: part})
