"""The protocols on skeletons: KGBD (Kinect v1, 100 people) and GIST (Kinect v2, 10 people)."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from benchmarks.accuracy.figures import (
    Figure,
    Labelled,
    Protocol,
    Verdicts,
    gallery_of,
    rank_1,
    several_passes,
)
from benchmarks.data import unpacked
from gaitway import Gallery, Method, Walk, read_walks
from gaitway.gallery import measure_file
from gaitway.measured import Measured, measure_passes, no_samples
from gaitway.parallel import parallel_map

METHODS = (Method.FUSED, Method.NAMBIAR)
ENROLLED_WALKS = 3
CUT_FRAMES = 60
NEAR_POINTS = 15
"""An expected miss rate counts as near within this many points: 20 people give no better."""
SENSORS = frozenset(range(1, 7))

Splits = list[tuple[Gallery, Labelled]]


@dataclass(frozen=True)
class Take:
    """One file. `cuts` are three stretches of 2 s from it."""

    person: int
    walk: int
    whole: Measured
    cuts: tuple[Measured, ...] = ()
    gait: str = "normal"
    sensor: int = 0


def _kgbd_take(path: Path) -> Take:
    person, number = int(path.parent.name.removeprefix("Person")), int(path.stem)
    walks = read_walks(path)
    whole = measure_passes(walks) if number <= ENROLLED_WALKS else measure_passes(walks, no_samples)
    walk = Walk.of(frames for each in walks for frames in each.parts)
    starts = [len(walk.skeletons) * quarter // 4 for quarter in (1, 2, 3)]
    cuts = (Walk(walk.skeletons[start : start + CUT_FRAMES]) for start in starts)
    return Take(person, number, whole, tuple(map(_probe, cuts)))


def _probe(walk: Walk) -> Measured:
    return measure_passes([walk], no_samples)


def _gist_take(path: Path) -> Take:
    name = re.fullmatch(r"human(\d+)_(\D+)(\d+)_SkeletonData(\d)", path.stem)
    person, gait, number, sensor = int(name[1]), name[2], int(name[3]), int(name[4])
    whole = measure_file(path, sample_now=gait == "normal" and number <= ENROLLED_WALKS)
    return Take(person, number, whole, gait=gait, sensor=sensor)


@cache
def kgbd() -> list[Take]:
    return list(parallel_map(_kgbd_take, sorted(unpacked("kgbd").glob("*/*.txt"))))


@cache
def gist() -> list[Take]:
    return list(parallel_map(_gist_take, sorted(unpacked("gist").glob("*/*.csv"))))


def _wholes(takes: Collection[Take]) -> Labelled:
    return [(str(take.person), take.whole) for take in takes]


def _cuts(takes: Collection[Take]) -> Labelled:
    return [(str(take.person), cut) for take in takes for cut in take.cuts]


@cache
def _kgbd_gallery(walks: int, odd_only: bool = False) -> Gallery:
    takes = [take for take in kgbd() if take.walk <= walks and (take.person % 2 or not odd_only)]
    return gallery_of(_wholes(takes))


def _kgbd_split(walks: int, probes_of: Callable[[list[Take]], Labelled]) -> Splits:
    return [(_kgbd_gallery(walks), probes_of([take for take in kgbd() if take.walk > walks]))]


def _gist_normal(enrolled: bool, sensors: Collection[int] = SENSORS) -> list[Take]:
    takes = [take for take in gist() if take.gait == "normal" and take.sensor in sensors]
    return [take for take in takes if (take.walk <= ENROLLED_WALKS) == enrolled]


@cache
def _gist_gallery(sensors: frozenset[int]) -> Gallery:
    return gallery_of(_wholes(_gist_normal(True, sensors)))


def _gist_splits(pairs: list[tuple[frozenset[int], frozenset[int]]]) -> Splits:
    """Each pair is the sensors that enrol, and those that probe."""
    return [(_gist_gallery(own), _wholes(_gist_normal(False, other))) for own, other in pairs]


def _ranked(
    splits: Callable[[], Splits], fused: float, nambiar: float | None = None
) -> Iterator[Figure]:
    for method, least in zip(METHODS, (fused, nambiar), strict=True):
        yield rank_1(splits(), method, least)


def _gist_changed() -> Iterator[Figure]:
    gallery, limps = _gist_gallery(SENSORS), _wholes([t for t in gist() if t.gait != "normal"])
    yield from _ranked(lambda: [(gallery, limps)], 85)
    for method in METHODS:
        verdicts = Verdicts(method).ask(gallery, limps)
        yield verdicts.share("named wrongly", verdicts.wrong, most=3)


def _kgbd_strangers(probes_of: Callable[[list[Take]], Labelled], least: float) -> Iterator[Figure]:
    enrolled = [take for take in kgbd() if take.person % 2 and take.walk > ENROLLED_WALKS]
    strangers = [take for take in kgbd() if not take.person % 2]
    gallery = _kgbd_gallery(ENROLLED_WALKS, odd_only=True)
    for method in METHODS:
        verdicts = Verdicts(method).ask(gallery, probes_of(enrolled), probes_of(strangers))
        yield from verdicts.figures(least if method == Method.FUSED else None)


def _gist_strangers() -> Iterator[Figure]:
    """Ten choices of who is enrolled, at each size: each person, with the next ones in a ring."""
    first, later = _gist_normal(True), _gist_normal(False)
    people = sorted({take.person for take in first})
    for size, least in ((1, None), (2, None), (5, 80)):
        tallies = [Verdicts(method) for method in METHODS]
        for start in range(len(people)):
            chosen = (people + people)[start : start + size]
            gallery = gallery_of(_wholes([take for take in first if take.person in chosen]))
            enrolled = _wholes([take for take in later if take.person in chosen])
            strangers = _wholes([take for take in first + later if take.person not in chosen])
            for verdicts in tallies:
                verdicts.ask(gallery, enrolled, strangers)
        for verdicts in tallies:
            target = least if verdicts.method == Method.FUSED else None
            yield from verdicts.figures(target, f"{size} enrolled: ")


def _kgbd_passes() -> Iterator[Figure]:
    fourth = [take for take in kgbd() if take.walk == ENROLLED_WALKS + 1]
    own, strangers = (_cuts([t for t in fourth if t.person % 2 == odd]) for odd in (1, 0))
    return several_passes(_kgbd_gallery(ENROLLED_WALKS, odd_only=True), own, strangers)


def _kgbd_expected() -> Iterator[Figure]:
    """Sets the misses that the model expects beside those that later walks then meet."""
    for people in (range(1, 21), range(21, 61), range(1, 101)):
        takes = [take for take in kgbd() if take.person in people]
        gallery = gallery_of(_wholes([take for take in takes if take.walk <= ENROLLED_WALKS]))
        later, expected = [t for t in takes if t.walk > ENROLLED_WALKS], gallery.expectations()[0]
        for length, probes, rate in (
            ("short", _cuts(later), expected.miss_rate_short),
            ("long", _wholes(later), expected.miss_rate_long),
        ):
            verdicts = Verdicts(Method.FUSED).ask(gallery, probes)
            missed = [not (r or w) for r, w in zip(verdicts.right, verdicts.wrong, strict=True)]
            what, near = f"{len(people)} enrolled: {length} missed", 100 * rate
            figure = verdicts.share(
                what, missed, round(max(near - NEAR_POINTS, 0)), round(near + NEAR_POINTS)
            )
            yield replace(figure, beside=f"expected: {near:.1f}")


_ONE = [frozenset([sensor]) for sensor in sorted(SENSORS)]

PROTOCOLS: dict[str, Protocol] = {
    "kgbd-walk": partial(_ranked, lambda: _kgbd_split(ENROLLED_WALKS, _wholes), 99, 95),
    "kgbd-one-walk": partial(_ranked, lambda: _kgbd_split(1, _wholes), 92),
    "kgbd-2s": partial(_ranked, lambda: _kgbd_split(ENROLLED_WALKS, _cuts), 96),
    "gist-same": partial(_ranked, lambda: _gist_splits([(s, s) for s in _ONE]), 99.5),
    "gist-pseudo": partial(_ranked, lambda: _gist_splits([(SENSORS, SENSORS)]), 99.5),
    "gist-quasi": partial(_ranked, lambda: _gist_splits([(SENSORS - s, s) for s in _ONE]), 99.5),
    "gist-full": partial(_ranked, lambda: _gist_splits([(s, SENSORS - s) for s in _ONE]), 98, 85.5),
    "gist-changed": _gist_changed,
    "kgbd-strangers": partial(_kgbd_strangers, _wholes, 85),
    "kgbd-strangers-2s": partial(_kgbd_strangers, _cuts, 78),
    "kgbd-expected": _kgbd_expected,
    "gist-strangers": _gist_strangers,
    "kgbd-passes": _kgbd_passes,
}
