"""Draws one picture of a whole recording."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import SubFigure

from gaitway.video.watching import Survey
from gaitway.walk import Skeletons
from gaitway_cli.drawing import INK, RED, picture
from gaitway_cli.inspecting import masks, scene, skeletons
from gaitway_cli.inspecting.examination import Examined
from gaitway_cli.output import plain

WIDTH_IN = 10
MOST_PASSES = 6
MOST_PASSES_UNDER_A_SCENE = 2


def draw_passes(name: str, passes: Sequence[Examined], path: Path) -> None:
    shown = passes[:MOST_PASSES]
    heights_in = [_height_in(each) for each in shown]
    with picture(path, path.suffix[1:].lower(), WIDTH_IN, sum(heights_in)) as figure:
        parts = figure.subfigures(len(shown), height_ratios=heights_in, squeeze=False)[:, 0]
        for part, each in zip(parts, shown, strict=True):
            place = f", pass {each.number} of {passes[-1].number}" if passes[-1].number > 1 else ""
            _draw_pass(part, name + place, each)


def draw_video(
    name: str, found: Survey, advice: Sequence[str], passes: Sequence[Examined], path: Path
) -> None:
    numbers, shown = [each.number for each in passes], passes[:MOST_PASSES_UNDER_A_SCENE]
    heights_in = [scene.height_in(numbers), *map(_height_in, shown)]
    with picture(path, path.suffix[1:].lower(), WIDTH_IN, sum(heights_in)) as figure:
        top, *parts = figure.subfigures(len(heights_in), 1, False, height_ratios=heights_in)[:, 0]
        _set_title(top, name, " ".join(advice))
        scene.draw_scene(top, found, numbers)
        for part, each in zip(parts, shown, strict=True):
            _draw_pass(part, f"Pass {each.number}", each)


def _height_in(examined: Examined) -> float:
    frames = examined.frames
    return sum(skeletons.panels_in(frames)) if isinstance(frames, Skeletons) else masks.HEIGHT_IN


def _draw_pass(figure: SubFigure, name: str, examined: Examined) -> None:
    _set_title(figure, f"{name} ({examined.kind})", str(examined.refusal or ""))
    with np.errstate(all="ignore"):
        if isinstance(examined.frames, Skeletons):
            skeletons.draw_skeletons(figure, examined, examined.frames)
        else:
            masks.draw_masks(figure, examined, examined.frames)


def _set_title(figure: SubFigure, name: str, problem: str) -> None:
    title = textwrap.fill(plain(f"{name}: {problem}" if problem else name), 115, max_lines=4)
    figure.suptitle(title, x=0.01, ha="left", color=RED if problem else INK)
