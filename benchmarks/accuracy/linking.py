"""The protocols with nobody enrolled: recordings are sorted into people by `gaitway.group`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import gaitway
from benchmarks.accuracy import silhouettes, skeletons, views
from benchmarks.accuracy.figures import Figure, Protocol, share
from benchmarks.data import unpacked
from gaitway import Method, Walk, read_walks
from gaitway.gallery import Reader, measure_file
from gaitway.measured import Measured
from gaitway.parallel import parallel_map

Recordings = list[tuple[int, Measured]]
"""Each with its person, which only the figures look at."""


def _middle_frames(path: Path) -> list[Walk]:
    whole = Walk.of(frames for each in read_walks(path) for frames in each.parts).skeletons
    start = max(len(whole) - skeletons.CUT_FRAMES, 0) // 2
    return [Walk(whole[start : start + skeletons.CUT_FRAMES])]


def kgbd(people: Collection[int] = range(1, 51), read: Reader = read_walks) -> Recordings:
    folder = unpacked("kgbd")
    paths = {path: n for n in people for path in sorted(folder.glob(f"Person{n:03}/*.txt"))}
    measured = parallel_map(partial(measure_file, read=read), list(paths))
    return list(zip(paths.values(), measured, strict=True))


def kgbd_2s(people: Collection[int] = range(1, 51)) -> Recordings:
    return kgbd(people, _middle_frames)


def gist() -> Recordings:
    return [
        (take.person, take.whole.at(str(take.sensor)))
        for take in skeletons.gist()
        if take.gait == "normal" and take.sensor == (take.walk + take.person) % 6 + 1
    ]


def casia(people: Collection[int] = range(25, 75)) -> Recordings:
    return [(int(person), measured) for person, measured in silhouettes.casia_b(people, "nm")]


def casia_views(people: Collection[int] = range(25, 50)) -> Recordings:
    takes = [t for t in views.takes_of(people) if t.dress == "nm" and t.angle == 54 + 18 * t.walk]
    measured = parallel_map(partial(measure_file, read=views.walks_in), [t.path for t in takes])
    return [(t.person, each.at(str(t.angle))) for t, each in zip(takes, measured, strict=True)]


def pair_figures(
    people: Sequence[int], groups: Sequence[int | None], precision: int, recall: int
) -> Iterator[Figure]:
    """Over all pairs of recordings. An unusable recording's own pairs count as missed."""
    first, second = np.triu_indices(len(people), 1)
    walkers, found = np.array(people), np.array(groups, float)
    is_own, is_linked = walkers[first] == walkers[second], found[first] == found[second]
    yield share("precision", Method.FUSED, is_own[is_linked].tolist() or [False], precision)
    yield share("recall", Method.FUSED, is_linked[is_own].tolist(), recall)


def _grouped(
    recordings: Callable[[], Recordings], rank_1: int, precision: int, recall: int
) -> Iterator[Figure]:
    people, measured = zip(*recordings(), strict=True)
    lines = gaitway.group(measured)
    hits = [bool(line.nearest) and people[line.nearest[0]] == people[line.path] for line in lines]
    yield share("rank-1", Method.FUSED, hits, rank_1)
    yield from pair_figures(people, [line.group for line in lines], precision, recall)


PROTOCOLS: dict[str, Protocol] = {
    "link-kgbd": partial(_grouped, kgbd, 98, 97, 80),
    "link-kgbd-2s": partial(_grouped, kgbd_2s, 85, 97, 25),
    "link-gist": partial(_grouped, gist, 98, 97, 85),
    "link-casia": partial(_grouped, casia, 99, 97, 85),
    "link-casia-views": partial(_grouped, casia_views, 85, 95, 40),
}
