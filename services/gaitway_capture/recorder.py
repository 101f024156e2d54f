"""Saves what a source sees in the JSON frame format, with each track as a numbered body."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec
import numpy as np

from gaitway import limits
from gaitway.errors import InvalidInputError
from gaitway.recordings.json import frame_format
from gaitway_capture.source import Frame, Source, SourceFault, Tick

_ROOM_FOR_A_TICK_BYTES = 2**20


class Recorder:
    """A source that writes down each tick of another before passing it on.

    A recording that would grow past what Gaitway reads goes on in `NAME-2.json`, and so on.
    """

    def __init__(self, source: Source, path: Path) -> None:
        self.kinds, self.live = source.kinds, source.live
        self._source = source
        self._bodies: defaultdict[str, int] = defaultdict(count(1).__next__)
        self.files = [RecordingFile(path)]

    def __iter__(self) -> Iterator[Tick | SourceFault]:
        try:
            for event in self._source:
                self._save(event)
                yield event
        finally:
            self.files[-1].close()

    def _save(self, event: Tick | SourceFault) -> None:
        # A source may give a track's name to somebody else once it has ended, or after a reopening.
        if isinstance(event, SourceFault):
            self._bodies.clear()
            return
        if frames := [replace(each, track=str(self._bodies[each.track])) for each in event.frames]:
            tick = replace(event, frames=frames)
            self._file_for(tick).add(tick)
        for track in event.ended:
            self._bodies.pop(track, None)

    def _file_for(self, tick: Tick) -> "RecordingFile":
        if not self.files[-1].has_room_for(tick):
            first = self.files[0].path
            paths = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
            with closing(self.files[-1]):
                self.files.append(RecordingFile(next(p for p in paths if not p.exists())))
        return self.files[-1]


class RecordingFile:
    """A file that is valid JSON after every tick, however the program ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.frames = 0
        self.tracks: set[str] = set()
        self._floor: tuple[float, float, float, float] | None = None
        try:
            path.touch(0o600, exist_ok=False)  # only its owner may read biometric data
            self._file = path.open("wb", buffering=0)
        except OSError as error:
            raise InvalidInputError(f"Cannot record to {path}: {error.strerror}.") from error
        self._end_of_frames = self._file.write(b'{"version":1,"frames":[')
        self._ending = b"]}"
        self._file.write(self._ending)

    def has_room_for(self, tick: Tick) -> bool:
        return (
            self.frames + len(tick.frames) <= limits.FRAMES
            and len(self.tracks | {frame.track for frame in tick.frames}) <= limits.BODIES
            and self._end_of_frames + _ROOM_FOR_A_TICK_BYTES <= limits.UPLOAD_BYTES
        )

    def add(self, tick: Tick) -> None:
        self._floor = tick.floor or self._floor
        frames = b",".join(_encoded(frame, tick.time_s) for frame in tick.frames)
        about = msgspec.json.encode({"skeleton": tick.skeleton, "floor": self._floor})
        self._append(b"," + frames if self.frames else frames, b"]," + about.removeprefix(b"{"))
        self.frames += len(tick.frames)
        self.tracks.update(frame.track for frame in tick.frames)

    def _append(self, frames: bytes, ending: bytes) -> None:
        try:
            self._write_at_end(frames + ending)
        except OSError as error:
            self._write_at_end(self._ending)
            raise InvalidInputError(f"Recording to {self.path} stopped: {error}") from error
        self._end_of_frames, self._ending = self._end_of_frames + len(frames), ending

    def _write_at_end(self, data: bytes) -> None:
        self._file.seek(self._end_of_frames)
        if self._file.write(data) != len(data):
            raise OSError("the disk is full.")
        self._file.truncate()

    def close(self) -> None:
        self._file.close()


def _encoded(frame: Frame, time_s: float) -> bytes:
    saved = frame_format.Frame(time_s, frame.track)
    if frame.joints_m is not None:
        saved.joints = frame.joints_m.astype(np.float64).round(6).tolist()
    if frame.states is not None:
        saved.states = frame.states.tolist()
    if frame.mask is not None:
        saved.mask = frame_format.Mask(frame.mask.tobytes(), frame.box_px)
    return msgspec.json.encode(saved)
