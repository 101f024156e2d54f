"""Decides whether the frames on both sides of a break show the same person.

A track's id does not tell: a tracker may give one person a new id, or pass an id on to a newcomer.
In doubt the answer is no, since two sightings of one person do less harm than one of two people.
"""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.skeleton.geometry import bone_lengths_m, quantiles
from gaitway.skeleton.joints import LEFT_ARM, LEFT_LEG, SPINE, Joint, other_side
from gaitway.skeleton.vectors import length, reach
from gaitway.walk import SILHOUETTE, Frames, Masks, Skeletons, Walk

END_FRAMES = 30
"""How many frames on each side of a break are compared."""
GAP_S = 0.5
"""An absence this long is time enough for one person to take another's place."""

_MISS_M = 0.27
_MISS_PER_S_M = 0.15
_SPEED_CHANGE_M_S = 1.0
_SLOWEST_M_S = 0.4
_BODY_CHANGE = 0.05
_JUMP_M = 0.5
_JUMP_PER_S_M = 1.0
_FEWEST_FRAMES = 10
_FARTHEST_M = 100.0

# A mask's box is converted to metres as if it showed a person this tall and this far away.
_STATURE_M = 1.7
_RANGE_M = 3.0

_LIMBS = (SPINE, LEFT_ARM[:2] + other_side(LEFT_ARM[:2]), LEFT_LEG + other_side(LEFT_LEG))
_BONES = np.concatenate(_LIMBS)
_LIMB_STARTS = np.cumsum([0, *map(len, _LIMBS[:-1])])
_MEASURED = np.unique(_BONES)


@dataclass(frozen=True, eq=False)
class End:
    """A summary of the frames on one side of a break.

    times_s, points: (2,) and (2, 3), the medians of the earlier and of the later half of the
        frames. A point is the place of the hips in metres, or a box's centre and height in pixels.
    joints_m: those of the frames that show a body. Masks have none.
    """

    kind: str
    times_s: Floats
    points: Floats
    joints_m: Floats | None

    @cached_property
    def limbs_m(self) -> Floats:
        """The lengths of the spine, of both arms and of both legs."""
        if self.joints_m is None:
            return np.zeros(0)
        [bones_m] = quantiles(bone_lengths_m(self.joints_m, _BONES), 0.5)
        return np.asarray(np.add.reduceat(bones_m, _LIMB_STARTS))


def end_of(frames: Frames) -> End | None:
    """Returns None where the frames show too little of a body."""
    points, is_seen = _points(frames)
    path = np.column_stack([frames.times_s, points])[is_seen]
    if not (half := len(path) // 2):
        return None
    # Medians are used because a track's first and last frames are its worst.
    medians = np.vstack([quantiles(path[:half], 0.5), quantiles(path[half:], 0.5)])
    joints_m = frames.joints_m[is_seen] if isinstance(frames, Skeletons) else None
    return End(frames.kind, medians[:, 0], medians[:, 1:], joints_m)


def continues(before: End, after: End, break_s: float, *, early: bool = False) -> bool:
    """Returns whether the later body is where the earlier one was heading, at its pace and size.

    early: more frames of `after` are coming, so only its place is judged yet.
    """
    if before.kind != after.kind:
        return False
    (old_m, old_m_s), (new_m, new_m_s) = (_motion(end, before.points[1]) for end in (before, after))
    # Somebody who stays in one place, or whom the camera follows, has no course to be known by.
    if break_s >= GAP_S and length(old_m_s) < _SLOWEST_M_S:
        return False
    expected_m = old_m + old_m_s * (after.times_s.mean() - before.times_s.mean())
    if length(new_m - expected_m) > _MISS_M + _MISS_PER_S_M * break_s:
        return False
    return early or bool(
        length(new_m_s - old_m_s) < _SPEED_CHANGE_M_S
        and np.abs(after.limbs_m - before.limbs_m).sum() <= _BODY_CHANGE * before.limbs_m.sum()
    )


def split_by_person(walk: Walk) -> list[Walk]:
    """Cuts a walk at each gap or jump after which the same person does not plainly continue.

    Skeletons decide where a walk also has masks. A few stray frames are never cut off.
    """
    if not walk.parts:
        return [walk]
    points, is_seen = _points(walk.parts[0])
    frames = walk.parts[0][is_seen]
    times_s, cuts = frames.times_s, [0]
    for frame in _breaks(frames.kind, times_s, points[is_seen]).tolist():
        if cuts[-1] + _FEWEST_FRAMES <= frame <= len(frames) - _FEWEST_FRAMES:
            before = end_of(frames[max(cuts[-1], frame - END_FRAMES) : frame])
            after = end_of(frames[frame : frame + END_FRAMES])
            break_s = times_s[frame] - times_s[frame - 1]
            if not (before and after and continues(before, after, break_s)):
                cuts.append(frame)
    return walk.split(sorted(times_s[cuts[1:]])) if len(cuts) > 1 else [walk]


def _breaks(kind: str, times_s: Floats, points: Floats) -> Ints:
    """Returns the frames that follow a gap, or a jump after which the body stays."""
    if len(times_s) < 2 * _FEWEST_FRAMES:
        return np.zeros(0, int)
    # A running median removes spikes and keeps steps.
    around = (np.arange(len(points))[:, None] + np.arange(-2, 3)).clip(0, len(points) - 1)
    points = np.sort(points[around], axis=1)[:, 2]
    intervals_s, moves = np.diff(times_s), np.diff(points, axis=0)
    # A ragged mask's height jumps too easily to count.
    moves_m = moves[:, :2] * _STATURE_M / points[1:, 2:] if kind == SILHOUETTE else moves
    is_jump = length(moves_m) > _JUMP_M + _JUMP_PER_S_M * np.abs(intervals_s)
    jumps_nearby = np.convolve(is_jump, np.ones(2 * _FEWEST_FRAMES - 1), "same")
    is_gap = intervals_s >= max(GAP_S, 3 * median(intervals_s.tolist()))
    return np.flatnonzero(is_gap | (is_jump & (jumps_nearby == 1))) + 1


def _points(frames: Frames) -> tuple[Floats, Bools]:
    """Returns each frame's point, as `End` describes it, and which frames show a body."""
    if isinstance(frames, Masks):
        boxes_px = frames.boxes_px.astype(float)
        points = np.column_stack([boxes_px[:, :2] + boxes_px[:, 2:] / 2, boxes_px[:, 3]])
        is_seen = ~frames.is_blank() & (boxes_px[:, 3] >= 1)
    else:
        assert isinstance(frames, Skeletons)
        points = frames.joints_m[:, Joint.SPINE_BASE]
        # Trackers give NaN, zeros or wild numbers for what they cannot see.
        reach_m = reach(frames.joints_m[:, _MEASURED])
        is_seen = np.all(reach_m < _FARTHEST_M, axis=1) & np.all(reach_m[:, 1:] > 0, axis=1)
    return points, is_seen & np.isfinite(frames.times_s)


def _motion(end: End, origin: Floats) -> tuple[Floats, Floats]:
    """Returns the body's place in metres and its velocity.

    A box is placed as by a pinhole camera that looks at the box `origin`. Its height then tells its
    range, so a person of another size appears in the wrong place.
    """
    places_m = end.points
    if end.kind == SILHOUETTE:
        heights_px = end.points[:, 2:]
        across_m = _STATURE_M * (end.points[:, :2] - origin[:2]) / heights_px
        places_m = np.hstack([across_m, _RANGE_M * origin[2] / heights_px])
    elapsed_s = max(end.times_s[1] - end.times_s[0], 1e-3)
    return places_m.mean(axis=0), (places_m[1] - places_m[0]) / elapsed_s
