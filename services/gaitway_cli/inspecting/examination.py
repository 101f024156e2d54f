"""Finds what became of each frame of a walk, also where the walk is refused."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Bytes, Floats
from gaitway.errors import UnusableWalkError
from gaitway.recognition.kinds import KINDS
from gaitway.recognition.methods import Description
from gaitway.recognition.results import ALL_METHODS
from gaitway.silhouette import gait as mask_gait
from gaitway.silhouette.cleaning import faults
from gaitway.skeleton import gait as skeleton_gait
from gaitway.skeleton.cleaning import FrameStatus, clean, is_present
from gaitway.skeleton.joints import BONES, TrackingState
from gaitway.walk import Masks, Skeletons, Walk

KEPT = "kept"
SURPLUS = "surplus"
LINKED_JOINTS = sorted({joint for bone in BONES for joint in bone})


@dataclass(frozen=True, eq=False)
class Examined:
    """One pass's skeletons, or its masks. It has a refusal, or else a description and a gait.

    statuses: for each frame, `KEPT` or why it was dropped.
    """

    number: int
    kind: str
    frames: Skeletons | Masks
    statuses: np.ndarray
    refusal: UnusableWalkError | None = None
    description: Description | None = None
    gait: skeleton_gait.Gait | mask_gait.MaskGait | None = None

    @property
    def times_s(self) -> Floats:
        """The time of every frame, counted from the first."""
        known = self.frames.times_s[np.isfinite(self.frames.times_s)]
        return self.frames.times_s - (known[0] if len(known) else 0)

    @property
    def gait_start_s(self) -> float:
        """The offset that puts the gait's times on the clock of `times_s`."""
        return (
            float(self.times_s[self.statuses == KEPT][0] - self.gait.times_s[0]) if self.gait else 0
        )


def examine(walks: dict[int, Walk]) -> list[Examined]:
    """Examines the skeletons and the masks of each walk. The keys are the passes' numbers."""
    return [
        _examine(number, frames)
        for number, walk in walks.items()
        for frames in (walk.skeletons, walk.masks)
        if frames is not None
    ]


def joint_states(skeletons: Skeletons) -> Bytes:
    """Returns (frames, 25) of `TrackingState`, in which an absent joint is not tracked."""
    present = is_present(skeletons.joints_m, skeletons.states)
    return np.where(present, skeletons.states, TrackingState.NOT_TRACKED).astype(np.uint8)


def _examine(number: int, frames: Skeletons | Masks) -> Examined:
    kind = frames.kind
    try:
        description = KINDS[kind].describe(frames, ALL_METHODS)
    except UnusableWalkError as refusal:
        statuses = _names(clean(frames)[1]) if isinstance(frames, Skeletons) else _faults(frames)
        if refusal.cause == "standing" or (statuses == "").any():
            statuses[np.isin(statuses, [KEPT, ""])] = refusal.cause
        return Examined(number, kind, frames, statuses, refusal)
    if isinstance(frames, Skeletons):
        gait = skeleton_gait.analyse(frames)
        return Examined(number, kind, frames, _names(gait.statuses), None, description, gait)
    masks = mask_gait.analyse(frames)
    statuses = _faults(frames)
    statuses[(statuses == KEPT) & ~np.isin(frames.times_s, masks.times_s)] = "standing"
    if len(masks.times_s) == mask_gait.MOST_FRAMES:
        statuses[frames.times_s > masks.times_s[-1]] = SURPLUS
    return Examined(number, kind, frames, statuses, None, description, masks)


def _names(statuses: Bytes) -> np.ndarray:
    return np.array([status.name.lower() for status in FrameStatus], object)[statuses]


def _faults(masks: Masks) -> np.ndarray:
    """Returns empty names if hardly a frame is whole. The refusal then gives the cause."""
    statuses = np.full(len(masks), "", object)
    with suppress(UnusableWalkError):
        found = faults(masks)
        statuses[:] = KEPT
        for cause, frames in found.items():
            statuses[frames] = cause
    return statuses
