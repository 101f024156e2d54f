"""The protocols on real video: KTH in four scenes, and a high outdoor camera (`vtest`)."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from benchmarks.accuracy.figures import Figure, Labelled, Protocol, Verdicts, gallery_of, rank_1
from benchmarks.data import unpacked
from gaitway import Method, Walk
from gaitway.gallery import measure_file
from gaitway.measured import measure_passes
from gaitway.parallel import parallel_map
from gaitway.recordings.pictures.video import survey_file
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.tracking import TrackedFrame, masks_of

TARGETS = {"kth-scenes": (90, 50), "vtest": (80, 40)}
"""Rank-1, and named rightly."""
ENROLLED = "abcdef"
ENROLLED_BEFORE_S = 40
HALF_A_FRAME_S = 0.05


@dataclass(frozen=True)
class Point:
    """A model-labelled point on a person's body."""

    person: str
    time_s: float
    x_px: float
    y_px: float


def _recognised(name: str, enrolled: Labelled, probes: Labelled) -> Iterator[Figure]:
    gallery, (ranked, named) = gallery_of(enrolled), TARGETS[name]
    yield rank_1([(gallery, probes)], Method.FUSED, ranked)
    verdicts = Verdicts(Method.FUSED).ask(gallery, probes)
    yield verdicts.share("named rightly", verdicts.right, least=named)
    yield verdicts.share("named wrongly", verdicts.wrong, most=1)
    yield verdicts.share("subjects called stranger", verdicts.subjects_called_so)


def _scenes() -> Iterator[Figure]:
    """Each person is enrolled from the first outdoor video, and the other videos are probes."""
    videos = sorted(unpacked("scenes").glob("*.mp4"))
    enrolled, probes = [], []
    for video, measured in zip(videos, parallel_map(measure_file, videos), strict=True):
        person, scene = video.stem.split("_")
        (enrolled if scene == "d1" else probes).append((person, measured))
    yield _none_of("refused", [not measured.passes for _, measured in probes])
    yield from _recognised("kth-scenes", enrolled, probes)


@cache
def _vtest() -> tuple[list[list[TrackedFrame]], list[tuple[Point, int | None]]]:
    """Returns the tracks, and each labelled point with the index of the track that holds it."""
    folder = unpacked("vtest")
    tracks = survey_file(folder / "vtest.avi").passes
    with (folder / "people.csv").open(newline="") as file:
        _, *rows = csv.reader(file)
    points = [Point(person, *map(float, numbers)) for person, *numbers in rows]
    return tracks, [(point, _holder(point, tracks)) for point in points]


def _holder(point: Point, tracks: list[list[TrackedFrame]]) -> int | None:
    """Of the boxes that hold the point in its own frame, the one whose middle is nearest."""
    boxes = {
        index: box
        for index, track in enumerate(tracks)
        for frame in track
        if abs(frame.time_s - point.time_s) < HALF_A_FRAME_S
        for box in [Box.at(*frame.silhouette.box_px)]
        if box.left <= point.x_px <= box.right and box.top <= point.y_px <= box.bottom
    }
    return min(boxes, key=lambda index: abs(boxes[index].x - point.x_px), default=None)


def _people_by_track() -> dict[int, set[str]]:
    people = defaultdict(set)
    for point, index in _vtest()[1]:
        if index is not None:
            people[index].add(point.person)
    return dict(sorted(people.items()))


def _tracks() -> Iterator[Figure]:
    held = [index is not None for _, index in _vtest()[1]]
    yield Figure("points in a track's box", "", 100 * sum(held) / len(held), len(held), least=95)
    yield _none_of("tracks with two people", [len(p) > 1 for p in _people_by_track().values()])


def _identities() -> Iterator[Figure]:
    """Tracks that start in the first 40 s are enrolled, or else a person's first. Each later
    track is one probe."""
    tracks, enrolled, probes = _vtest()[0], [], []
    for index, people in _people_by_track().items():
        if (person := min(people)) in ENROLLED:
            is_first = person not in dict(enrolled)
            is_early = tracks[index][0].time_s < ENROLLED_BEFORE_S
            measured = measure_passes([Walk(masks=masks_of(tracks[index]))])
            (enrolled if is_first or is_early else probes).append((person, measured))
    return _recognised("vtest", enrolled, probes)


def _none_of(what: str, faults: list[bool]) -> Figure:
    return Figure(what, "", 100 * sum(faults) / len(faults), len(faults), most=0)


PROTOCOLS: dict[str, Protocol] = {
    "kth-scenes": _scenes,
    "vtest-tracks": _tracks,
    "vtest": _identities,
}
