"""Is this still the same person? A tracking id does not tell: a tracker may give one person a new
id, or pass an id on to a newcomer. In doubt the answer is no, since two sightings of one person
do less harm than one sighting of two."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from gaitway.arrays import Floats
from gaitway.skeleton.geometry import bone_lengths_m, quantiles
from gaitway.skeleton.joints import LEFT_ARM, LEFT_LEG, SPINE, Joint, other_side
from gaitway.skeleton.vectors import length
from gaitway.walk import Walk

LONGEST_BREAK_S = 1.5
"""A track that has been absent for longer has left."""

END_FRAMES = 30
"""How much of each side of a break is looked at."""

_MISS_M = 0.27
_MISS_PER_S_M = 0.15
_SPEED_CHANGE_M_S = 1.0
_BODY_CHANGE = 0.05
_JUMP_M = 0.5
_FASTEST_M_S = 3.0
_SURE_FRAMES = 10
_FARTHEST_M = 100.0

_PARTS = (SPINE, LEFT_ARM[:2] + other_side(LEFT_ARM[:2]), LEFT_LEG + other_side(LEFT_LEG))
_BONES = np.concatenate(_PARTS)
_PART_STARTS = np.cumsum([0, *map(len, _PARTS[:-1])])
_MEASURED = np.unique(_BONES)


@dataclass(frozen=True, eq=False)
class End:
    """How a track starts or stops.

    time_s, place_m: the middle of the frames looked at.
    parts_m: the lengths of the spine, both arms and both legs, whichever side is called left.
    """

    time_s: float
    place_m: Floats
    velocity_m_s: Floats
    parts_m: Floats

    def place_at(self, time_s: float) -> Floats:
        return self.place_m + self.velocity_m_s * (time_s - self.time_s)


def end_of(times_s: Floats, joints_m: Floats) -> End | None:
    """None where these frames show too little of a body."""
    seen = _is_seen(joints_m.take(_MEASURED, axis=1)).all(axis=1)
    times_s, joints_m = times_s[seen], joints_m[seen]
    half = len(times_s) // 2
    if not half:
        return None
    # Medians of halves, since a track's first and last frames are its worst.
    path = np.column_stack([times_s, joints_m[:, Joint.SPINE_BASE]])
    (early,), (late,) = quantiles(path[:half], 0.5), quantiles(path[half:], 0.5)
    velocity_m_s = (late - early)[1:] / max(late[0] - early[0], 1e-3)
    middle = (early + late) / 2
    (bones_m,) = quantiles(bone_lengths_m(joints_m.astype(float), _BONES), 0.5)
    return End(middle[0], middle[1:], velocity_m_s, np.add.reduceat(bones_m, _PART_STARTS))


def continues(before: End, after: End, break_s: float, *, early: bool) -> bool:
    """Whether the body found is where the lost one was heading, at its pace and of its size.

    early: more frames of `after` are coming, so what its first few cannot tell is let pass.
    """
    miss_m = length(after.place_m - before.place_at(after.time_s))
    if miss_m > _MISS_M + _MISS_PER_S_M * break_s:
        return False
    return early or bool(
        length(after.velocity_m_s - before.velocity_m_s) < _SPEED_CHANGE_M_S
        and np.abs(after.parts_m - before.parts_m).sum() < _BODY_CHANGE * before.parts_m.sum()
    )


def split_at_jumps(walk: Walk) -> list[Walk]:
    """Cuts wherever the body jumps further than anybody moves, and stays there."""
    if walk.skeletons is None:
        return [walk]
    hips_m = walk.skeletons.joints_m[:, Joint.SPINE_BASE]
    seen = _is_seen(hips_m)
    cuts_s = _jumps_s(walk.skeletons.times_s[seen], hips_m[seen])
    if not cuts_s:
        return [walk]
    parts = [_between(walk, *bounds_s) for bounds_s in pairwise([-inf, *cuts_s, inf])]
    # Where times run backwards, nothing may lie before a cut.
    return [part for part in parts if part.skeletons or part.masks]


def _jumps_s(times_s: Floats, hips_m: Floats) -> list[float]:
    reach_m = _JUMP_M + _FASTEST_M_S * np.abs(np.diff(times_s))
    cuts = [0]
    for frame in np.flatnonzero(length(np.diff(hips_m, axis=0)) > reach_m) + 1:
        if cuts[-1] + _SURE_FRAMES <= frame <= len(times_s) - _SURE_FRAMES:
            before_m = hips_m[frame - _SURE_FRAMES : frame]
            after_m = hips_m[frame : frame + _SURE_FRAMES]
            if _is_steady(before_m) and _is_steady(after_m):
                cuts.append(int(frame))
    return sorted({float(times_s[frame]) for frame in cuts[1:]})


def _is_steady(hips_m: Floats) -> bool:
    return bool(length(np.diff(hips_m, axis=0)).max() < _JUMP_M)


def _is_seen(points_m: Floats) -> np.ndarray:
    """Trackers give NaN, zeros or wild numbers for what they cannot see."""
    size_m = np.abs(points_m).max(axis=-1)
    return np.asarray((size_m > 0) & (size_m < _FARTHEST_M))


def _between(walk: Walk, start_s: float, stop_s: float) -> Walk:
    skeletons, masks = walk.skeletons, walk.masks
    if skeletons:
        skeletons = skeletons[(start_s <= skeletons.times_s) & (skeletons.times_s < stop_s)]
    if masks:
        masks = masks[(start_s <= masks.times_s) & (masks.times_s < stop_s)]
    return Walk(skeletons or None, masks or None)
