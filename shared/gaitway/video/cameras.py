"""Reads pictures from network cameras and from local devices, as they come.

An address may hold a password, and FFmpeg's errors quote it. Neither is ever passed on.
"""

import queue
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing

import av
import cv2
import numpy as np

from gaitway.errors import InvalidInputError, UnavailableError
from gaitway.video.decoding import Decoder, Picture

SCHEMES = ("rtsp://", "rtsps://", "http://", "https://")
ADDRESS_ADVICE = f"A camera's address starts with one of {', '.join(SCHEMES)}."
TIMEOUT_S = 5.0
# A reader that is this far behind the camera skips pictures until it has caught up.
LONGEST_LAG_S = 2.0
MOST_WAITING_PACKETS = 500

_OPTIONS = {
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,rtp,udp,crypto",
    # Over UDP a lost packet smears the picture, so it serves only cameras that have no TCP.
    "rtsp_flags": "prefer_tcp",
    "allowed_media_types": "video",
    "fpsprobesize": "0",
    "analyzeduration": "500000",
}

_Arrival = tuple[float, "av.Packet[av.VideoStream]"]


def is_live(source: str) -> bool:
    """Tells a device's number or path, or an address, from a file's name."""
    if source.isdecimal() or source.startswith(("/dev/", *SCHEMES)):
        return True
    if "://" in source:
        raise InvalidInputError(ADDRESS_ADVICE)
    return False


def live_pictures(source: str) -> Generator[Picture, None, None]:
    """Yields pictures until the camera fails, and then raises UnavailableError with the cause."""
    yield from _stream_pictures(source) if "://" in source else _device_pictures(source)


def _stream_pictures(address: str) -> Iterator[Picture]:
    asked_s = time.perf_counter()
    try:
        container = av.open(address, options=_OPTIONS, timeout=TIMEOUT_S, metadata_errors="replace")
    except av.FFmpegError as error:
        timed_out = time.perf_counter() - asked_s >= TIMEOUT_S
        cause = f"no answer in {TIMEOUT_S:g} s" if timed_out else error.strerror
        raise UnavailableError(
            f"The camera cannot be opened ({cause}). Check its cable, address and password."
        ) from None
    with container, closing(_arrivals(decoder := Decoder(container))) as arrivals:
        start_s = time.perf_counter()
        for arrival_s, packet in arrivals:
            for picture in decoder.decode(packet, arrival_s if decoder.is_untimed else None):
                # A picture that was sent ahead of its time is not late, however long it waited.
                if time.perf_counter() - max(arrival_s, start_s + picture.time_s) < LONGEST_LAG_S:
                    yield picture
    raise UnavailableError(f"The camera hung up, or sent nothing for {TIMEOUT_S:g} s.")


def _arrivals(decoder: Decoder) -> Generator[_Arrival, None, None]:
    """A thread receives the packets, so their times of arrival do not depend on the reader."""
    waiting: queue.Queue[_Arrival | None] = queue.Queue(MOST_WAITING_PACKETS)
    unwanted = threading.Event()

    def receive() -> None:
        try:
            asked_s = time.perf_counter()
            for packet in decoder.packets():
                # At a timeout FFmpeg hands out what it had buffered, and would then wait again.
                if unwanted.is_set() or (arrival_s := time.perf_counter()) - asked_s >= TIMEOUT_S:
                    break
                waiting.put((arrival_s, packet))
                asked_s = time.perf_counter()
        finally:
            waiting.put(None)

    threading.Thread(target=receive, name="camera", daemon=True).start()
    arrivals = iter(waiting.get, None)
    try:
        yield from arrivals
    finally:
        # The container may be closed only when the thread has left it.
        unwanted.set()
        for _ in arrivals:
            pass


def _device_pictures(device: str) -> Iterator[Picture]:
    """Through OpenCV, since FFmpeg knows no device by its number on Windows."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    capture = cv2.VideoCapture(int(device) if device.isdecimal() else device)
    start_s = time.perf_counter()
    try:
        while (read := capture.read())[0]:
            frame = av.VideoFrame.from_ndarray(np.asarray(read[1], np.uint8), "bgr24")
            yield Picture(time.perf_counter() - start_s, frame)
    finally:
        capture.release()
    raise UnavailableError(
        f"The device {device} gives no pictures. Check its cable, and that nothing else uses it."
    )
