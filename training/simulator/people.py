"""Joins body, clothes, gait and camera into simulated people and their walks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from gaitway.silhouette.alignment import align, stack
from gaitway.walk import Masks
from training.simulator import clothes
from training.simulator.cameras import Camera, draw
from training.simulator.flaws import spoil
from training.simulator.gaits import Gait, pose
from training.simulator.tubes import Body, Bone, Tube

# The shares of walks with a bag, with another top and with other trousers.
BAGS, OTHER_TOPS, OTHER_TROUSERS = 0.15, 0.15, 0.04


@dataclass(frozen=True, eq=False)
class Person:
    """`top` and `trousers` are what the person wears in most walks."""

    body: Body
    gait: Gait
    hair: list[Tube]
    top: list[Tube]
    trousers: list[Tube]

    @classmethod
    def sample(cls, body: Body, rng: Generator) -> Self:
        top = clothes.top(body, rng, is_coat=rng.random() < 0.1)
        return cls(
            body, Gait.sample(rng), clothes.hair(body, rng), top, clothes.trousers(body, rng)
        )

    def dressed(self, rng: Generator) -> list[Tube]:
        top, trousers = self.top, self.trousers
        if rng.random() < OTHER_TOPS:
            top = clothes.top(self.body, rng, is_coat=rng.random() < 0.7)
        if rng.random() < OTHER_TROUSERS:
            trousers = clothes.trousers(self.body, rng)
        bag = clothes.bag(self.body, rng) if rng.random() < BAGS else []
        return self.hair + top + trousers + bag

    def walk(self, camera: Camera, rng: Generator) -> Masks:
        """Returns the masks of one walk in a straight line, aligned as the product aligns them."""
        gait = self.gait.varied(rng)
        times_s = rng.uniform(0, 2) + np.arange(0, rng.uniform(1.9, 2.9), 1 / rng.uniform(11, 15))
        poses = pose(self.body, gait, times_s)
        poses[:, :, 1, 3] -= gait.speed_m_s() * (times_s - times_s.mean())[:, None]
        poses[:, :, 2, 3] -= self.body.joints_m[Bone.PELVIS, 2]
        masks = draw(self.dressed(rng), camera.matrix() @ poses, int(rng.integers(68, 100)))
        aligned = stack(times_s, [align(mask) for mask in spoil(masks, rng)])
        if rng.random() < 0.6:  # Some sources keep no grey at the edges.
            aligned.images[:] = (aligned.images > 127) * np.uint8(255)
        return aligned
