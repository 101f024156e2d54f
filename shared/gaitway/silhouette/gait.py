"""Turns a walk's masks into clean frames that all face left, each with its phase in the step."""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.errors import UnusableWalkError
from gaitway.silhouette.cleaning import faults, running_median
from gaitway.silhouette.cycles import Steps, find_steps
from gaitway.silhouette.direction import (
    SLOWEST_WALK,
    along_the_view,
    leftwardness,
    sideways_speeds,
    travel,
)
from gaitway.silhouette.regions import COLUMNS, LOWER_LEGS
from gaitway.silhouette.resampling import recentred, resized
from gaitway.walk import Direction, Masks

# This is twenty steps or more, and further steps add nothing.
MOST_FRAMES = 300
# A box that moves this many body heights is crossing the picture. A crop's box moves less.
TRAVEL_THAT_SHOWS = 0.5
# Legs move if they change by this share of their area. A walk at the camera gives 0.3 or more, and
# ragged edges up to 0.1.
STILLEST_LEGS = 0.15
# From the side a walker faces one way and the legs open and shut. Both are near 0 from the front.
SIDE_VIEW_FROM = 1.5


@dataclass(frozen=True, eq=False)
class MaskGait:
    """The masks in which somebody walks.

    frames: (frames, 64, 48), from 0 to 1.
    dropped: how many others were left out, by cause.
    heading: 1 for a walk that ends further right in the picture, -1 further left, and else 0.
    """

    times_s: Floats
    frames: Floats
    steps: Steps
    direction: Direction
    dropped: dict[str, int]
    heading: int

    @property
    def duration_s(self) -> float:
        """The time that the frames cover, without the gaps between them."""
        return float(np.median(np.diff(self.times_s)) * len(self.times_s))

    @property
    def cycles(self) -> int:
        return int(self.duration_s * self.steps.steps_per_s / 2)


def analyse(masks: Masks) -> MaskGait:
    """Raises UnusableWalkError unless somebody walks in the masks."""
    spoilt = faults(masks)
    clean = masks[~np.logical_or.reduce(list(spoilt.values()))]
    speeds = sideways_speeds(clean.times_s, clean.boxes_px)
    path = travel(clean.boxes_px)[:, 0]
    crosses = _crosses(path, speeds)
    walking = np.abs(speeds) > SLOWEST_WALK if crosses else legs_move(clean)
    if walking.sum() < 2:
        raise UnusableWalkError("The legs do not move: this person is not walking.", "standing")
    kept = np.flatnonzero(walking)[:MOST_FRAMES]
    dropped = {cause: int(frames.sum()) for cause, frames in spoilt.items()}
    dropped["standing"] = int((~walking).sum())

    frames = clean.images[kept] * np.float32(1 / 255)
    facing = -speeds[kept] if crosses else np.full(len(kept), leftwardness(frames))
    frames[facing < 0] = frames[facing < 0, :, ::-1]
    frames = recentred(frames[:, :, COLUMNS])
    steps = find_steps(clean.times_s[kept], frames)
    from_the_side = crosses or abs(facing[0]) + steps.signal.std() > SIDE_VIEW_FROM
    return MaskGait(
        clean.times_s[kept],
        frames,
        steps,
        "across" if from_the_side else along_the_view(clean.boxes_px[kept, 3]),
        {cause: count for cause, count in dropped.items() if count},
        int(np.sign(path[-1])) if abs(path[-1]) > TRAVEL_THAT_SHOWS else 0,
    )


def _crosses(path: Floats, speeds: Floats) -> bool:
    """Tells whether the boxes cross the picture. Those of aligned masks never do."""
    far_enough = np.ptp(path) > TRAVEL_THAT_SHOWS
    return bool(far_enough and np.percentile(np.abs(speeds), 90) > 2 * SLOWEST_WALK)


def legs_move(masks: Masks) -> Bools:
    """Tells for each frame whether its legs differ from those a part of a step away."""
    legs = recentred(masks.images[:, LOWER_LEGS] * np.float32(1 / 255))
    coarse = resized(legs, 6, 16).reshape(len(legs), -1)
    moments_s = masks.times_s + np.array([[-0.3], [-0.15], [0.15], [0.3]])
    others = np.searchsorted(masks.times_s, moments_s).clip(max=len(legs) - 1)
    change = np.abs(coarse[others] - coarse).sum(axis=2).max(axis=0) / (coarse.sum(axis=1) + 1)
    return running_median(change) > STILLEST_LEGS
