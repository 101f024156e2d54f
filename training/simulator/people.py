"""Joins body, clothes, gait and camera into simulated people and their walks."""

from dataclasses import dataclass, replace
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

# The shares of walks with a bag, and on another day. Most walks differ little from each other:
# a network that always meets large changes never learns the fine differences between people.
BAGS, OTHER_DAYS = 0.14, 0.18


@dataclass(frozen=True, eq=False)
class Person:
    body: Body
    gait: Gait
    hair: list[Tube]
    top: list[Tube]
    trousers: list[Tube]

    @classmethod
    def sample(cls, body: Body, rng: Generator) -> Self:
        body = body.slouched(*rng.normal([0.014, 0.005], 0.007))
        top = clothes.top(body, rng, is_coat=rng.random() < 0.12)
        gait = Gait.sample(body.build, rng)
        return cls(body, gait, clothes.hair(body, rng), top, clothes.trousers(body, rng))

    def on_another_day(self, rng: Generator) -> Self:
        """Returns the person in another top, and perhaps in other trousers or at another pace."""
        top = clothes.top(self.body, rng, is_coat=rng.random() < 0.65)
        if rng.random() < 0.55:
            return replace(self, top=top)
        gait = self.gait.varied(rng, 1.5).hurried(rng.normal(0, 0.06))
        return replace(self, gait=gait, top=top, trousers=clothes.trousers(self.body, rng))

    def walk(self, camera: Camera, rng: Generator) -> Masks:
        """Returns the masks of one walk in a straight line, aligned as the product aligns them."""
        today = self.on_another_day(rng) if rng.random() < OTHER_DAYS else self
        gait = today.gait.varied(rng, 0.5)
        bag = clothes.bag(self.body, rng) if rng.random() < BAGS else []
        tubes = today.hair + today.top + today.trousers + bag
        duration_s = rng.triangular(1.2, 3, 3)
        times_s = rng.uniform(0, 2) + np.arange(0, duration_s, 1 / rng.uniform(9.5, 14))
        poses = pose(self.body, gait, times_s)
        poses[:, :, 1, 3] -= gait.speed_m_s() * (times_s - times_s.mean())[:, None]
        poses[:, :, 2, 3] -= self.body.joints_m[Bone.PELVIS, 2]
        masks = draw(tubes, camera.matrix() @ poses, int(rng.integers(72, 112)))
        aligned = stack(times_s, [align(mask) for mask in spoil(masks, rng)])
        if rng.random() < 0.6:  # Some sources keep no grey at the edges, and no boxes.
            aligned.boxes_px[:] = aligned.boxes_px[0]
            aligned.images[:] = (aligned.images > 127) * np.uint8(255)
        return aligned
