"""The CMC curves of the protocols that leave room for one."""

from pathlib import Path

import numpy as np

from benchmarks.accuracy.figures import RANKS, Figure
from gaitway_cli.drawing import picture
from gaitway_cli.evaluating.charts import METHOD_COLOURS

PANELS = {
    "kgbd-2s": "2 s of a walk, 100 people",
    "kgbd-one-walk": "One walk enrolled, 100 people",
    "gist-full": "Another sensor's view, 10 people",
}


def draw(results: dict[str, list[Figure]], path: Path) -> None:
    """Those of `PANELS` that were run, or else the first three that rank."""
    ranked = {name: [each for each in figures if each.curve] for name, figures in results.items()}
    names = [name for name in PANELS if name in ranked] or [n for n in ranked if ranked[n]][:3]
    if not names:
        raise SystemExit("error: none of these protocols ranks, so there is no curve to draw.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with picture(path, path.suffix[1:], 3.1 * len(names), 2.9) as figure:
        panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
        for axes, name in zip(panels, names, strict=True):
            for each in ranked[name]:
                look = {"color": METHOD_COLOURS.get(each.method), "linewidth": 2, "markersize": 3.5}
                label = f"{each.method}  {each.percent:.1f}%"
                axes.plot(
                    np.arange(RANKS) + 1, each.curve, "o-", label=label, clip_on=False, **look
                )
            axes.set_title(f"{name}\n{PANELS.get(name, '')}".strip(), fontsize=9, pad=10)
            axes.set(xlabel="rank", xticks=range(1, RANKS + 1), xlim=(1, RANKS))
            axes.grid()
            axes.legend(loc="lower right")
        lowest = min(each.percent for name in names for each in ranked[name])
        panels[0].set(ylabel="right person found, %", ylim=(max(lowest - 2, 0) // 10 * 10, 100))
