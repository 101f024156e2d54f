"""Simulates the training walks in shards, and keeps each shard on disk."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from rich.progress import track

from gaitway.errors import UnusableWalkError
from gaitway.silhouette.gait import analyse
from gaitway.silhouette.images import SHAPE, summarise
from training.files import whole_file
from training.simulator.bodies import BodyModel
from training.simulator.cameras import Camera
from training.simulator.people import Person

PEOPLE_IN_A_SHARD = 100
WALKS_EACH = 4
# The images are kept as int8, and this value stands for 1.
FULL_SCALE = 100
WALK = np.dtype([("images", np.int8, SHAPE), ("view", np.float32, 3)])
# Some people's legs hardly show from the front. After so many tries they are seen from the side.
TRIES = 5

_body_model = cache(BodyModel)


def simulated_walks(folder: Path, seed: int, people: int) -> np.ndarray:
    """Returns (people, WALKS_EACH) of `WALK`. Shards already in the folder are reused."""
    walks = np.empty((people, WALKS_EACH), WALK)
    for first in track(range(0, people, PEOPLE_IN_A_SHARD), "Simulating"):
        path = folder / f"people-{first:06}.npy"
        if not path.exists():
            with whole_file(path) as file:
                np.save(file, _shard(np.random.default_rng([seed, first])))
        walks[first : first + PEOPLE_IN_A_SHARD] = np.load(path)[: people - first]
    return walks


def _shard(rng: np.random.Generator) -> np.ndarray:
    people = [Person.sample(body, rng) for body in _body_model().sample(PEOPLE_IN_A_SHARD, rng)]
    return np.array(
        [[usable_walk(each, Camera.sample(rng), rng) for _ in range(WALKS_EACH)] for each in people]
    )


def usable_walk(person: Person, camera: Camera, rng: np.random.Generator) -> np.ndarray:
    """Returns the first walk that the product does not refuse, as a `WALK`."""
    for _ in range(TRIES):
        with suppress(UnusableWalkError):
            images = summarise(analyse(person.walk(camera, rng))).images
            return np.array(((FULL_SCALE * images).round().clip(-127, 127), camera.view()), WALK)
    return usable_walk(person, replace(camera, azimuth_deg=90), rng)
