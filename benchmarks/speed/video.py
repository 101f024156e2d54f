"""Video to walks: beside MediaPipe's Pose solution, beside real time, and beside decoding alone.

Every figure is processor time, over all threads, for each frame of the video.
"""

import subprocess
import tempfile
import time
import venv
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.data import cache_folder, unpacked
from benchmarks.speed.rows import Row
from gaitway.recordings.pictures.video import survey_file
from gaitway.video.decoding import read_pictures

FPS = 25
KTH_VIDEOS = 3
ROUNDS = 3
# MediaPipe 0.10.21 needs NumPy 1, so it gets an environment of its own, without what it never uses.
PEER = "mediapipe==0.10.21"
PEER_NEEDS = ["numpy<2", "protobuf<5", "absl-py", "attrs", "matplotlib", "opencv-python-headless"]
PEER_PROGRAM = """
import sys, time, cv2, mediapipe
cv2.setNumThreads(1)
pose = mediapipe.solutions.pose.Pose(enable_segmentation=True)
video, start_s = cv2.VideoCapture(sys.argv[1]), time.process_time()
while (read := video.read())[0]:
    pose.process(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB))
print(time.process_time() - start_s)
"""


def rows() -> Iterator[Row]:
    cv2.setNumThreads(1)
    videos = sorted(unpacked("kth").glob("*.avi"))[:KTH_VIDEOS]
    kth = [picture.pixels() for video in videos for picture in read_pictures(video)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "video.mp4")

        frames = _save(path, (cv2.resize(picture, (640, 480)) for picture in kth))
        peer = [_peer_python(), "-c", PEER_PROGRAM, path]
        theirs_s = float(subprocess.run(peer, capture_output=True, check=True).stdout)
        ours_ms, theirs_ms = _ms(survey_file, path, frames), 1000 * theirs_s / frames
        yield Row("KTH at 640 × 480 to walks", "MediaPipe's Pose", ours_ms, theirs_ms, "ms", 0.5)

        walking = kth[25:62]  # Person 1 is wholly in view.
        frames = _save(path, _in_full_hd(3 * (walking + walking[::-1])))
        assert sum(map(len, survey_file(path).passes)) > 0.45 * frames
        ours_ms = _ms(survey_file, path, frames)
        yield Row("1080p, one walker in view", "real time", ours_ms, 1000 / FPS, "ms", 0.5)

        empty = kth[90:140]
        frames = _save(path, _in_full_hd(3 * (empty + empty[::-1])))
        ours_ms, theirs_ms = (_ms(work, path, frames) for work in (survey_file, _decode))
        yield Row("1080p, nobody in view", "decoding it", ours_ms, theirs_ms, "ms", 1.5)


def _in_full_hd(pictures: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Enlarged pictures are smooth, so a sensor's noise is added."""
    noise = np.random.default_rng(0).integers(0, 6, (7, 1080, 1920, 3), np.uint8)
    for number, picture in enumerate(pictures):
        wide = cv2.copyMakeBorder(picture, 0, 0, 27, 27, cv2.BORDER_REPLICATE)
        yield cv2.add(cv2.resize(wide, (1920, 1080)), noise[number % len(noise)])


def _save(path: Path, pictures: Iterable[np.ndarray]) -> int:
    """Writes H.264 at 2 bits a pixel a second, as cameras send it, and returns the frames."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("h264", FPS, {"preset": "veryfast", "bf": "0", "g": "50"})
        for count, picture in enumerate(pictures, 1):
            if count == 1:
                stream.height, stream.width = picture.shape[:2]
                stream.bit_rate = 2 * stream.width * stream.height
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return count


def _decode(path: Path) -> None:
    with av.open(str(path)) as container:
        for _ in container.decode(video=0):
            pass


def _ms(work: Callable[[Path], object], path: Path, frames: int) -> float:
    times_s = []
    for _ in range(ROUNDS):
        start_s = time.process_time()
        work(path)
        times_s.append(time.process_time() - start_s)
    return 1000 * min(times_s) / frames


def _peer_python() -> Path:
    folder = cache_folder() / "mediapipe-environment"
    python = folder / "bin" / "python"
    if not (folder / "complete").exists():
        venv.create(folder, clear=True, with_pip=True)
        for wanted in (PEER_NEEDS, ["--no-deps", PEER]):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
        (folder / "complete").touch()
    return python
