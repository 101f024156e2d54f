"""One picture of a whole recording."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gaitway.walk import Skeletons
from gaitway_cli.drawing import INK, RED, picture
from gaitway_cli.inspecting import masks, skeletons
from gaitway_cli.inspecting.examination import Examined
from gaitway_cli.inspecting.timeline import evenly
from gaitway_cli.output import plain

WIDTH_IN = 10
MOST_PASSES = 6
STILLS = (3, 4)


def draw_passes(name: str, passes: Sequence[Examined], path: Path) -> None:
    shown = passes[:MOST_PASSES]
    heights_in = [
        sum(skeletons.panels_in(each.frames))
        if isinstance(each.frames, Skeletons)
        else masks.HEIGHT_IN
        for each in shown
    ]
    with picture(path, path.suffix[1:].lower(), WIDTH_IN, sum(heights_in)) as figure:
        parts = figure.subfigures(len(shown), height_ratios=heights_in, squeeze=False)
        for part, each in zip(parts[:, 0], shown, strict=True):
            place = f", pass {each.number} of {passes[-1].number}" if passes[-1].number > 1 else ""
            title = _title(f"{name}{place} ({each.kind})", each.refusal)
            part.suptitle(title, x=0.01, ha="left", color=RED if each.refusal else INK)
            with np.errstate(all="ignore"):
                if isinstance(each.frames, Skeletons):
                    skeletons.draw_skeletons(part, each, each.frames)
                else:
                    masks.draw_masks(part, each, each.frames)


def draw_stills(video: Path, refusal: Exception, path: Path) -> None:
    """For a video that gave no walk: what the camera saw."""
    import cv2

    from gaitway.video.decoding import open_file, pictures

    with open_file(video) as capture:
        count = sum(1 for _ in iter(capture.grab, False))
    wanted = evenly(count, STILLS[0] * STILLS[1])
    with open_file(video) as capture:
        stills = [still for number, still in enumerate(pictures(capture)) if number in wanted]
    with picture(path, path.suffix[1:].lower(), WIDTH_IN, 6.5) as figure:
        figure.suptitle(_title(video.name, refusal), x=0.01, ha="left", color=RED)
        for number, (time_s, still) in enumerate(stills, 1):
            axes = figure.add_subplot(*STILLS, number, title=f"{time_s:.1f} s")
            axes.imshow(cv2.cvtColor(still, cv2.COLOR_BGR2RGB))
            axes.set_axis_off()


def _title(name: str, refusal: Exception | None) -> str:
    return textwrap.fill(plain(f"{name}: {refusal}" if refusal else name), 115, max_lines=4)
