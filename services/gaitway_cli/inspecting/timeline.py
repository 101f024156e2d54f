"""Draws the time axis that skeletons and masks share, with dropped frames as coloured bands."""

import numpy as np
from matplotlib.axes import Axes

from gaitway.arrays import Floats
from gaitway.skeleton.cycles import LONGEST_GAP_S
from gaitway_cli.drawing import GREY, PURPLE, RED, SKY, YELLOW
from gaitway_cli.inspecting.examination import KEPT, SURPLUS, Examined

_COLOURS = {
    "standing": GREY,
    "distorted": PURPLE,
    "broken": PURPLE,
    "repeated": YELLOW,
    SURPLUS: SKY,
}


def finish_timeline(axes: Axes, examined: Examined) -> None:
    timed = np.isfinite(examined.times_s)
    times_s, statuses = examined.times_s[timed], examined.statuses[timed]
    tick_s = float(np.median(np.diff(times_s))) if len(times_s) > 1 else 0.03
    for cause in dict.fromkeys(statuses[statuses != KEPT]):
        runs = np.flatnonzero(np.diff(statuses == cause, prepend=False, append=False)).reshape(
            -1, 2
        )
        axes.broken_barh(
            [(times_s[a] - tick_s / 2, times_s[b - 1] - times_s[a] + tick_s) for a, b in runs],
            (0, 1),
            transform=axes.get_xaxis_transform(),
            facecolor=_COLOURS.get(cause, RED),
            alpha=0.25,
            label=f"{cause} ({(statuses == cause).sum()})",
        )
    axes.set_xlabel("seconds")
    axes.margins(x=0.005)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=8, columnspacing=1)


def broken_at_gaps(times_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Inserts NaN at each gap in time, so that no line is drawn across it."""
    gaps = np.flatnonzero(np.diff(times_s) > LONGEST_GAP_S) + 1
    return np.insert(times_s, gaps, np.nan), np.insert(values, gaps, np.nan)


def evenly(count: int, most: int) -> list[int]:
    return [round(place) for place in np.linspace(0, count - 1, min(count, most))]
