"""Steps and cycles: three consecutive peaks of the distance between the feet are one cycle."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from math import copysign, dist
from typing import Literal

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.compiled import compiled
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
    """How far the left ankle is ahead of the right, with one-frame spikes taken out."""
    lead_m = joints_m[:, Joint.ANKLE_LEFT, FORWARD] - joints_m[:, Joint.ANKLE_RIGHT, FORWARD]
    before, after = lead_m[:-2], lead_m[2:]
    lead_m[1:-1] = lead_m[1:-1].clip(np.minimum(before, after), np.maximum(before, after))
    return lead_m


def find_steps(times_s: Floats, lead_m: Floats) -> list[Step]:
    """One step for each stretch in which the same leg leads.

    The sign of the lead names the leg, which the paper's authors had to check by eye.
    """
    apart = (abs(lead_m) > SHORTEST_STEP_M).nonzero()[0]
    peaks_s, widest_m = _peaks(times_s, lead_m, apart)
    frames = np.minimum(times_s.searchsorted(peaks_s), len(times_s) - 1)
    return [
        Step(frame, time_s, abs(lead) / ANKLES_SHARE_OF_STEP, "left" if lead > 0 else "right")
        for frame, time_s, lead in zip(
            frames.tolist(), peaks_s.tolist(), widest_m.tolist(), strict=True
        )
    ]


@compiled("f8[:], f8[:], i8[:]")
def _peaks(times_s: Floats, lead_m: Floats, apart: Ints) -> tuple[Floats, Floats]:
    """When each stretch of the frames `apart` peaks, and its lead then, unless it is cut off."""
    peaks_s, widest_m = np.empty(len(apart)), np.empty(len(apart))
    count = start = 0
    for stop in range(1, len(apart) + 1):
        last, following = apart[stop - 1], apart[min(stop, len(apart) - 1)]
        is_same_leg = lead_m[last] * lead_m[following] > 0
        if is_same_leg and 0 < times_s[following] - times_s[last] <= LONGEST_GAP_S:
            continue
        frames, start = apart[start:stop], stop
        length_m = 0.0
        for frame in frames:
            length_m = max(length_m, abs(lead_m[frame]))
        # A peak is flat, so its middle tells the time better than its highest frame does.
        area, moment, is_cut_off = 0.0, 0.0, False
        for frame in frames:
            top = max(abs(lead_m[frame]) - 0.85 * length_m, 0.0)
            area, moment = area + top, moment + top * times_s[frame]
            is_cut_off |= top > 0 and not 0 < frame < len(lead_m) - 1
        if len(frames) > 1 and not is_cut_off:
            peaks_s[count], widest_m[count] = moment / area, copysign(length_m, lead_m[last])
            count += 1
    return peaks_s[:count], widest_m[:count]


def find_cycles(times_s: Floats, steps: list[Step], path_m: Floats | None) -> list[Cycle]:
    """Every three steps in a row with no pause or gap in them: left and right strides overlap.

    path_m: (frames, 3), the hips over the ground; None where they stay put.
    """
    gaps = (times_s[1:] - times_s[:-1] > LONGEST_GAP_S).nonzero()[0].tolist()
    linked = [
        _follows(last, step) and bisect_left(gaps, last.frame) == bisect_left(gaps, step.frame)
        for last, step in pairwise(steps)
    ]
    # Equation 1, the left step plus the right: the ground covered, or else by the ankles.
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
