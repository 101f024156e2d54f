"""Draws the report's charts as SVG. Users' text goes into the captions, and is never drawn."""

import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from gaitway.evaluation import Evaluation, OpenSet, Score, Setting
from gaitway.recognition import Method
from gaitway.skeleton.features import BODY, FEATURES
from gaitway_cli.drawing import BLUE, COLOURS, GREEN, INK, ORANGE, RED, picture

METHOD_COLOURS = {Method.FUSED: BLUE, Method.NAMBIAR: ORANGE, Method.AEI_AMI: GREEN}
NAMED_FEATURES = 7

Curves = list[tuple[Score, str, dict[str, Any]]]
"""Each curve has a score, a name for the legend, and a line style."""


def methods(evaluation: Evaluation, setting: Setting) -> bytes | None:
    found = [score for method in evaluation.methods if (score := evaluation.find(setting, method))]
    curves: Curves = [(each, each.method, {"color": METHOD_COLOURS[each.method]}) for each in found]
    return _cmc(
        curves, _floor(s for s in evaluation.scores if not s.variant and not s.setting.probe_view)
    )


def cues(evaluation: Evaluation, setting: Setting) -> bytes | None:
    """Draws the paper's Figures 8 and 9, in its colours."""
    looks = {"body": RED, "gait": BLUE, "": GREEN}
    found = ((evaluation.find(setting, Method.NAMBIAR, cue), cue) for cue in looks)
    curves: Curves = [(s, cue or "both", {"color": looks[cue]}) for s, cue in found if s]
    alike = (s for s in evaluation.scores if s.method == Method.NAMBIAR and s.variant in looks)
    return _cmc(curves, _floor(s for s in alike if s.setting.gallery_view == s.setting.probe_view))


def features(evaluation: Evaluation, setting: Setting, cue: str) -> bytes | None:
    """Draws the paper's Figure 7: each feature of a cue, with the best named, and their sum."""
    if not (together := evaluation.find(setting, Method.NAMBIAR, cue)):
        return None
    names = [name for name in FEATURES if (name in BODY) == (cue == "body")]
    found = (evaluation.find(setting, Method.NAMBIAR, name) for name in names)
    scores = sorted(filter(None, found), key=lambda score: -score.rank_1.value)
    thin: dict[str, Any] = {"linewidth": 1.1, "marker": ""}
    curves: Curves = [(together, f"all {cue}", {"color": INK, "marker": "D"})]
    curves += [
        (score, score.variant, thin | {"color": colour})
        for score, colour in zip(scores[:NAMED_FEATURES], COLOURS, strict=False)
    ]
    curves += [(s, "", thin | {"color": "#d3d8de", "zorder": 1}) for s in scores[NAMED_FEATURES:]]
    return _cmc(curves, 0, legend_beside=True)


def det(tests: Sequence[OpenSet]) -> bytes | None:
    if not (tests := [test for test in tests if test.det]):
        return None
    least = min(0.1, 100 / max(test.stranger_probes for test in tests) / 2)

    def draw(axes: Axes) -> None:
        for test in tests:
            alarms, misses = 100 * np.array(test.det).T
            colour = METHOD_COLOURS[test.method]
            axes.step(alarms.clip(least), misses, where="post", color=colour, label=test.method)
            if test.named_rightly:
                at = max(100 * test.strangers_named.value, least)
                axes.plot(
                    at, 100 - 100 * test.named_rightly.value, "o", color=colour, clip_on=False
                )
        axes.plot([], [], "o", color=INK, label="default verdict")
        axes.set(xscale="log", xlim=(least, 100))
        top = min(max(1.3 * axes.get_ylim()[1], 10), 102)
        axes.set_ylim(-top / 50, top)
        axes.set(xlabel="false alarms, % of strangers' walks", ylabel="misses, %")
        ticks = [tick for tick in (0.01, 0.1, 1, 10, 100) if tick >= least]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.legend(loc="upper right")

    return _svg(draw, 5.2)


def _floor(scores: Iterable[Score]) -> float:
    """Returns where the axis starts, so that charts side by side share a scale."""
    return max((min(100 * score.rank_1.value for score in scores) - 5) // 10 * 10, 0)


def _cmc(curves: Curves, floor: float, legend_beside: bool = False) -> bytes | None:
    def draw(axes: Axes) -> None:
        for score, name, look in curves:
            label = f"{name}  {100 * score.rank_1.value:.1f}" if name else None
            usual: dict[str, Any] = {
                "linewidth": 2,
                "marker": "o",
                "markersize": 3,
                "clip_on": False,
            }
            ranks = np.arange(len(score.cmc)) + 1
            axes.plot(ranks, 100 * np.array(score.cmc), label=label, **usual | look)
        axes.set(xlabel="rank", ylabel="found, %", ylim=(floor, 100))
        axes.set_xlim(1, ranks[-1])
        axes.set_xticks([rank for rank in ranks if len(ranks) <= 10 or rank == 1 or rank % 5 == 0])
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        beside: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1.02, 0.5)}
        axes.legend(**beside if legend_beside else {"loc": "lower right"})

    return _svg(draw, 5.6 if legend_beside else 3.1) if curves else None


def _svg(draw: Callable[[Axes], None], width_in: float) -> bytes:
    file = io.BytesIO()
    with picture(file, "svg", width_in, 2.8) as figure:
        axes = figure.subplots()
        axes.grid()
        draw(axes)
    return file.getvalue()
