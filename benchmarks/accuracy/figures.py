"""What protocols are made of: labelled recordings, galleries, and figures with their targets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle

import numpy as np

from gaitway import Gallery, Method, Verdict
from gaitway.evaluation.metrics import cmc, rank_of
from gaitway.measured import Measured, Pass
from gaitway.recognition import Cause

RANKS = 10

Labelled = Iterable[tuple[str, Measured]]
"""Recordings, each with its subject."""


@dataclass(frozen=True)
class Figure:
    """`percent` must be at least `least` and at most `most`, where they are given.

    beside: what to print with it, such as a published figure.
    curve: rank-1 to rank-10, for the plot.
    """

    what: str
    method: str
    percent: float
    probes: int
    least: float | None = None
    most: float | None = None
    beside: str = ""
    curve: Sequence[float] = field(default=(), repr=False)

    @property
    def is_met(self) -> bool:
        return (self.least or 0) <= self.percent <= (100 if self.most is None else self.most)


Protocol = Callable[[], Iterator[Figure]]


def gallery_of(recordings: Labelled) -> Gallery:
    """An unusable recording is left out, and its subject's probes still count."""
    gallery = Gallery()
    for subject, measured in recordings:
        if measured.passes:
            gallery.enroll(subject, measured)
    return gallery


def rank_1(
    splits: Iterable[tuple[Gallery, Labelled]],
    method: Method,
    least: float | None = None,
    what: str = "rank-1",
    beside: str = "",
) -> Figure:
    """Over the probes of all the splits. A refused probe is a miss."""
    ranks = [
        rank_of(subject, gallery.match(probe, method, RANKS))
        for gallery, probes in splits
        for subject, probe in probes
    ]
    curve = (100 * cmc(np.array(ranks), RANKS)).tolist()
    return Figure(what, method, curve[0], len(ranks), least, beside=beside, curve=curve)


def share(
    what: str, method: str, hits: list[bool], least: float | None = None, most: float | None = None
) -> Figure:
    return Figure(what, method, 100 * sum(hits) / len(hits), len(hits), least, most)


@dataclass
class Verdicts:
    """Tallies results. A stranger's probe may be named; a subject's named rightly or wrongly.
    Either may get the cause `stranger`."""

    method: Method
    strangers: list[bool] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)
    wrong: list[bool] = field(default_factory=list)
    strangers_called_so: list[bool] = field(default_factory=list)
    subjects_called_so: list[bool] = field(default_factory=list)

    def ask(self, gallery: Gallery, enrolled: Labelled, strangers: Labelled = ()) -> "Verdicts":
        for subject, probe in enrolled:
            result = gallery.match(probe, self.method, top=1)
            self.right.append(result.subject == subject)
            self.wrong.append(result.subject not in (None, subject))
            self.subjects_called_so.append(result.cause == Cause.STRANGER)
        for _, probe in strangers:
            result = gallery.match(probe, self.method, top=1)
            self.strangers.append(result.verdict == Verdict.MATCH)
            self.strangers_called_so.append(result.cause == Cause.STRANGER)
        return self

    def figures(
        self, least_right: float | None, prefix: str = "", *, causes: bool = True
    ) -> Iterator[Figure]:
        yield self.share(f"{prefix}strangers named", self.strangers, most=3)
        yield self.share(f"{prefix}named rightly", self.right, least=least_right)
        yield self.share(f"{prefix}named wrongly", self.wrong, most=1)
        if causes and self.method == Method.FUSED:
            yield self.share(f"{prefix}subjects called stranger", self.subjects_called_so, most=3)
            called_so = self.share(f"{prefix}strangers called so", self.strangers_called_so)
            yield replace(called_so, beside="the aim: 70")

    def share(
        self, what: str, hits: list[bool], least: float | None = None, most: float | None = None
    ) -> Figure:
        return share(what, self.method, hits, least, most)


def several_passes(
    gallery: Gallery,
    own: Labelled,
    others: Labelled,
    least: float | None = 93,
    most: float | None = 5,
) -> Iterator[Figure]:
    """All of each subject's recordings as one probe; then with somebody else's, each in turn."""
    together: dict[str, list[Pass]] = {}
    for subject, measured in own:
        together.setdefault(subject, []).extend(measured.passes)
    alone = [(subject, Measured(passes, [])) for subject, passes in together.items() if passes]
    followed = [
        ("", Measured(first.passes + other.passes, []))
        for (_, first), (_, other) in zip(cycle(alone), others)
        if other.passes
    ]
    verdicts = Verdicts(Method.FUSED).ask(gallery, alone, followed)
    yield verdicts.share("named rightly", verdicts.right, least=least)
    yield verdicts.share("named with another's pass", verdicts.strangers, most=most)
