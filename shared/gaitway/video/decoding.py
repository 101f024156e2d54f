"""Pictures from a video file or a live camera, through OpenCV's FFmpeg."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from gaitway import limits
from gaitway.arrays import Bytes
from gaitway.errors import TooLargeError, UnreadableRecordingError
from gaitway.video.containers import SIGNATURES, is_video

DEFAULT_FPS = 25.0
NETWORK_TIMEOUT_MS = 5_000

# OpenCV takes FFmpeg's options from the environment alone, which all threads share.
_OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
_options_lock = threading.Lock()


@contextmanager
def open_file(source: Path | bytes) -> Iterator[cv2.VideoCapture]:
    """FFmpeg gets the bytes and no name, and may use no protocol and no playlist reader."""
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        if not is_video(file.read(512)):
            raise UnreadableRecordingError("This is no video file: use AVI, MP4, MOV or MKV.")
        file.seek(0)
        with _ffmpeg_options(f"format_whitelist;{','.join(SIGNATURES)}|protocol_whitelist;none"):
            capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
        try:
            if not capture.isOpened():
                raise UnreadableRecordingError("This video is damaged, or its codec is unknown.")
            check_size(
                capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
            )
            yield capture
        finally:
            capture.release()


def open_camera(source: int | str) -> cv2.VideoCapture:
    """A device's number or path, or a stream's address, as the node's own operator gave it."""
    if isinstance(source, int) or "://" not in source:
        return cv2.VideoCapture(source)
    timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, NETWORK_TIMEOUT_MS]
    timeouts += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, NETWORK_TIMEOUT_MS]
    # Over UDP a lost packet smears the picture, which looks like movement.
    with _ffmpeg_options(os.environ.get(_OPTIONS, "rtsp_transport;tcp")):
        return cv2.VideoCapture(source, cv2.CAP_FFMPEG, timeouts)


def pictures(capture: cv2.VideoCapture, fps: float | None = None) -> Iterator[tuple[float, Bytes]]:
    """Each BGR picture with its time in seconds. `fps` stands in where timestamps are missing."""
    stated_fps = capture.get(cv2.CAP_PROP_FPS)
    step_s = 1 / (fps or (stated_fps if 1 <= stated_fps <= 1_000 else DEFAULT_FPS))
    time_s, last_stamp_s = -step_s, np.inf
    while (read := capture.read())[0]:
        stamp_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1_000
        time_s += stamp_s - last_stamp_s if stamp_s > last_stamp_s else step_s
        last_stamp_s = stamp_s
        yield time_s, np.asarray(read[1], np.uint8)


def check_size(width: float, height: float) -> None:
    if width * height > limits.IMAGE_PIXELS:
        raise TooLargeError(
            f"A picture of {width:.0f} × {height:.0f} is past the limit of"
            f" {limits.IMAGE_PIXELS:,} pixels. Scale it down."
        )


def check_length(frames: float) -> None:
    if frames > limits.PICTURES:
        raise TooLargeError(
            f"This recording has more than {limits.PICTURES:,} frames. Cut it into shorter ones."
        )


@contextmanager
def _ffmpeg_options(options: str) -> Iterator[None]:
    # Both libraries would print their own complaints, and an address may hold a password.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    with _options_lock:
        before = os.environ.get(_OPTIONS)
        os.environ[_OPTIONS] = options
        try:
            yield
        finally:
            del os.environ[_OPTIONS]
            if before is not None:
                os.environ[_OPTIONS] = before
