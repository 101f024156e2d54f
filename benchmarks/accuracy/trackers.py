"""Real MediaPipe world landmarks, from the videos of twelve people in four scenes."""

import io
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.accuracy.figures import Figure, Protocol, Verdicts, gallery_of, rank_1
from benchmarks.data import cache_folder, unpacked
from benchmarks.speed.video import FPS, _peer_python
from gaitway import GaitwayError, Method, read_walks
from gaitway.measured import Measured, measure_passes

GAP_FRAMES = 12
"""A longer absence of the walker divides a video into passes."""
PROGRAM = """
import sys, cv2, mediapipe, numpy
pose, video, frames = mediapipe.solutions.pose.Pose(), cv2.VideoCapture(sys.argv[1]), []
while (read := video.read())[0]:
    found = pose.process(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)).pose_world_landmarks
    frames.append([[p.x, p.y, p.z] for p in found.landmark] if found else [[numpy.nan] * 3] * 33)
numpy.save(sys.argv[2], frames)
"""

Passes = list[tuple[str, str, int, Measured]]
"""Each pass with its person, its scene and its number in that video."""


def mediapipe() -> Iterator[Figure]:
    """Two passes of one scene are enrolled, and all other passes probe."""
    passes = _passes()
    people = sorted({person for person, *_ in passes})
    enrolled = [(p, m) for p, scene, number, m in passes if scene == "d1" and number < 2]
    same = [(p, m) for p, scene, number, m in passes if scene == "d1" and number >= 2]
    other = [(p, m) for p, scene, _, m in passes if scene != "d1"]
    everybody = gallery_of(enrolled)
    yield rank_1([(everybody, same)], Method.FUSED, what="rank-1, same scene")
    yield rank_1([(everybody, other)], Method.FUSED, what="rank-1, other scenes")
    for size in (1, 6):
        verdicts = Verdicts(Method.FUSED)
        for start in range(0, len(people), size):
            held = people[start : start + size]
            verdicts.ask(
                gallery_of(each for each in enrolled if each[0] in held),
                [each for each in same + other if each[0] in held],
                [each for each in enrolled + same + other if each[0] not in held],
            )
        yield from verdicts.figures(None, f"{size} enrolled: ", causes=False)


def _passes() -> Passes:
    passes = []
    for video in sorted(unpacked("scenes").glob("*.mp4")):
        landmarks, (person, scene) = _landmarks(video), video.stem.split("_")
        seen = np.flatnonzero(np.isfinite(landmarks[:, 0, 0]))
        for number, run in enumerate(
            np.split(seen, np.flatnonzero(np.diff(seen) > GAP_FRAMES) + 1)
        ):
            passes.append((person, scene, number, _measured(landmarks[run[0] : run[-1] + 1])))
    return passes


def _measured(landmarks: np.ndarray) -> Measured:
    np.save(file := io.BytesIO(), landmarks)
    try:
        return measure_passes(read_walks(file.getvalue(), fps=FPS))
    except GaitwayError as refusal:
        return Measured([], [refusal])


def _landmarks(video: Path) -> np.ndarray:
    """Runs MediaPipe itself, once for each video."""
    path = cache_folder() / "mediapipe-landmarks" / f"{video.stem}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            [_peer_python(), "-c", PROGRAM, video, path], check=True, capture_output=True
        )
    return np.load(path)


PROTOCOLS: dict[str, Protocol] = {"mediapipe": mediapipe}
