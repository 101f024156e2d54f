"""Reading video with a walker in it, against real time, on one thread.

python -m benchmarks.speed.video
"""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import unpacked
from gaitway.recordings import read_walks
from gaitway.video.decoding import open_file, pictures

FPS = 25
SIZES = ((160, 120), (640, 480), (1280, 720), (1920, 1080))
ROUNDS = 3


def first_pass() -> list[np.ndarray]:
    with open_file(unpacked("kth") / "person01_walking_d1_uncomp.avi") as capture:
        return [picture for time_s, picture in pictures(capture) if time_s < 4]


def decode(path: Path) -> None:
    with open_file(path) as capture:
        for _ in pictures(capture):
            pass


def fastest_s(work, path: Path) -> float:
    """Processor time, which counts the decoder's threads and not a busy machine's other work."""
    times_s = []
    for _ in range(ROUNDS):
        start_s = time.process_time()
        work(path)
        times_s.append(time.process_time() - start_s)
    return min(times_s)


def main() -> None:
    cv2.setNumThreads(1)
    film = first_pass()
    print("size         decoding ms   all ms   times real time")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "video.mp4")
        for size in SIZES:
            writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), FPS, size)
            for picture in film:
                writer.write(cv2.resize(picture, size))
            writer.release()
            alone, whole = (
                1000 * fastest_s(work, path) / len(film) for work in (decode, read_walks)
            )
            print(
                f"{size[0]:>4} × {size[1]:<4} {alone:12.2f} {whole:8.2f} {1000 / FPS / whole:17.1f}"
            )


if __name__ == "__main__":
    main()
