"""Draws a video's scene with a grid, its layout and each pass's path, and sample outlines."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.patches import Polygon
from matplotlib.patheffects import AbstractPathEffect, withStroke

from gaitway.arrays import Floats
from gaitway.recordings.pictures.passes import Track, describe_pass
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.regions import COLUMNS
from gaitway.video.layout import Layout, Line, Size
from gaitway.video.watching import Survey
from gaitway_cli.drawing import COLOURS, INK, RED
from gaitway_cli.inspecting.timeline import evenly
from gaitway_cli.inspecting.video import direction_of

SCENE_IN, OUTLINES_IN = 6.0, 0.85
MOST_OUTLINED = 12
OUTLINES = 18
LINE_COLOUR = "#ffe600"

_EDGED: list[AbstractPathEffect] = [withStroke(linewidth=4, foreground=INK)]


def height_in(numbers: list[int]) -> float:
    return SCENE_IN + OUTLINES_IN * len(numbers[:MOST_OUTLINED])


def draw_scene(figure: SubFigure, found: Survey, numbers: list[int]) -> None:
    """Draws the passes with these numbers."""
    heights_in = [SCENE_IN, *(OUTLINES_IN for _ in numbers[:MOST_OUTLINED])]
    scene, *rows = figure.subplots(len(heights_in), height_ratios=heights_in, squeeze=False)[:, 0]
    if found.scene:
        width, height = found.scene.size
        scene.imshow(found.scene.pixels(), extent=(0, width, height, 0))
        scene.set_autoscale_on(False)
        _draw_grid(scene, found.scene.size)
        _draw_layout(scene, found.layout, found.scene.size)
    else:
        scene.set_axis_off()
    for number, colour in zip(numbers, cycle(COLOURS)):
        _draw_path(scene, found.passes[number - 1], number, colour)
    for axes, number, colour in zip(rows, numbers, cycle(COLOURS)):
        track = found.passes[number - 1]
        _draw_outlines(axes, track)
        title = ", ".join(filter(None, [describe_pass(track), direction_of(track, found)]))
        axes.set_title(f"{number}: {title}", color=colour, fontsize=8, pad=2)


def _draw_grid(axes: Axes, size: Size) -> None:
    """Labels the axes from 0 to 1, as a cameras file gives its lines and ignored areas."""
    shares = np.linspace(0, 1, 11)
    for axis, length_px in zip((axes.xaxis, axes.yaxis), size, strict=True):
        axis.set_ticks(shares * length_px, [f"{share:.1f}" for share in shares])
    axes.set(xlabel="x", ylabel="y", axisbelow=False)
    edged = [withStroke(linewidth=1.2, foreground=INK, alpha=0.35)]
    axes.grid(color="white", linewidth=0.5, alpha=0.7, path_effects=edged)


def _draw_layout(axes: Axes, layout: Layout, size: Size) -> None:
    for number, area in enumerate(layout.ignore):
        corners = np.multiply(area, size)
        axes.add_patch(Polygon(corners, facecolor=(RED, 0.3), edgecolor=RED, hatch="//"))
        _write(axes, corners.mean(axis=0), f"ignore[{number}]", "white")
    if layout.line:
        _draw_line(axes, layout.line, size)


def _draw_line(axes: Axes, line: Line, size: Size) -> None:
    """An arrow across the line's middle points to the inside."""
    x0, y0, x1, y1 = line.in_pixels(size)
    axes.plot([x0, x1], [y0, y1], "o-", color=LINE_COLOUR, linewidth=2, path_effects=_EDGED)
    middle = np.array([x0 + x1, y0 + y1]) / 2
    inward = np.array([y0 - y1, x1 - x0]) * 0.07 * size[1] / np.hypot(x1 - x0, y1 - y0)
    arrow = {"arrowstyle": "->", "color": LINE_COLOUR, "linewidth": 2, "path_effects": _EDGED}
    axes.annotate("", tuple(middle + inward), tuple(middle - inward), arrowprops=arrow)
    _write(axes, middle + 1.4 * inward, "in", LINE_COLOUR)
    _write(axes, middle - 1.5 * inward, "out", LINE_COLOUR)


def _write(axes: Axes, place: Floats, text: str, colour: str) -> None:
    x, y = place
    axes.text(x, y, text, color=colour, ha="center", va="center", size=11, path_effects=_EDGED)


def _draw_path(axes: Axes, track: Track, number: int, colour: str) -> None:
    """Draws the path of the feet, with the number at its start."""
    boxes = [Box.at(*frame.silhouette.box_px) for frame in track]
    axes.plot([box.x for box in boxes], [box.bottom for box in boxes], color=colour, linewidth=1.5)
    label = {"boxstyle": "round,pad=0.2", "facecolor": colour, "edgecolor": "white"}
    axes.text(boxes[0].x, boxes[0].bottom, str(number), color="white", ha="center", bbox=label)


def _draw_outlines(axes: Axes, track: Track) -> None:
    images = [track[index].silhouette.image[:, COLUMNS] for index in evenly(len(track), OUTLINES)]
    images += [np.zeros_like(images[0])] * (OUTLINES - len(images))
    axes.imshow(np.hstack(images), "gray", vmin=0, vmax=255)
    axes.set_axis_off()
