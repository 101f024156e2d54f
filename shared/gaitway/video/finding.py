"""Finds the people in each picture: motion proposes where to look, and the person model decides."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import cycle

from av.video.reformatter import VideoReformatter

from gaitway.arrays import Bytes
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.detections import Detection
from gaitway.video.decoding import Picture
from gaitway.video.layout import Layout
from gaitway.video.motion import Motion
from gaitway.video.outlining import outline
from gaitway.video.person_model import PersonModel

SMALLEST_REGION_PX = 24
MOST_REGIONS = 3
# A region in which nobody new was found is left alone for this long.
RETRY_S = 0.3
# What moves may be a part of a body, or a body and its shadow, so several crop sizes take turns.
SEARCH_SIDES = (1.8, 1.35, 2.6)


class PersonFinder:
    """Serves one scene, whose pictures all have one size."""

    def __init__(self, first: Picture, layout: Layout) -> None:
        self._is_hidden = partial(layout.hides, size=first.size)
        self._model = PersonModel()
        self._motion = Motion(first)
        self._scaler = VideoReformatter()
        self._sides = cycle(SEARCH_SIDES)
        self._found: list[Detection] = []
        self._searched: list[tuple[float, Box]] = []

    def find(self, picture: Picture, expected: Sequence[Box]) -> list[Detection]:
        """Looks where people are expected, and then wherever else something moves."""
        self._motion.update(picture)
        rgb = cache(partial(picture.pixels, scaler=self._scaler))
        found = [replace(d, is_still=True) for d in self._found if not self._motion.is_in(d.box)]
        for box in expected:
            if self._motion.is_in(box) and not self._is_hidden(box):
                _add(found, outline(self._model, rgb(), box))
        for region in self._new_regions(picture.time_s, [*self._found, *found]):
            if any(region.overlap(each.box) > 0.8 for each in found):
                continue
            glimpse = outline(self._model, _without(rgb(), found), region, next(self._sides))
            is_new = glimpse is not None and not _is_among(found, glimpse)
            if not (glimpse and is_new and _add(found, outline(self._model, rgb(), glimpse.box))):
                self._searched.append((picture.time_s, region))
        self._found = found
        return found

    def _new_regions(self, time_s: float, known: Sequence[Detection]) -> list[Box]:
        self._searched = [each for each in self._searched if time_s - each[0] < RETRY_S]
        explained = [each.box.padded(0.05 * each.box.height) for each in known]
        regions = [
            region
            for region in self._motion.regions(SMALLEST_REGION_PX, explained)
            if not self._is_hidden(region)
            and not any(_is_alike(region, box) for _, box in self._searched)
        ]
        return regions[:MOST_REGIONS]


def _without(rgb: Bytes, people: Sequence[Detection]) -> Bytes:
    """Paints over the people already found, or the model would rather outline one of them again."""
    painted = rgb.copy()
    for each in people:
        painted[each.box.window()] = 128
    return painted


def _add(found: list[Detection], detection: Detection | None) -> bool:
    if detection is None or _is_among(found, detection):
        return False
    found.append(detection)
    return True


def _is_among(found: Sequence[Detection], detection: Detection) -> bool:
    return any(detection.box.overlap(each.box) > 0.7 for each in found)


def _is_alike(region: Box, searched: Box) -> bool:
    return region.overlap(searched) > 0.2 and region.height < 1.5 * searched.height
