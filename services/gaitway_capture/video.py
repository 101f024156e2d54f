"""A video file, a webcam or a network camera as a source. Pictures go no further than here."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gaitway.arrays import Bytes
from gaitway.errors import InvalidInputError
from gaitway.silhouette.tracking import Seen
from gaitway.streams.batch import Kind
from gaitway.video.decoding import open_camera, open_file, pictures
from gaitway.video.watching import Watcher
from gaitway_capture.source import Frame, SourceFault, Tick

SCHEMES = ("rtsp://", "rtsps://", "http://", "https://")
RECONNECT_S = 1.0


@dataclass(frozen=True)
class VideoSource:
    """`source` is a file, a device's number or path, or an address, which is never shown."""

    source: str = field(repr=False)

    def __post_init__(self) -> None:
        if self.live:
            return
        if "://" in self.source or ("@" in self.source and not Path(self.source).is_file()):
            raise InvalidInputError(f"A camera's address starts with one of {', '.join(SCHEMES)}.")
        if not Path(self.source).is_file():
            raise InvalidInputError(f"There is no video file {self.source!r}.")
        with open_file(Path(self.source)):
            pass

    @property
    def kinds(self) -> list[Kind]:
        return ["silhouette"]

    @property
    def live(self) -> bool:
        return self.source.isdecimal() or self.source.startswith(("/dev/", *SCHEMES))

    def __iter__(self) -> Iterator[Tick | SourceFault]:
        watcher = Watcher()
        if not self.live:
            with open_file(Path(self.source)) as capture:
                yield from _ticks(watcher, pictures(capture))
            return
        while True:
            capture = open_camera(int(self.source) if self.source.isdecimal() else self.source)
            try:
                yield from _ticks(watcher, pictures(capture))
            finally:
                capture.release()
            yield SourceFault(
                "The camera gives no pictures. Check its cable, address and password."
            )
            time.sleep(RECONNECT_S)


def _ticks(watcher: Watcher, timed_pictures: Iterable[tuple[float, Bytes]]) -> Iterator[Tick]:
    """A walker's first frames are known late, so each tick waits until it can gain no more."""
    waiting: dict[float, list[Frame]] = {}
    sent: set[str] = set()

    def settled(news: list[Seen], before_s: float) -> Iterator[Tick]:
        for seen in news:
            mask, box_px = seen.silhouette.image, seen.silhouette.box_px
            waiting[seen.time_s].append(Frame(str(seen.track), mask=mask, box_px=box_px))
        in_view = set(map(str, watcher.tracker.in_view()))
        for time_s in [time_s for time_s in waiting if time_s < before_s]:
            frames = waiting.pop(time_s)
            sent.update(frame.track for frame in frames)
            ended = sent - in_view - {frame.track for later in waiting.values() for frame in later}
            sent.difference_update(ended)
            yield Tick(time_s, frames, sorted(ended))

    for time_s, picture in timed_pictures:
        waiting[time_s] = []
        news = watcher.see(time_s, picture)
        # The newest tick waits too: if it is the last, it must say that every track has ended.
        yield from settled(news, min(time_s, watcher.held_from_s()))
    yield from settled(watcher.finish(), math.inf)
