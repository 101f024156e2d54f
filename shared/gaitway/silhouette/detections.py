"""Describes a person found in one picture, and predicts how they will look in a later one."""

from dataclasses import dataclass, field
from math import hypot, log
from typing import Literal, Self

import numpy as np

from gaitway.arrays import Floats
from gaitway.silhouette.alignment import Silhouette
from gaitway.silhouette.boxes import Box

# A detection may differ by this much from what its track expects: in place (body heights, and more
# for each second unseen), in height and bulk (as logarithms), and in colour (CIELAB units).
PLACE_TOLERANCE = 0.25
PLACE_TOLERANCE_PER_S = 0.3
HEIGHT_TOLERANCE = 0.25
BULK_TOLERANCE = 0.4
COLOUR_TOLERANCE = 22.0
VELOCITY_SMOOTHING_S = 0.3
APPEARANCE_SMOOTHING_S = 1.0

Flaw = Literal["cut-off", "hidden", "crowded", "small"]
"""Why the outline of somebody in view is left out."""


@dataclass(frozen=True, eq=False)
class Detection:
    """One person in one picture.

    box: around the whole body, also its hidden parts.
    colours: (3, 3), the CIELAB colours of the chest, the hips and the legs. A mask has none.
    is_still: nothing has moved, and this repeats the picture before.
    is_ignored: they stand in an area to ignore, and matter only where they overlap a walker.
    """

    box: Box
    silhouette: Silhouette
    flaw: Flaw | None = None
    colours: Floats = field(default_factory=lambda: np.zeros((3, 3)))
    is_still: bool = False
    is_ignored: bool = False

    @property
    def bulk(self) -> float:
        """The area of the outline at a standard height."""
        return float(self.silhouette.image.mean())


@dataclass(frozen=True, eq=False)
class Estimate:
    """A constant-velocity model of a person, as of `time_s`."""

    time_s: float
    box: Box
    bulk: float
    colours: Floats
    velocity_px_s: tuple[float, float] = (0.0, 0.0)
    age_s: float = 0.0

    @classmethod
    def of(cls, detection: Detection, time_s: float) -> Self:
        return cls(time_s, detection.box, detection.bulk, detection.colours)

    def box_at(self, time_s: float) -> Box:
        return self.box.moved(*(speed * (time_s - self.time_s) for speed in self.velocity_px_s))

    def misfit(self, detection: Detection, time_s: float) -> float:
        """Returns 0 for exactly what is expected, and over 1 for somebody else."""
        expected, box = self.box_at(time_s), detection.box
        per_s = PLACE_TOLERANCE_PER_S if self.age_s else 1.0
        reach_px = expected.height * (PLACE_TOLERANCE + per_s * (time_s - self.time_s))
        return hypot(
            hypot(box.x - expected.x, box.y - expected.y) / reach_px,
            log(box.height / expected.height) / HEIGHT_TOLERANCE,
            log(detection.bulk / self.bulk) / BULK_TOLERANCE,
            np.linalg.norm(detection.colours - self.colours, axis=1).max() / COLOUR_TOLERANCE,
        )

    def updated(self, detection: Detection, time_s: float) -> "Estimate":
        """Exponential smoothing, which is a plain mean until enough time has passed."""
        elapsed_s = max(time_s - self.time_s, 1e-3)
        age_s = self.age_s + elapsed_s
        gain = 1 / max(elapsed_s, min(age_s, VELOCITY_SMOOTHING_S))
        share = min(0.2, elapsed_s / min(age_s, APPEARANCE_SMOOTHING_S))
        expected, box, (across, down) = self.box_at(time_s), detection.box, self.velocity_px_s
        return Estimate(
            time_s,
            box,
            self.bulk + share * (detection.bulk - self.bulk),
            self.colours + share * (detection.colours - self.colours),
            (across + gain * (box.x - expected.x), down + gain * (box.y - expected.y)),
            age_s,
        )
