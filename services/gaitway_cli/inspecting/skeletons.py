"""Draws skeletons: the feet's distance with its cycles, the poses, and what the tracker saw."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from gaitway.arrays import Floats
from gaitway.skeleton.gait import Gait
from gaitway.skeleton.joints import BONES, Joint, TrackingState
from gaitway.skeleton.orientation import FORWARD, UP
from gaitway.walk import Skeletons
from gaitway_cli.drawing import BLUE, FAINT, GREY, INK, ORANGE, RED, YELLOW
from gaitway_cli.inspecting.examination import LINKED_JOINTS, Examined, joint_states
from gaitway_cli.inspecting.timeline import broken_at_gaps, evenly, finish_timeline

PANELS_IN = (2.7, 2.8, 2.9)
POSES = 9
POSE_WIDTH_M = 1.0
LONGEST_STEP_M = 1.5

_SIDES = {"left": BLUE, "right": ORANGE}
_BONE_COLOURS = [_SIDES.get(end.name.rpartition("_")[2].lower(), INK) for _, end in BONES]
_STATE_COLOURS = dict(zip(TrackingState, (RED, YELLOW, FAINT), strict=True))


def panels_in(skeletons: Skeletons) -> tuple[float, ...]:
    """Returns the panels' heights. The tracker's panel is left out if it saw every joint."""
    is_perfect = (joint_states(skeletons)[:, LINKED_JOINTS] == TrackingState.TRACKED).all()
    return PANELS_IN[:2] if is_perfect else PANELS_IN


def draw_skeletons(figure: SubFigure, examined: Examined, skeletons: Skeletons) -> None:
    heights_in = panels_in(skeletons)
    signal, poses, *tracking = figure.subplots(len(heights_in), height_ratios=heights_in)
    states = joint_states(skeletons)
    joints_m = np.where(
        (states == TrackingState.NOT_TRACKED)[..., None], np.nan, skeletons.joints_m
    )
    if isinstance(gait := examined.gait, Gait):
        _draw_steps(signal, gait, examined.gait_start_s)
        _draw_cycle(poses, gait, examined.gait_start_s)
    else:
        _draw_as_recorded(signal, poses, examined.times_s, joints_m.astype(float))
    signal.set(title="Distance between the feet", ylabel="metres")
    finish_timeline(signal, examined)
    if tracking:
        _draw_tracking(tracking[0], states[:, LINKED_JOINTS])


def _draw_steps(axes: Axes, gait: Gait, start_s: float) -> None:
    """A cycle is a bar above its three peaks, in the colour of the leg that leads."""
    axes.plot(*broken_at_gaps(start_s + gait.times_s, np.abs(gait.lead_m)), color=INK, linewidth=1)
    top_m = max(float(np.abs(gait.lead_m).max()), 0.1)
    for level, (leg, colour) in zip((1.2, 1.12), _SIDES.items(), strict=True):
        steps = [step for step in gait.steps if step.leading == leg]
        peaks = (
            [start_s + step.time_s for step in steps],
            [abs(gait.lead_m[s.frame]) for s in steps],
        )
        axes.plot(*peaks, "o", color=colour, markersize=5, label=f"{leg} leads")
        cycles = [cycle.steps for cycle in gait.cycles if cycle.steps[0].leading == leg]
        ends_s = [s for steps in cycles for s in (steps[0].time_s, steps[2].time_s, np.nan)]
        height_m = np.full(len(ends_s), level * top_m)
        axes.plot(start_s + np.array(ends_s), height_m, "|-", color=colour, markersize=7)
    axes.plot([], [], "|-", color=GREY, label="cycle")
    axes.set_ylim(0, 1.28 * top_m)


def _draw_cycle(axes: Axes, gait: Gait, start_s: float) -> None:
    frames, title = np.arange(len(gait.times_s)), "No whole cycle: the walk from the side"
    if gait.cycles:
        usual = sorted(gait.cycles, key=lambda cycle: cycle.stride_length_m)[len(gait.cycles) // 2]
        frames = frames[usual.steps[0].frame : usual.steps[2].frame + 1]
        title = "The usual cycle, from the side"
    shown = frames[evenly(len(frames), POSES)]
    _draw_poses(axes, gait.joints_m[shown][..., [FORWARD, UP]], start_s + gait.times_s[shown])
    axes.set_title(title)


def _draw_as_recorded(signal: Axes, poses: Axes, times_s: Floats, joints_m: Floats) -> None:
    """A refused track has no axes of its own, so it is seen along one of the sensor's."""
    apart_m = np.linalg.norm(joints_m[:, Joint.ANKLE_LEFT] - joints_m[:, Joint.ANKLE_RIGHT], axis=1)
    signal.plot(*broken_at_gaps(times_s, apart_m), ".-", color=INK, linewidth=1, markersize=2)
    signal.set_ylim(0, np.clip(1.1 * np.nanmax(apart_m, initial=0), 0.8, LONGEST_STEP_M))
    centred_m = joints_m - joints_m[:, [Joint.SPINE_BASE]]
    seen = np.flatnonzero(np.isfinite(centred_m).any(axis=(1, 2)))
    shown = seen[evenly(len(seen), POSES)]
    trunk_m = np.nansum(centred_m[shown, Joint.SPINE_SHOULDER], axis=0)
    up = int(np.abs(trunk_m).argmax())
    reach_m = np.nansum(np.abs(centred_m[shown]), axis=(0, 1))
    along = max((axis for axis in range(3) if axis != up), key=lambda axis: reach_m[axis])
    flat_m = centred_m[shown][..., [along, up]] * [1, np.copysign(1, trunk_m[up])]
    _draw_poses(poses, flat_m, times_s[shown])
    poses.set_title("Poses as recorded" if len(shown) else "No frame has a body")


def _draw_poses(axes: Axes, poses_m: Floats, times_s: Floats) -> None:
    places_m = POSE_WIDTH_M * np.arange(len(poses_m))
    for place_m, pose_m in zip(places_m, poses_m, strict=True):
        points_m = np.add(pose_m, [place_m, 0])
        bones_m = list(points_m[np.array(BONES)])
        axes.add_collection(LineCollection(bones_m, colors=_BONE_COLOURS, capstyle="round", lw=2))
        axes.plot(*points_m[Joint.HEAD], "o", color=INK, markersize=9)
    axes.set(xlim=(-POSE_WIDTH_M * 0.6, POSE_WIDTH_M * (POSES - 0.4)), ylim=(-1.15, 1.05))
    axes.set(aspect="equal", ylabel="metres", yticks=[-1, -0.5, 0, 0.5, 1])
    axes.set_xticks(places_m, [f"{time_s:.2f} s" for time_s in times_s])


def _draw_tracking(axes: Axes, states: np.ndarray) -> None:
    colours = ListedColormap(list(_STATE_COLOURS.values()))
    axes.imshow(states.T, colours, vmin=0, vmax=2, aspect="auto", interpolation="none")
    names = [joint.name.lower().replace("_", " ") for joint in LINKED_JOINTS]
    axes.set_yticks(range(len(names)), names, fontsize=6.5)
    axes.set(title="What the tracker saw", xlabel="frame")
    key = [
        Patch(color=c, label=s.name.lower().replace("_", " ")) for s, c in _STATE_COLOURS.items()
    ]
    axes.legend(handles=key, loc="lower right", bbox_to_anchor=(1, 0.98), ncols=3)
