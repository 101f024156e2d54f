"""The protocols on galleries that invite wrong names: careless enrolments and odd sources."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from benchmarks.accuracy import silhouettes, skeletons
from benchmarks.accuracy.figures import Figure, Protocol, Verdicts, gallery_of, share
from benchmarks.data import unpacked
from gaitway import Method, read_walks
from gaitway.measured import Measured, measure_passes
from gaitway.parallel import parallel_map

DRAWS = 10
SIZES = (1, 2, 5)
SCENES = ("d1", "d2", "d3", "d4")

ByPerson = Mapping[str, Sequence[Measured]]


def _two_in_one(name: str, own: ByPerson, each_of_two: int, probes: ByPerson) -> Iterator[Figure]:
    """One subject holds the first `each_of_two` walks of two people. The others hold their own."""
    random, mixed, sound = np.random.default_rng(0), [], []
    for size in SIZES:
        verdicts = Verdicts(Method.FUSED)
        for _ in range(DRAWS):
            first, second, *rest = random.permutation(sorted(own)).tolist()
            others, strangers = rest[: size - 1], rest[size - 1 :]
            both = [("both", walk) for p in (first, second) for walk in own[p][:each_of_two]]
            gallery = gallery_of([*both, *_labelled(own, others)])
            verdicts.ask(gallery, [], _labelled(probes, strangers))
            mixed.append(gallery.doubt("both") is not None)
            sound += [gallery.doubt(person) is not None for person in others]
        yield verdicts.share(f"{name}, {size}: strangers named", verdicts.strangers, most=3)
    yield share(f"{name}: flagged", Method.FUSED, mixed, least=90)
    yield share(f"{name}: sound ones flagged", Method.FUSED, sound, most=3)


def _labelled(recordings: ByPerson, people: Sequence[str]) -> list[tuple[str, Measured]]:
    return [(person, each) for person in people for each in recordings.get(person, [])]


def _gist(walks: range, sensors: Sequence[int]) -> ByPerson:
    by_person: dict[str, list[Measured]] = {}
    for take in sorted(skeletons.gist(), key=lambda take: take.walk):
        if take.gait == "normal" and take.walk in walks and take.sensor in sensors:
            by_person.setdefault(str(take.person), []).append(take.whole)
    return by_person


def _all_two_in_one() -> Iterator[Figure]:
    everywhere, enrolled = range(1, 7), range(1, 4)
    probes = _gist(range(4, 7), everywhere)
    yield from _two_in_one("GIST 1+1", _gist(range(1, 3), [1]), 1, probes)
    yield from _two_in_one("GIST 18+18", _gist(enrolled, everywhere), 18, probes)
    # Each video has four walks. Person 8's ends with a fifth pass at a jog.
    walks = {person: passes[:4] for person, passes in silhouettes.kth().items()}
    yield from _two_in_one("KTH 4+4", walks, 4, walks)


@cache
def as_twenty_joints(person: int, walk: int) -> Measured:
    """Writes a GIST walk as 20 unnamed joints, which are read as a Kinect v1's."""
    name = f"human{person}_normal{walk}"
    [read] = read_walks(unpacked("gist") / name / f"{name}_SkeletonData1.csv")
    rows = read.skeletons.joints_m[:, :20].reshape(-1, 60)
    return measure_passes(read_walks("\n".join(",".join(map(str, row)) for row in rows).encode()))


@cache
def scenes() -> dict[str, ByPerson]:
    """Returns the passes of each KTH person, by scene."""
    videos = sorted(unpacked("scenes").glob("*.mp4"))
    by_scene: dict[str, dict[str, list[Measured]]] = {scene: {} for scene in SCENES}
    for video, passes in zip(videos, parallel_map(silhouettes.passes_of, videos), strict=True):
        person, scene = video.stem.split("_")
        by_scene[scene][person] = passes
    return dict(by_scene)


def _lone_source() -> Iterator[Figure]:
    """One or two subjects come from another source than the rest, and so do the strangers."""
    people = [str(person) for person in range(1, 11)]
    twenty = {p: [as_twenty_joints(int(p), walk) for walk in range(1, 7)] for p in people}
    for count in (1, 2):
        verdicts = {method: Verdicts(method) for method in skeletons.METHODS}
        for turn in range(0, len(people), count):
            usual = [t for t in skeletons.kgbd() if (t.person - 1) // 10 == turn and t.walk <= 3]
            odd = people[turn : turn + count]
            first, later = ({p: twenty[p][part] for p in odd} for part in (np.s_[:3], np.s_[3:]))
            walks = [(f"kgbd {t.person}", t.whole) for t in usual] + _labelled(first, odd)
            gallery, strangers = gallery_of(walks), sorted(set(people) - set(odd))
            for each in verdicts.values():
                each.ask(gallery, _labelled(later, odd), _labelled(twenty, strangers))
        for each in verdicts.values():
            yield from each.figures(None, f"tracker, {count}: ", causes=False)

    outdoors, by_scene = scenes()["d1"], Verdicts(Method.FUSED)
    for scene in SCENES[1:]:
        for person in list(scenes()[scene])[::2]:
            # Half of the others are enrolled outdoors, and half are strangers in this scene.
            others = sorted(set(outdoors) - {person})
            own = _labelled(scenes()[scene], [person])
            gallery = gallery_of([*_labelled(outdoors, others[::2]), *own[:-1]])
            by_scene.ask(gallery, own[-1:], _labelled(scenes()[scene], others[1::2]))
    yield from by_scene.figures(None, "scene: ", causes=False)


def _fourth_scene() -> Iterator[Figure]:
    """Nine people are enrolled from three scenes, and all twelve pass in the fourth."""
    yield from _in_a_new_scene(named=True).figures(None)
    unnamed = _in_a_new_scene(named=False)
    yield from unnamed.figures(None, "no camera: ", causes=False)
    # Nothing tells the gallery that this is another camera, so no target is set for this figure.
    yield unnamed.share("no camera: subjects called stranger", unnamed.subjects_called_so)


def _in_a_new_scene(*, named: bool) -> Verdicts:
    def walks(scene: str, people: Sequence[str]) -> list[tuple[str, Measured]]:
        camera = scene if named else None
        return [(person, each.at(camera)) for person, each in _labelled(scenes()[scene], people)]

    people, verdicts = sorted(scenes()["d1"]), Verdicts(Method.FUSED)
    for turn, probed in enumerate(SCENES):
        strangers = people[turn::4]
        known = sorted(set(people) - set(strangers))
        gallery = gallery_of(walk for s in SCENES if s != probed for walk in walks(s, known))
        for subject in gallery.subjects:
            gallery.settle(subject)
        verdicts.ask(gallery, walks(probed, known), walks(probed, strangers))
    return verdicts


PROTOCOLS: dict[str, Protocol] = {
    "two-in-one": _all_two_in_one,
    "lone-source": _lone_source,
    "kth-fourth-scene": _fourth_scene,
}
