"""Takes one part at a time out of `fused` for silhouettes, and prints a Markdown table."""

from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import views
from benchmarks.accuracy.figures import gallery_of, rank_1
from benchmarks.accuracy.silhouettes import WITH_BAG_AND_COAT, casia_b
from gaitway import Method
from gaitway.recognition.silhouettes import cues, offsets, shape, strips

ANGLE = 90
_fit_block, _embeddings = strips._fit_block, shape.embeddings


def _undisguised(images, regression, changes, warps):
    changes[:, 2:] = 0
    return _fit_block(images, regression, changes, warps)


WITHOUT = {
    "nothing": (cues, {"SHAPE_SHARE": cues.SHAPE_SHARE}),
    "the network's shape": (shape, {"embeddings": lambda walks: np.ones_like(_embeddings(walks))}),
    "the strips": (cues, {"SHAPE_SHARE": 1}),
    "each viewpoint's offset": (offsets, {"PRIOR_PEOPLE": 1e9}),
    "the site's whitening": (shape, {"HALF_TRUSTED_CHANGES": 1e9, "OFFSET_VARIANCE": 0}),
    "the lead of unseen subjects": (cues, {"UNSEEN_LEAD": 0}),
    "drawn coats and bags": (strips, {"_fit_block": _undisguised}),
}
COLUMNS = ["casia-coat", f"casia-views, {ANGLE}°", f"casia-taught, {ANGLE}°", "casia-mixed"]


def _figures() -> list[float]:
    splits = [
        (casia_b(WITH_BAG_AND_COAT, "nm", range(1, 5)), casia_b(WITH_BAG_AND_COAT, "cl")),
        (
            views.seen(views.TESTED, "nm", views.ENROLLED_WALKS, [ANGLE]),
            views.probes_beside(ANGLE, "nm"),
        ),
    ]
    figures = [rank_1([(gallery_of(walks), probes)], Method.FUSED) for walks, probes in splits]
    return [each.percent for each in (*figures, next(views.taught([ANGLE])), next(views.mixed()))]


if __name__ == "__main__":
    print("| Without |", " | ".join(COLUMNS), "|\n| --- |" + " ---: |" * len(COLUMNS))
    for part, (module, changes) in WITHOUT.items():
        with patch.multiple(module, **changes):
            print(f"| {part} |", " | ".join(f"{each:.1f}" for each in _figures()), "|", flush=True)
