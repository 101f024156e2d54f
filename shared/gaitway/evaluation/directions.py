"""Keeps the stretches of walks that go one way. The paper discards its return walks."""

from collections.abc import Collection

import numpy as np

from gaitway.errors import UnusableWalkError
from gaitway.recognition import measure
from gaitway.skeleton.cleaning import FrameStatus
from gaitway.skeleton.gait import analyse
from gaitway.walk import Walk

OTHER_DIRECTION = "other-direction"


def keep_directions(walks: list[Walk], directions: Collection[str]) -> list[Walk]:
    """Returns the parts of the walks that go in those directions.

    Raises with the cause `OTHER_DIRECTION` if somebody walks, but never that way.
    """
    kept, refusals = [], []
    for walk in walks:
        try:
            kept.append(_kept_part(walk, directions))
        except UnusableWalkError as refusal:
            refusals.append(refusal)
    if refusals and not kept:
        raise next((each for each in refusals if each.cause == OTHER_DIRECTION), refusals[0])
    return kept


def _kept_part(walk: Walk, directions: Collection[str]) -> Walk:
    quality = measure(walk).quality
    if walk.skeletons is not None and walk.skeletons.model in quality.kinds:
        gait = analyse(walk.skeletons)
        frames = np.flatnonzero(gait.statuses == FrameStatus.KEPT)[gait.heads(directions)]
        if len(frames) == len(gait.directions):
            return walk
        # Less than this is a turn, or a path on the border between two directions.
        if len(frames) >= len(gait.directions) / 4:
            skeletons, masks = walk.skeletons[frames], walk.masks
            return Walk(skeletons, masks and masks[np.isin(masks.times_s, skeletons.times_s)])
    elif quality.direction in directions:
        return walk
    raise UnusableWalkError(f"Its direction is {quality.direction}.", OTHER_DIRECTION)
