"""Cuts a walk into clips: stretches of about one stride, all with the same number of frames.

A clip needs no whole cycle, so the frames around a pause or a turn can still be used.
"""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np

from gaitway.arrays import Floats
from gaitway.skeleton.orientation import STANCE_REACH_S
from gaitway.skeleton.vectors import change_over, windows

CLIP_S = 1.5
LONGEST_SINGLE_CLIP_S = 2.1
CLIP_FRAMES = 40
MOST_CLIPS = 40
_SHARES = np.linspace(0, 1, CLIP_FRAMES)


@dataclass(frozen=True, eq=False)
class Clips:
    """Both arrays are (clips, 40, 25, 3), from the spine's base, along FORWARD, UP and RIGHT."""

    joints_m: Floats
    velocities_m_s: Floats

    def __len__(self) -> int:
        return len(self.joints_m)

    def __getitem__(self, clips: slice | np.ndarray) -> Self:
        return type(self)(self.joints_m[clips], self.velocities_m_s[clips])


def without_gaps_s(times_s: Floats) -> Floats:
    """Returns the time since the first frame, with each gap counted as one slow frame."""
    return np.append(0, np.minimum(np.diff(times_s), STANCE_REACH_S).cumsum())


def cut_clips(times_s: Floats, joints_m: Floats) -> Clips:
    """Returns clips that overlap by half and cover the walk. A long walk is sampled evenly."""
    walked_s = without_gaps_s(times_s)
    if walked_s[-1] <= LONGEST_SINGLE_CLIP_S:
        instants_s = walked_s[-1] * _SHARES[None]
    else:
        spare_s = walked_s[-1] - CLIP_S
        count = min(ceil(spare_s / (CLIP_S / 2) + 0.6), MOST_CLIPS)
        instants_s = np.linspace(0, spare_s, count)[:, None] + CLIP_S * _SHARES
    frames = np.rint(np.interp(instants_s, walked_s, np.arange(len(times_s)))).astype(int)

    around = windows(times_s, STANCE_REACH_S)
    joints_m = joints_m.astype(np.float32)
    spans_s = np.maximum(change_over(times_s, around), 1e-3, dtype=np.float32)
    velocities_m_s = change_over(joints_m, around) / spans_s[:, None, None]
    return Clips(joints_m.take(frames, axis=0), velocities_m_s.take(frames, axis=0))
