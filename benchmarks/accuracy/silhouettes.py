"""The protocols on silhouettes: CASIA-B (aligned masks), CASIA-A (raw masks) and KTH (video)."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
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
from gaitway import Gallery, Method, read_walks
from gaitway.gallery import measure_file
from gaitway.measured import Measured, by_subject, fit_passes, measure_passes
from gaitway.parallel import parallel_map
from gaitway.recognition import Index
from gaitway.recognition.silhouettes import aei_ami

METHODS = (Method.FUSED, Method.AEI_AMI)
EVERYBODY = range(1, 125)
WITH_BAG_AND_COAT = range(1, 75)

PAPER_TABLE_1 = {
    3: {10: 71.00, 20: 78.76, 23: 82.00, 30: 79.57},
    4: {10: 76.61, 20: 85.08, 23: 85.89, 30: 74.68},
    5: {10: 82.26, 20: 90.32, 23: 91.13, 30: 87.90},
}
"""Rank-1 by the number of walks enrolled, and by K."""
MOST_UNDER_THE_PAPER = 8


@dataclass(frozen=True)
class Take:
    """`dress` is nm (normal), bg (with a bag) or cl (in a coat)."""

    person: int
    dress: str
    walk: int
    whole: Measured


def take_of(path: Path) -> Take:
    person, dress, walk, _ = path.stem.split("-")
    return Take(int(person), dress, int(walk), measure_file(path, sample_now=dress == "nm"))


@cache
def _casia_b() -> list[Take]:
    return list(parallel_map(take_of, sorted(unpacked("casia-b").glob("*/*.npy"))))


def casia_b(people: Collection[int], dress: str, walks: Collection[int] = range(1, 7)) -> Labelled:
    takes = [take for take in _casia_b() if take.person in people and take.dress == dress]
    return [(str(take.person), take.whole) for take in takes if take.walk in walks]


@cache
def _casia_a() -> dict[Path, Measured]:
    folders = sorted(unpacked("casia-a").glob("*/00_*"))
    return dict(zip(folders, parallel_map(measure_file, folders), strict=True))


def casia_a(walks: Collection[int]) -> Labelled:
    return [
        (at.parent.name, whole) for at, whole in _casia_a().items() if int(at.name[-1]) in walks
    ]


def passes_of(video: Path) -> list[Measured]:
    return [measure_passes([walk]) for walk in read_walks(video)]


@cache
def _gallery(people: range, walks: int) -> Gallery:
    return gallery_of(casia_b(people, "nm", range(1, walks + 1)))


def _ranked(gallery: Gallery, probes: Labelled, least: float | None) -> Iterator[Figure]:
    yield rank_1([(gallery, probes)], Method.FUSED, least)
    yield rank_1([(gallery, probes)], Method.AEI_AMI)


def _paper() -> Iterator[Figure]:
    for walks, published in PAPER_TABLE_1.items():
        splits = [(_gallery(EVERYBODY, walks), casia_b(EVERYBODY, "nm", range(walks + 1, 7)))]
        what, paper = f"rank-1, {walks} walks enrolled", published[aei_ami.STRIPS]
        yield rank_1(splits, Method.FUSED, 99, what)
        least = round(paper - MOST_UNDER_THE_PAPER, 2)
        yield rank_1(splits, Method.AEI_AMI, least, what, f"the paper: {paper:.2f}")


def _table_1() -> Iterator[Figure]:
    method = Method.AEI_AMI
    for walks, published in PAPER_TABLE_1.items():
        enrolled = casia_b(EVERYBODY, "nm", range(1, walks + 1))
        passes = [(subject, each) for subject, whole in enrolled for each in whole.passes]
        probes = list(casia_b(EVERYBODY, "nm", range(walks + 1, 7)))
        for strips, paper in published.items():
            index = Index(fit_passes(passes, [method], {method: aei_ami.spec(strips)}))
            index.put(by_subject(passes))
            hits = sum(
                first.subject == subject
                for subject, probe in probes
                for first in probe.match(index, method, top=1).candidates
            )
            what, beside = f"rank-1, {walks} walks, K = {strips}", f"the paper: {paper:.2f}"
            yield Figure(what, method, 100 * hits / len(probes), len(probes), beside=beside)


def _dressed(dress: str, least: float) -> Iterator[Figure]:
    return _ranked(_gallery(WITH_BAG_AND_COAT, 4), casia_b(WITH_BAG_AND_COAT, dress), least)


def _one_walk() -> Iterator[Figure]:
    for what, dress in (("normal", "nm"), ("bag", "bg"), ("coat", "cl")):
        probes = casia_b(WITH_BAG_AND_COAT, dress, range(2, 7) if dress == "nm" else (1, 2))
        for method in METHODS:
            yield rank_1([(_gallery(WITH_BAG_AND_COAT, 1), probes)], method, what=f"rank-1, {what}")


def _strangers() -> Iterator[Figure]:
    odd, even = EVERYBODY[::2], EVERYBODY[1::2]
    gallery = _gallery(odd, 4)
    for method in METHODS:
        verdicts = Verdicts(method).ask(gallery, casia_b(odd, "nm", (5, 6)), casia_b(even, "nm"))
        yield from verdicts.figures(90 if method == Method.FUSED else None)
    for what, dress in (("bag", "bg"), ("coat", "cl")):
        verdicts = Verdicts(Method.FUSED).ask(gallery, casia_b(odd, dress), casia_b(even, dress))
        yield from verdicts.figures(None, f"{what}: ")


def _passes() -> Iterator[Figure]:
    odd, even = EVERYBODY[::2], EVERYBODY[1::2]
    return several_passes(_gallery(odd, 4), casia_b(odd, "nm", (5, 6)), casia_b(even, "nm"))


def _small_galleries() -> Iterator[Figure]:
    """Ten choices of who is enrolled at each size, with the last walk of everybody else."""
    for size in (1, 2, 5):
        verdicts = Verdicts(Method.FUSED)
        for start in EVERYBODY[:120:12]:
            chosen = range(start, start + size)
            strangers = casia_b(set(EVERYBODY) - set(chosen), "nm", [6])
            verdicts.ask(_gallery(chosen, 3), casia_b(chosen, "nm", (4, 5, 6)), strangers)
        yield from verdicts.figures(None, f"{size} enrolled: ")


def _raw_masks() -> Iterator[Figure]:
    return _ranked(gallery_of(casia_a((1, 2))), casia_a((3, 4)), 90)


@cache
def kth() -> dict[str, list[Measured]]:
    """Returns the passes in each person's video."""
    videos = sorted(unpacked("kth").glob("*.avi"))
    return dict(zip((v.stem for v in videos), parallel_map(passes_of, videos), strict=True))


def _video() -> Iterator[Figure]:
    passes = kth()
    gallery = gallery_of((person, each) for person, own in passes.items() for each in own[:2])
    probes = [(person, each) for person, own in passes.items() for each in own[-2:]]
    yield from _ranked(gallery, probes, 85)
    later = [(person, each) for person, own in passes.items() for each in own[2:]]
    # Each person is followed by a pass of somebody else.
    yield from several_passes(gallery, later, [probes[-1], *probes[1:-1:2]], None, None)


PROTOCOLS: dict[str, Protocol] = {
    "casia-paper": _paper,
    "casia-table-1": _table_1,
    "casia-bag": partial(_dressed, "bg", 99),
    "casia-coat": partial(_dressed, "cl", 93),
    "casia-one-walk": _one_walk,
    "casia-strangers": _strangers,
    "casia-passes": _passes,
    "casia-few": _small_galleries,
    "casia-a": _raw_masks,
    "kth": _video,
}
