"""Takes one part at a time out of `fused` for silhouettes, and prints a Markdown table."""

from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy.figures import Verdicts, gallery_of, rank_1
from benchmarks.accuracy.silhouettes import EVERYBODY, WITH_BAG_AND_COAT, casia_a, casia_b
from gaitway import Method
from gaitway.recognition.silhouettes import fused

_fit_block, _cues = fused._fit_block, fused._cues


def _undisguised(images, classes, changes, slopes):
    changes[:, 2:] = 0
    return _fit_block(images, classes, changes, slopes)


WITHOUT = {
    "nothing": {"BLOCKS": fused.BLOCKS},
    "the two step images": {
        "BLOCKS": [fused.BLOCKS[0], *((..., slice(1), *strip[2:]) for strip in fused.BLOCKS[1:])]
    },
    "drawn coats and bags": {"_fit_block": _undisguised},
    "squaring the cosines": {"_cues": lambda cosines: _cues(np.sqrt(cosines.clip(0)))},
    "the centred head": {
        "BLOCKS": fused.BLOCKS[1:],
        "CUES": {"upper-body": slice(0, 4), "legs": slice(4, 8)},
    },
    "half walks": {"HALVES_WEIGHT": 0},
    "the bound on a direction": {"FARTHEST": np.inf},
}
COLUMNS = [
    "normal",
    "bag",
    "coat",
    "1 walk: normal",
    "1 walk: coat",
    "1 walk: CASIA-A",
    "coat: named",
]


def _figures() -> list[float]:
    some = partial(casia_b, WITH_BAG_AND_COAT)
    four, one = gallery_of(some("nm", range(1, 5))), gallery_of(some("nm", [1]))
    splits = [
        (gallery_of(casia_b(EVERYBODY, "nm", (1, 2, 3))), casia_b(EVERYBODY, "nm", (4, 5, 6))),
        (four, some("bg")),
        (four, some("cl")),
        (one, some("nm", range(2, 7))),
        (one, some("cl")),
        (gallery_of(casia_a([1])), casia_a((2, 3, 4))),
    ]
    named = Verdicts(Method.FUSED).ask(four, some("cl")).right
    return [*(rank_1([split], Method.FUSED).percent for split in splits), 100 * np.mean(named)]


if __name__ == "__main__":
    print("| Without |", " | ".join(COLUMNS), "|\n|" + " --- |" * (1 + len(COLUMNS)))
    for part, changes in WITHOUT.items():
        with patch.multiple(fused, **changes):
            print(f"| {part} |", " | ".join(f"{each:.1f}" for each in _figures()), "|", flush=True)
