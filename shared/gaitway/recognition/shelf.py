"""The enrolled walks of one kind, laid out for each of its methods, with that kind's fits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from gaitway.recognition.fusion import anchored
from gaitway.recognition.kinds import KINDS
from gaitway.recognition.model import Fitted
from gaitway.recognition.recipe import Comparison, Part
from gaitway.recognition.results import Method
from gaitway.recognition.search.templates import TemplateTable
from gaitway.recognition.verdict import UNSEEN, Finding


class Shelf:
    def __init__(self, kind: str, fits: dict[Method, Fitted]) -> None:
        self.fits = fits
        self.tables = {
            method: recipe.table(fits[method].parameters if method in fits else None)
            for method, recipe in KINDS[kind].recipes.items()
        }
        self._in_fit: dict[str, int] = {}

    @property
    def templates(self) -> TemplateTable:
        return cast(TemplateTable, self.tables[Method.FUSED])

    def add(self, subjects: Sequence[str], parts: Sequence[Part]) -> None:
        for table in self.tables.values():
            table.add(subjects, [part.features for part in parts])
        seen = next((fitted.walks for fitted in self.fits.values()), {})
        for subject, part in zip(subjects, parts, strict=True):
            if (fingerprint := part.fingerprint()) in seen:
                self._in_fit[subject] = seen[fingerprint]

    def remove(self, subject: str) -> None:
        self._in_fit.pop(subject, None)
        for table in self.tables.values():
            table.remove(subject)

    def anchor(self, method: Method, probe: Sequence[Part], needed: float) -> float:
        """The distance at which this probe has the evidence needed."""
        if method not in self.fits:
            return 0
        return self.fits[method].calibration.tail(_duration_s(probe)).distance_for(needed)

    def finding(
        self, method: Method, probe: Sequence[Part], comparison: Comparison, anchor: float | None
    ) -> Finding:
        if anchor is not None:
            comparison = replace(comparison, ranges=anchored(comparison.ranges, anchor))
        numbers = [self._in_fit.get(subject, UNSEEN) for subject in comparison.subjects]
        return Finding(comparison, self.fits.get(method), numbers, _duration_s(probe))

    def own_evidence(self, method: Method, walk: Part, subject: str) -> float | None:
        """That the walk is this subject's; None where there is nothing to go by.

        It goes by the plain distance. The cautions that guard a name would make a doubt cry wolf.
        """
        if method not in self.fits or subject not in self.templates.rows:
            return None
        distance = np.array(self.tables[method].distance(walk.features, subject))
        return float(self.fits[method].calibration.tail(walk.duration_s).evidence(distance))


def _duration_s(probe: Sequence[Part]) -> float:
    return sum(part.duration_s for part in probe)
