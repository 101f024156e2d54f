"""The protocols across camera angles, on CASIA-B's eleven views (`casia-views`)."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.accuracy.figures import Figure, Labelled, Protocol, Verdicts, gallery_of, rank_1
from benchmarks.data import unpacked
from gaitway import Gallery, Method, Walk
from gaitway.gallery import measure_file
from gaitway.measured import Measured
from gaitway.recordings.pictures.masks import read_mask_stack

ANGLES = range(0, 181, 18)
CAMERAS = (0, 54, 90, 144)
DRESSES = {"normal": "nm", "bag": "bg", "coat": "cl"}
ENROLLED_WALKS, PROBE_WALKS = (1, 2, 3, 4), (5, 6)
TEACHERS, TESTED = range(1, 25), range(25, 75)
RESIDENTS, STRANGERS = range(25, 50), range(50, 75)
FPS = 25

# The figures that a network for gait is to reach. They are shown, not required.
VIEWS_AIMS = {"normal": 68, "bag": 58, "coat": 35}
TAUGHT_AIM, SITE_NAMED_AIM, SITE_COAT_AIM, MIXED_AIM = 82, 92, 85, 60


@dataclass(frozen=True)
class Take:
    """One walk from one angle. `dress` is nm (normal), bg (with a bag) or cl (in a coat)."""

    path: Path
    person: int
    dress: str
    walk: int
    angle: int


@cache
def takes_of(people: Iterable[int]) -> list[Take]:
    folder = unpacked("casia-views")
    return [
        Take(path, person, dress, int(walk), int(angle))
        for person in people
        for path in sorted(folder.glob(f"{person:03}/*.npy"))
        for _, dress, walk, angle in [path.stem.split("-")]
    ]


def walks_in(path: Path) -> list[Walk]:
    """The files hold eight pixels in a byte."""
    return read_mask_stack(np.unpackbits(np.load(path), axis=2).view(bool), FPS, None)


def _measure(take: Take) -> Measured:
    """The recording's camera is its angle."""
    is_enrolled = take.walk == 1 if take.person in TEACHERS else False
    is_enrolled |= take.dress == "nm" and take.walk in ENROLLED_WALKS
    return measure_file(take.path, walks_in, sample_now=is_enrolled).at(str(take.angle))


@cache
def _measured(people: range, dress: str, walk: int, angle: int) -> list[tuple[str, Measured]]:
    takes = [t for t in takes_of(people) if (t.dress, t.walk, t.angle) == (dress, walk, angle)]
    return [(str(t.person), each) for t, each in zip(takes, map(_measure, takes), strict=True)]


def _seen(
    people: range, dress: str, walks: Collection[int], angles: Iterable[int]
) -> list[tuple[str, Measured]]:
    return [each for at in angles for walk in walks for each in _measured(people, dress, walk, at)]


def _aimed(splits: Iterable[tuple[Gallery, Labelled]], what: str, aim: int) -> Figure:
    return rank_1(splits, Method.FUSED, what=what, beside=f"the aim: {aim}")


def _probes_beside(angle: int, dress: str) -> Labelled:
    others = [other for other in ANGLES if other != angle]
    return _seen(TESTED, dress, PROBE_WALKS if dress == "nm" else (1, 2), others)


def _views() -> Iterator[Figure]:
    """Everybody is enrolled from one angle, each in turn, and seen from the other ten."""
    galleries = {at: gallery_of(_seen(TESTED, "nm", ENROLLED_WALKS, [at])) for at in ANGLES}
    for name, dress in DRESSES.items():
        splits = ((gallery, _probes_beside(at, dress)) for at, gallery in galleries.items())
        yield _aimed(splits, f"rank-1, {name}", VIEWS_AIMS[name])


def _taught() -> Iterator[Figure]:
    """The same, with 24 more people enrolled from every angle, who also compete as candidates."""
    teachers = [
        each
        for dress, walks in (("nm", (1, 2)), ("bg", [1]), ("cl", [1]))
        for each in _seen(TEACHERS, dress, walks, ANGLES)
    ]
    splits = (
        (gallery_of(teachers + _seen(TESTED, "nm", ENROLLED_WALKS, [at])), _probes_beside(at, "nm"))
        for at in ANGLES
    )
    yield _aimed(splits, "rank-1, normal", TAUGHT_AIM)


def _named(gallery: Gallery, probes: Labelled, beside: str = "") -> Iterator[Figure]:
    strangers = _seen(STRANGERS, "nm", PROBE_WALKS, CAMERAS)
    verdicts = Verdicts(Method.FUSED).ask(gallery, probes, strangers)
    for figure in verdicts.figures(None):
        yield replace(figure, beside=beside) if figure.what == "named rightly" else figure


def _site() -> Iterator[Figure]:
    """Everybody is enrolled at all four cameras."""
    gallery = gallery_of(_seen(RESIDENTS, "nm", (1, 2), CAMERAS))
    probes = _seen(RESIDENTS, "nm", PROBE_WALKS, CAMERAS)
    yield from _named(gallery, probes, f"the aim: {SITE_NAMED_AIM}")
    coats = _seen(RESIDENTS, "cl", (1, 2), CAMERAS)
    yield _aimed([(gallery, coats)], "rank-1, coat", SITE_COAT_AIM)


def _mixed() -> Iterator[Figure]:
    """The people are dealt out to the four cameras, enrolled there and seen at the other three."""
    enrolled, probes = [], []
    for turn, home in enumerate(CAMERAS):
        people, others = RESIDENTS[turn :: len(CAMERAS)], set(CAMERAS) - {home}
        enrolled += _seen(people, "nm", ENROLLED_WALKS, [home])
        probes += _seen(people, "nm", PROBE_WALKS, sorted(others))
    gallery = gallery_of(enrolled)
    yield _aimed([(gallery, probes)], "rank-1", MIXED_AIM)
    yield from _named(gallery, probes)


PROTOCOLS: dict[str, Protocol] = {
    "casia-views": _views,
    "casia-taught": _taught,
    "casia-site": _site,
    "casia-mixed": _mixed,
}
