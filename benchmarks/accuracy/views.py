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
from gaitway.parallel import parallel_map
from gaitway.recordings.pictures.masks import read_mask_stack

ANGLES = range(0, 181, 18)
CAMERAS = (0, 54, 90, 144)
DRESSES = {"normal": "nm", "bag": "bg", "coat": "cl"}
ENROLLED_WALKS, PROBE_WALKS = (1, 2, 3, 4), (5, 6)
TEACHERS, TESTED = range(1, 25), range(25, 75)
RESIDENTS, STRANGERS = range(25, 50), range(50, 75)
FPS = 25

VIEWS_TARGETS = {"normal": 68, "bag": 58, "coat": 35}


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
    is_enrolled = take.person in TEACHERS or (take.dress == "nm" and take.walk in ENROLLED_WALKS)
    return measure_file(take.path, walks_in, sample_now=is_enrolled).at(str(take.angle))


@cache
def _measured(people: range, dress: str, walk: int) -> dict[Take, Measured]:
    takes = [take for take in takes_of(people) if (take.dress, take.walk) == (dress, walk)]
    return dict(zip(takes, parallel_map(_measure, takes), strict=True))


def seen(
    people: range, dress: str, walks: Collection[int], angles: Collection[int]
) -> list[tuple[str, Measured]]:
    return [
        (str(take.person), measured)
        for walk in walks
        for take, measured in _measured(
            TEACHERS if people == TEACHERS else TESTED, dress, walk
        ).items()
        if take.person in people and take.angle in angles
    ]


@cache
def enrolled_at(angle: int) -> Gallery:
    return gallery_of(seen(TESTED, "nm", ENROLLED_WALKS, [angle]))


def probes_beside(angle: int, dress: str) -> list[tuple[str, Measured]]:
    return seen(TESTED, dress, PROBE_WALKS if dress == "nm" else (1, 2), set(ANGLES) - {angle})


def teachers() -> list[tuple[str, Measured]]:
    walks = {"nm": (1, 2), "bg": [1], "cl": [1]}
    return [each for dress in walks for each in seen(TEACHERS, dress, walks[dress], ANGLES)]


def _views() -> Iterator[Figure]:
    """Everybody is enrolled from one angle, each in turn, and seen from the other ten."""
    for name, dress in DRESSES.items():
        splits = ((enrolled_at(angle), probes_beside(angle, dress)) for angle in ANGLES)
        yield rank_1(splits, Method.FUSED, VIEWS_TARGETS[name], f"rank-1, {name}")


def taught(angles: Iterable[int] = ANGLES) -> Iterator[Figure]:
    """The same, with 24 more people enrolled from every angle, who also compete as candidates."""
    splits = (
        (gallery_of(teachers() + seen(TESTED, "nm", ENROLLED_WALKS, [at])), probes_beside(at, "nm"))
        for at in angles
    )
    yield rank_1(splits, Method.FUSED, 82, "rank-1, normal")


def _strangers_across() -> Iterator[Figure]:
    """Some people are enrolled at one of the four cameras, and everybody passes the other three."""
    for size in (1, 5, 25):
        verdicts = Verdicts(Method.FUSED)
        for turn, camera in enumerate(CAMERAS):
            people, others = TESTED[6 * turn :][:size], set(CAMERAS) - {camera}
            gallery = gallery_of(seen(people, "nm", ENROLLED_WALKS, [camera]))
            verdicts.ask(gallery, *_own_and_strangers(people, others))
        yield from verdicts.figures(None, f"{size} enrolled: ", causes=False)


def _renamed() -> Iterator[Figure]:
    """People are enrolled with no camera, as before an upgrade. One adds a walk that names it."""
    for size in (3, 10):
        verdicts = Verdicts(Method.FUSED)
        for turn, camera in enumerate(CAMERAS):
            people = TESTED[10 * turn :][:size]
            unnamed = [(s, _unnamed(each)) for s, each in seen(people, "nm", (1, 2, 3), [camera])]
            gallery = gallery_of(unnamed + seen(people[:1], "nm", [4], [camera]))
            verdicts.ask(gallery, *_own_and_strangers(people, [camera]))
        yield from verdicts.figures(None, f"{size} enrolled: ", causes=False)


def _new_door() -> Iterator[Figure]:
    """Twenty people are enrolled from the side, and a few more at a door that strangers pass."""
    for door in sorted(set(CAMERAS) - {90}):
        verdicts, strangers = Verdicts(Method.FUSED), seen(STRANGERS, "nm", PROBE_WALKS, [door])
        for count in (1, 2, 3, 5):
            few = RESIDENTS[20:][:count]
            enrolled = seen(RESIDENTS[:20], "nm", (1, 2), [90]) + seen(few, "nm", (1, 2), [door])
            verdicts.ask(gallery_of(enrolled), seen(few, "nm", PROBE_WALKS, [door]), strangers)
        yield from verdicts.figures(None, f"at {door}°: ", causes=False)


def _unnamed(measured: Measured) -> Measured:
    return Measured([replace(p, signature=p.signature.at(None)) for p in measured.passes], [])


def _own_and_strangers(people: range, cameras: Collection[int]) -> tuple[Labelled, Labelled]:
    probes = seen(TESTED, "nm", PROBE_WALKS, cameras)
    own = [probe for probe in probes if int(probe[0]) in people]
    return own, [probe for probe in probes if int(probe[0]) not in people]


def _named(gallery: Gallery, probes: Labelled, least: float | None = None) -> Iterator[Figure]:
    strangers = seen(STRANGERS, "nm", PROBE_WALKS, CAMERAS)
    return Verdicts(Method.FUSED).ask(gallery, probes, strangers).figures(least)


def site() -> Iterator[Figure]:
    """Everybody is enrolled at all four cameras."""
    gallery = gallery_of(seen(RESIDENTS, "nm", (1, 2), CAMERAS))
    yield from _named(gallery, seen(RESIDENTS, "nm", PROBE_WALKS, CAMERAS), 92)
    coats = seen(RESIDENTS, "cl", (1, 2), CAMERAS)
    yield rank_1([(gallery, coats)], Method.FUSED, 85, "rank-1, coat")


def _site_by_camera() -> Iterator[Figure]:
    """Each camera of the site has a gallery of its own, to show what the others' walks add."""
    verdicts = Verdicts(Method.FUSED)
    for camera in CAMERAS:
        probes = (seen(people, "nm", PROBE_WALKS, [camera]) for people in (RESIDENTS, STRANGERS))
        verdicts.ask(gallery_of(seen(RESIDENTS, "nm", (1, 2), [camera])), *probes)
    return verdicts.figures(None)


def mixed() -> Iterator[Figure]:
    """The people are dealt out to the four cameras, enrolled there and seen at the other three."""
    enrolled, probes, at_home = [], [], {"normal": [], "coat": []}
    for turn, home in enumerate(CAMERAS):
        people = RESIDENTS[turn :: len(CAMERAS)]
        enrolled += seen(people, "nm", ENROLLED_WALKS, [home])
        probes += seen(people, "nm", PROBE_WALKS, set(CAMERAS) - {home})
        at_home["normal"] += seen(people, "nm", PROBE_WALKS, [home])
        at_home["coat"] += seen(people, "cl", (1, 2), [home])
    gallery = gallery_of(enrolled)
    yield rank_1([(gallery, probes)], Method.FUSED, 60)
    yield from _named(gallery, probes)
    for dress, walks in at_home.items():
        yield rank_1([(gallery, walks)], Method.FUSED, what=f"rank-1 at their own, {dress}")


PROTOCOLS: dict[str, Protocol] = {
    "casia-views": _views,
    "casia-taught": taught,
    "casia-site": site,
    "casia-one-camera": _site_by_camera,
    "casia-mixed": mixed,
    "casia-across": _strangers_across,
    "casia-renamed": _renamed,
    "casia-new-door": _new_door,
}
