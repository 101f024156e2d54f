"""Finds steps and cycles. Three consecutive peaks of the distance between the feet are a cycle."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from math import dist
from typing import Literal

import numpy as np

from gaitway.arrays import Floats
from gaitway.skeleton.joints import Joint
from gaitway.skeleton.orientation import FORWARD

SHORTEST_STEP_M = 0.1
STEP_TIME_S = (0.25, 1.4)
LONGEST_GAP_S = 0.35
ANKLES_SHARE_OF_STEP = 0.86
"""The ankles never part by a whole step: the rear heel has risen before the front one lands."""


@dataclass(frozen=True)
class Step:
    """The instant at which the feet are farthest apart, and the leg that is then in front."""

    frame: int
    time_s: float
    length_m: float
    leading: Literal["left", "right"]


@dataclass(frozen=True)
class Cycle:
    steps: tuple[Step, Step, Step]
    stride_length_m: float

    @property
    def frames(self) -> slice:
        return slice(self.steps[0].frame, self.steps[2].frame)

    @property
    def stride_time_s(self) -> float:
        return self.steps[2].time_s - self.steps[0].time_s


def foot_lead_m(joints_m: Floats) -> Floats:
    """Returns how far the left ankle is ahead of the right, after a three-frame median filter."""
    lead_m = joints_m[:, Joint.ANKLE_LEFT, FORWARD] - joints_m[:, Joint.ANKLE_RIGHT, FORWARD]
    before, after = lead_m[:-2], lead_m[2:]
    lead_m[1:-1] = lead_m[1:-1].clip(np.minimum(before, after), np.maximum(before, after))
    return lead_m


def find_steps(times_s: Floats, lead_m: Floats) -> list[Step]:
    """Returns one step for each stretch in which the same leg leads.

    The sign of the lead names the leg, which the paper's authors had to check by eye.
    """
    apart = np.flatnonzero(abs(lead_m) > SHORTEST_STEP_M)
    breaks = np.diff(lead_m[apart] > 0) | (np.diff(times_s[apart]) > LONGEST_GAP_S)
    steps = []
    for frames in np.split(apart, np.flatnonzero(breaks) + 1):
        if len(frames) < 2:
            continue
        distances_m = abs(lead_m[frames])
        widest_m = float(distances_m.max())
        # A peak is flat, so its centroid tells the time better than its highest frame does.
        top = np.maximum(distances_m - 0.85 * widest_m, 0)
        is_cut_off = (frames[0] == 0 and top[0]) or (frames[-1] == len(lead_m) - 1 and top[-1])
        if not is_cut_off:
            time_s = float(top @ times_s[frames] / top.sum())
            frame = min(int(times_s.searchsorted(time_s)), len(times_s) - 1)
            leading: Literal["left", "right"] = "left" if lead_m[frames[0]] > 0 else "right"
            steps.append(Step(frame, time_s, widest_m / ANKLES_SHARE_OF_STEP, leading))
    return steps


def find_cycles(times_s: Floats, steps: list[Step], path_m: Floats | None) -> list[Cycle]:
    """Returns every three steps in a row without a pause or gap. Left and right strides overlap.

    path_m: (frames, 3), the hips over the ground; None where they stay put.
    """
    gaps = (times_s[1:] - times_s[:-1] > LONGEST_GAP_S).nonzero()[0].tolist()
    linked = [
        _follows(last, step) and bisect_left(gaps, last.frame) == bisect_left(gaps, step.frame)
        for last, step in pairwise(steps)
    ]
    # Equation 1: a stride is the left step plus the right. The path gives it better, if known.
    if path_m is None:
        lengths_m = [first.length_m + second.length_m for first, second in pairwise(steps[1:])]
    else:
        instants_s = np.array([step.time_s for step in steps])
        places_m = np.array([np.interp(instants_s, times_s, axis) for axis in path_m.T]).T.tolist()
        lengths_m = list(map(dist, places_m, places_m[2:]))
    return [
        Cycle((steps[first], steps[first + 1], steps[first + 2]), length_m)
        for first, length_m in enumerate(lengths_m)
        if linked[first] and linked[first + 1]
    ]


def _follows(last: Step, step: Step) -> bool:
    shortest_s, longest_s = STEP_TIME_S
    return step.leading != last.leading and shortest_s < step.time_s - last.time_s < longest_s
