"""What each part of `fused` is worth on skeletons: `python -m benchmarks.accuracy.ablation`."""

from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import skeletons
from gaitway import Method
from gaitway.recognition import cosines
from gaitway.recognition import skeletons as measuring
from gaitway.recognition.skeletons import fused
from gaitway.skeleton import cues
from gaitway.skeleton.clips import Clips

COLUMNS = (
    ("kgbd-one-walk", "rank-1"),
    ("kgbd-2s", "rank-1"),
    ("gist-full", "rank-1"),
    ("gist-changed", "rank-1"),
    ("kgbd-strangers-2s", "named rightly"),
    ("gist-strangers", "1 enrolled: named rightly"),
    ("gist-strangers", "1 enrolled: strangers named"),
)


def _sides_kept_apart(clips: Clips) -> dict[str, np.ndarray]:
    return {cue: v.reshape(len(v), -1) for cue, v in cues.features_by_side(clips).items()}


WITHOUT = {
    "nothing": [],
    "the cue `body`": [patch.object(fused, "WEIGHTS", {"gait": 1})],
    "the cue `gait`": [patch.object(fused, "WEIGHTS", {"body": 1})],
    "normalising by the cohort": [patch.multiple(cosines, PROBE_POWER=0, TEMPLATE_POWER=0)],
    "halves of walks": [patch.object(fused, "HALVES_WEIGHT", 0)],
    "simulated other walks": [patch.object(fused, "OTHER_WALKS_WEIGHT", 0)],
    "simulated other people": [patch.object(fused, "OTHER_PEOPLE_WORTH", 1e-3)],
    "more shrinkage for few clips": [patch.object(fused, "SHRINKAGE_CLIPS", 0)],
    "mirror averaging": [
        *(patch.object(module, "cue_features", _sides_kept_apart) for module in (fused, measuring)),
        patch.object(fused, "WIDTHS", {cue: 2 * width for cue, width in cues.WIDTHS.items()}),
    ],
}


def _row(part: str) -> str:
    # Worker processes of its own would not see the patches.
    for each in (patch.object(skeletons, "parallel_map", map), *WITHOUT[part]):
        each.start()
    percents = {
        (name, figure.what): figure.percent
        for name in dict(COLUMNS)
        for figure in skeletons.PROTOCOLS[name]()
        if figure.method == Method.FUSED
    }
    return f"| {part} | " + " | ".join(f"{percents[column]:.1f}" for column in COLUMNS) + " |"


def main() -> None:
    print("| Without |", *(f"`{name}`, {what} |" for name, what in COLUMNS))
    print("| --- |" + " ---: |" * len(COLUMNS))
    with ProcessPoolExecutor(max_tasks_per_child=1) as fresh_processes:
        for row in fresh_processes.map(_row, WITHOUT):
            print(row, flush=True)


if __name__ == "__main__":
    main()
