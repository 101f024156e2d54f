"""Batches as a camera would send them, for tests."""

import os
import threading
from dataclasses import replace
from queue import SimpleQueue

import numpy as np

from gaitway.simulation import Person, simulate_walk
from gaitway.streams.batch import Batch, encode
from gaitway.walk import Masks, Walk
from gaitway_capture.batching import Batcher
from gaitway_capture.source import Frame, Tick

FPS = 30


class Sensor:
    """A live source that says what a test tells it to."""

    kinds = ("kinect-v2",)
    live = True

    def __init__(self):
        self.news = SimpleQueue()

    def __iter__(self):
        return iter(self.news.get, None)


def walk_of(person=1, seed=1, **options):
    return simulate_walk(Person.random(person), seed, **options)


def with_noise_masks(walk):
    times_s = walk.skeletons.times_s
    images = np.random.default_rng(0).integers(1, 256, (len(times_s), 64, 64), np.uint8)
    return replace(walk, masks=Masks(times_s, images, np.ones((len(times_s), 4), np.float32)))


def seen(walk: Walk, track, *, start=0, frames=slice(None)):
    """{tick: frame} of a walk whose first frame would be at tick `start`."""
    body = walk.skeletons
    return {
        start + index: Frame(track, body.joints_m[index], body.states[index])
        for index in np.arange(len(body))[frames].tolist()
    }


def ticks_with(*bodies, after=2 * FPS, missing=()):
    """What a Kinect gives: a tick for every instant, and nothing about who has left."""
    last = max(max(body) for body in bodies)
    return [
        Tick(100 + tick / FPS, [body[tick] for body in bodies if tick in body])
        for tick in range(last + 1 + after)
        if tick not in missing
    ]


def batches_of(ticks) -> list[Batch]:
    """Cut as the agent cuts them, five a second."""
    batcher, batches = Batcher(), []
    for number, tick in enumerate(ticks, 1):
        batches += batcher.add(tick)
        if number % 6 == 0:
            batches.append(batcher.cut())
    return [*batches, batcher.cut()]


def heartbeat(**fields):
    return encode(Batch(**{"version": 1, "run": "run", "sensor_s": 0.0} | fields))


def push(http, camera, data):
    headers = {"Content-Type": "application/msgpack"}
    return http.post(f"/cameras/{camera}/frames", content=data, headers=headers)


class Brittle:
    """A source that gives one tick, whose time is its process's id, and then hangs."""

    kinds = ("silhouette",)

    def __init__(self, live):
        self.live = live

    def __iter__(self):
        yield Tick(os.getpid())
        threading.Event().wait()
