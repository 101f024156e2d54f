"""A video file from a fixed camera: each pass is a walk."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.pictures.passes import choose_passes
from gaitway.silhouette.tracking import Seen
from gaitway.video.decoding import check_length, open_file, pictures
from gaitway.video.watching import Watcher
from gaitway.walk import Walk


def read_video(source: Path | bytes, fps: float | None, body: str | None) -> list[Walk]:
    with open_file(source) as capture:
        return choose_passes(_watch(capture, fps), body)


def _watch(capture: cv2.VideoCapture, fps: float | None) -> Iterator[Seen]:
    stated = capture.get(cv2.CAP_PROP_FRAME_COUNT)
    check_length(stated)
    watcher, frames, anybody = Watcher(), 0, False
    for frames, (time_s, picture) in enumerate(pictures(capture, fps), start=1):
        check_length(frames)
        seen = watcher.see(time_s, picture)
        anybody |= bool(seen)
        yield from seen
    last = watcher.finish()
    # Some containers only estimate their length, so a shortfall alone proves nothing.
    if not (anybody or last) and frames < max(stated / 2, 1):
        raise UnreadableRecordingError(f"This video is damaged: it breaks off at frame {frames}.")
    yield from last
