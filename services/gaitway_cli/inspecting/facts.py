"""Sums up an examined walk in numbers and words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from gaitway.skeleton.cycles import LONGEST_GAP_S
from gaitway.skeleton.gait import Gait
from gaitway.skeleton.joints import TrackingState
from gaitway.walk import Skeletons
from gaitway_cli.inspecting.examination import KEPT, LINKED_JOINTS, SURPLUS, Examined, joint_states

MEANINGS = {
    "undetected": "a joint of the trunk or a limb is missing",
    "repeated": "the frame before, again, or its time runs backwards",
    "distorted": "the body's size or a hip angle is far from the walk's usual",
    "standing": "the legs make no steps",
    "blank": "nobody is in the mask",
    "cut-off": "the walker touches the picture's edge",
    "filled": "the mask is almost all white",
    "out-of-order": "its time is no later than an earlier frame's",
    "broken": "a part of the body is missing, or something has stuck to it",
    SURPLUS: "the frames before them are enough",
}
_ADVICE = {
    "too-short": "Record a stride or more with the whole body in view. If the frame rate above is"
    " wrong and the file has no times, give --fps.",
    "standing": "Record the person walking. If the file shows several people, choose with --body.",
    "not-a-person": "Look at the poses in the picture, and at the layout and unit above.",
}


@dataclass(frozen=True)
class CycleFacts:
    start_s: float
    stride_time_s: float
    stride_length_m: float
    leading_leg: str


@dataclass(frozen=True)
class Facts:
    """What `gaitway inspect` reports of one pass.

    start_s: on the file's own clock. All other times count from there.
    gaps: how often no frame came for longer than a cycle can bridge.
    missing_joints: in how many frames each was missing.
    whole_cycles: how many fit end to end. `cycles` lists left and right ones, which overlap.
    """

    number: int
    kind: str
    usable: bool
    reason: str | None
    cause: str | None
    advice: str | None
    frames: int
    start_s: float | None
    duration_s: float
    fps: float | None
    gaps: int
    dropped: dict[str, int]
    missing_joints: dict[str, int]
    direction: str
    walking_s: float
    whole_cycles: int
    cycles: list[CycleFacts]
    measurements: dict[str, float]


def facts_of(examined: Examined) -> Facts:
    refusal, described = examined.refusal, examined.description
    intervals_s = np.diff(examined.times_s[np.isfinite(examined.times_s)])
    ticks_s = intervals_s[intervals_s > 0]
    return Facts(
        number=examined.number,
        kind=examined.kind,
        usable=refusal is None,
        reason=str(refusal) if refusal else None,
        cause=refusal.cause if refusal else None,
        advice=_ADVICE.get(refusal.cause) if refusal else None,
        frames=len(examined.frames),
        start_s=round(float(examined.frames.times_s[0]), 2) if len(examined.frames) else None,
        duration_s=round(float(intervals_s.sum()), 2),
        fps=round(float(1 / np.median(ticks_s)), 1) if len(ticks_s) else None,
        gaps=int((intervals_s > LONGEST_GAP_S).sum()),
        dropped=dict(Counter(examined.statuses[examined.statuses != KEPT]).most_common()),
        missing_joints=_missing_joints(examined),
        direction=described.direction if described else "unknown",
        walking_s=round(described.part.duration_s, 2) if described else 0,
        whole_cycles=described.cycles if described else 0,
        cycles=_cycles(examined),
        measurements=described.measurements if described else {},
    )


def _missing_joints(examined: Examined) -> dict[str, int]:
    if not isinstance(examined.frames, Skeletons):
        return {}
    counts = (joint_states(examined.frames) == TrackingState.NOT_TRACKED).sum(axis=0)
    missing = {joint.name.lower(): int(counts[joint]) for joint in LINKED_JOINTS if counts[joint]}
    return dict(Counter(missing).most_common())


def _cycles(examined: Examined) -> list[CycleFacts]:
    start_s = examined.gait_start_s
    return [
        CycleFacts(
            round(start_s + cycle.steps[0].time_s, 2),
            round(cycle.stride_time_s, 2),
            round(cycle.stride_length_m, 2),
            cycle.steps[0].leading,
        )
        for cycle in (examined.gait.cycles if isinstance(examined.gait, Gait) else ())
    ]
