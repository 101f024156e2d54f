"""Draws a video's scene with each pass's path, and sample outlines of the passes."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from gaitway.recordings.pictures.passes import Track, describe_pass
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.regions import COLUMNS
from gaitway.video.watching import Survey
from gaitway_cli.drawing import COLOURS
from gaitway_cli.inspecting.timeline import evenly

SCENE_IN, OUTLINES_IN = 6.0, 0.85
MOST_OUTLINED = 12
OUTLINES = 18


def height_in(numbers: list[int]) -> float:
    return SCENE_IN + OUTLINES_IN * len(numbers[:MOST_OUTLINED])


def draw_scene(figure: SubFigure, found: Survey, numbers: list[int]) -> None:
    """Draws the passes with these numbers."""
    heights_in = [SCENE_IN, *(OUTLINES_IN for _ in numbers[:MOST_OUTLINED])]
    scene, *rows = figure.subplots(len(heights_in), height_ratios=heights_in, squeeze=False)[:, 0]
    scene.set_axis_off()
    if found.scene:
        scene.imshow(found.scene.pixels())
        scene.set_autoscale_on(False)
    for number, colour in zip(numbers, cycle(COLOURS)):
        _draw_path(scene, found.passes[number - 1], number, colour)
    for axes, number, colour in zip(rows, numbers, cycle(COLOURS)):
        track = found.passes[number - 1]
        _draw_outlines(axes, track)
        axes.set_title(f"{number}: {describe_pass(track)}", color=colour, fontsize=8, pad=2)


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
