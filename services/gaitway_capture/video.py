"""A video file, a webcam or a network camera as a source.

Pictures go no further than here, unless snapshots are asked for.
"""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from gaitway.crossing import LinePx
from gaitway.errors import GaitwayError, InvalidInputError, UnavailableError
from gaitway.streams.batch import Kind
from gaitway.video.cameras import ADDRESS_ADVICE, is_live, live_pictures
from gaitway.video.decoding import Picture, open_file, read_pictures
from gaitway.video.layout import UNMARKED, Layout
from gaitway.video.models import PERSON_MODEL
from gaitway.video.person_model import PersonModel
from gaitway.video.watching import FEWEST_FPS, Watcher, is_photograph
from gaitway_capture.check import CheckResult
from gaitway_capture.snapshots import Snapshots
from gaitway_capture.source import Frame, SourceFault, Tick

RECONNECT_S = 1.0
CHECK_S = 2.0
OPENING_S = 10.0
"""How much of a file is searched for a photograph. A black lead-in looks like an empty mask."""


@dataclass(frozen=True)
class VideoSource:
    """`source` is a file, a device's number or path, or an address, which is never shown."""

    source: str = field(repr=False)
    layout: Layout = UNMARKED
    snapshots: bool = False

    def __post_init__(self) -> None:
        if self.live:
            return
        if not Path(self.source).is_file():
            raise InvalidInputError(
                ADDRESS_ADVICE if "@" in self.source else f"There is no video file {self.source!r}."
            )
        with open_file(Path(self.source)):
            pass

    @property
    def kinds(self) -> list[Kind]:
        return ["silhouette"]

    @property
    def live(self) -> bool:
        return is_live(self.source)

    def pictures(self) -> Generator[Picture, None, None]:
        yield from live_pictures(self.source) if self.live else read_pictures(Path(self.source))

    def needs_model(self) -> bool:
        """Tells whether this is a camera, or a file that does not open with ready-made masks."""
        if self.live:
            return True
        # A file that cannot be read is reported when it is played.
        with suppress(GaitwayError, OSError), closing(self.pictures()) as pictures:
            return any(map(is_photograph, takewhile(lambda p: p.time_s < OPENING_S, pictures)))
        return False

    def __iter__(self) -> Iterator[Tick | SourceFault]:
        watcher = Watcher(self.layout)
        if not self.live:
            yield from self._ticks(watcher, self.pictures())
            return
        while True:
            faults: list[SourceFault] = []
            with closing(self._until_fault(faults)) as pictures:
                yield from self._ticks(watcher, pictures)
            yield from faults
            time.sleep(RECONNECT_S)

    def _until_fault(self, faults: list[SourceFault]) -> Generator[Picture, None, None]:
        try:
            yield from self.pictures()
        except (UnavailableError, InvalidInputError) as error:
            faults.append(SourceFault(str(error)))

    def _ticks(self, watcher: Watcher, pictures: Iterable[Picture]) -> Iterator[Tick]:
        """A walker's first frames are known late, so each tick waits until it can gain no more."""
        waiting: dict[float, tuple[list[Frame], LinePx | None]] = {}
        unended: set[str] = set()
        line, snapshots = self.layout.line, Snapshots()

        def settled(before_s: float) -> Iterator[Tick]:
            in_view = set(map(str, watcher.tracker.in_view()))
            for time_s in [time_s for time_s in waiting if time_s < before_s]:
                frames, line_px = waiting.pop(time_s)
                unended.update(frame.track for frame in frames)
                to_come = {frame.track for later, _ in waiting.values() for frame in later}
                ended = unended - in_view - to_come
                unended.difference_update(ended)
                yield Tick(time_s, frames, sorted(ended), line_px=line_px)

        for picture in pictures:
            waiting[picture.time_s] = [], line.in_pixels(picture.size) if line else None
            for each in watcher.see(picture):
                mask, box_px = each.silhouette.image, each.silhouette.box_px
                jpeg = snapshots.take(picture, each) if self.snapshots else None
                frame = Frame(str(each.track), mask=mask, box_px=box_px, snapshot=jpeg)
                waiting[each.time_s][0].append(frame)
            # The newest tick waits too: if it is the last, it must say that every track has ended.
            yield from settled(min(picture.time_s, watcher.tracker.held_from_s()))
        watcher.end_scene()
        yield from settled(math.inf)


def check_video(source: str) -> Iterator[CheckResult]:
    """Reads the source for a moment, and fetches the person model if it is missing."""
    try:
        with closing(VideoSource(source).pictures()) as pictures:
            read = [(p.time_s, p.size) for p in takewhile(lambda p: p.time_s < CHECK_S, pictures)]
    except GaitwayError as error:
        yield CheckResult("video", False, str(error))
    else:
        yield _judge_pictures(read)
    try:
        PersonModel()
    except GaitwayError as error:
        yield CheckResult("model", False, str(error))
    else:
        yield CheckResult("model", True, str(PERSON_MODEL.path))


def _judge_pictures(read: list[tuple[float, tuple[int, int]]]) -> CheckResult:
    if len(read) < 2:
        return CheckResult("video", False, f"It gives fewer than two pictures in {CHECK_S:g} s.")
    last_s, (width, height) = read[-1]
    fps = round((len(read) - 1) / last_s)
    advice = "" if fps >= FEWEST_FPS else f" Set it to {FEWEST_FPS} or more."
    return CheckResult("video", not advice, f"{width} × {height} at {fps} frames a second.{advice}")
