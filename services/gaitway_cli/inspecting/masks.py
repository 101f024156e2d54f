"""Draws masks: some frames, the legs' signal, and the energy images with their strips."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from gaitway.recognition.silhouettes import strips
from gaitway.recognition.silhouettes.aei_ami import STRIPS
from gaitway.silhouette.energy import step_energy
from gaitway.silhouette.features import enlarged, paper_image
from gaitway.silhouette.gait import MaskGait
from gaitway.silhouette.regions import LOWER_LEGS, spreads
from gaitway.walk import MASK_SIZE_PX, Masks
from gaitway_cli.drawing import BLUE, GREEN, INK
from gaitway_cli.inspecting.examination import KEPT, Examined
from gaitway_cli.inspecting.timeline import broken_at_gaps, evenly, finish_timeline

HEIGHT_IN = 6.2
FRAMES_SHOWN = 12
FUSED_STRIP_ROWS = 2 * strips.ROWS


def draw_masks(figure: SubFigure, examined: Examined, masks: Masks) -> None:
    gait = examined.gait if isinstance(examined.gait, MaskGait) else None
    grid = figure.add_gridspec(3, 4, height_ratios=[0.75, 1, 1.9])
    _draw_frames(figure.add_subplot(grid[0, :]), examined, masks)
    signal = figure.add_subplot(grid[1, :] if gait else grid[1:, :])
    if gait:
        _draw_steps(signal, gait, examined.gait_start_s)
        _draw_energy([figure.add_subplot(grid[2, column]) for column in range(4)], gait)
    else:
        signal.plot(examined.times_s, spreads(masks.images[:, LOWER_LEGS] / 255), ".-", color=INK)
        signal.set_ylim(0, MASK_SIZE_PX / 3)
    signal.set(title="How far apart the legs are", ylabel="pixels")
    finish_timeline(signal, examined)


def _draw_frames(axes: Axes, examined: Examined, masks: Masks) -> None:
    shown = evenly(len(masks), FRAMES_SHOWN)
    row = np.zeros((MASK_SIZE_PX, FRAMES_SHOWN, MASK_SIZE_PX), np.uint8)
    row[:, : len(shown)] = masks.images[shown].transpose(1, 0, 2)
    axes.imshow(row.reshape(MASK_SIZE_PX, -1), "gray", vmin=0, vmax=255)
    labels = [
        f"{time_s:.2f} s\n{'' if status == KEPT else status}"
        for time_s, status in zip(examined.times_s[shown], examined.statuses[shown], strict=True)
    ]
    axes.set_xticks(MASK_SIZE_PX * (np.arange(len(shown)) + 0.5), labels, fontsize=8)
    axes.set(title="Masks", yticks=[])


def _draw_steps(axes: Axes, gait: MaskGait, start_s: float) -> None:
    times_s = start_s + gait.times_s
    axes.plot(*broken_at_gaps(times_s, gait.steps.signal), color=INK, linewidth=1)
    steps = np.flatnonzero(np.diff(np.floor(gait.steps.phases / (2 * np.pi))) > 0)
    axes.plot(times_s[steps], gait.steps.signal[steps], "o", color=BLUE, markersize=5, label="step")


def _draw_energy(panels: list[Axes], gait: MaskGait) -> None:
    """Draws the three images that `fused` compares, and the one of `aei-ami`."""
    mean, *waves = step_energy(gait.frames, gait.steps.phases)
    reach = max(float(np.abs(waves).max()), 1e-3)
    active = enlarged(paper_image(gait))
    paper_rows = len(active) // STRIPS
    fused = range(FUSED_STRIP_ROWS, len(mean), FUSED_STRIP_ROWS)
    paper = range(paper_rows, paper_rows * STRIPS + 1, paper_rows)
    pictures = [
        ("Gait energy", mean, "gray", (0, 1), fused),
        ("Apart less together", waves[0], "RdBu_r", (-reach, reach), fused),
        ("Opening less closing", waves[1], "RdBu_r", (-reach, reach), fused),
        (f"Active energy, {STRIPS} strips", active, "gray", (0, None), paper),
    ]
    for axes, (title, image, colours, (low, high), cuts) in zip(panels, pictures, strict=True):
        axes.imshow(image, colours, vmin=low, vmax=high)
        axes.hlines(np.array(cuts) - 0.5, -0.5, image.shape[1] - 0.5, GREEN, linewidth=0.5)
        axes.set_title(title, loc="center")
        axes.set_axis_off()
