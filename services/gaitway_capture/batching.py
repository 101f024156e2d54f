"""Groups a source's ticks into batches, and numbers each track's frames."""

import secrets
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from gaitway.skeleton.joints import TrackingState
from gaitway.streams.batch import JOINTS, Batch, Piece, Snapshot, pack_masks
from gaitway.walk import MASK_SIZE_PX
from gaitway_capture.source import Frame, Tick

FULL_FRAMES = 30
"""A batch is cut at this many frames even before its time, as when a replay is fast."""

OLDEST_FRAME_S = 1.0
"""A batch is also cut once its first frame is this old, which bounds what a killed agent loses."""

_LATELY_S = 2.0
_FORGET_TRACK_S = 120.0
_CLOCK_SET_BACK_S = 1.0
_CLOCK_SET_AHEAD_S = 3600.0
_RATE_TICKS = 60

_NO_JOINTS = np.full((JOINTS, 3), np.nan)
_ALL_TRACKED = np.full(JOINTS, TrackingState.TRACKED)
_NO_MASK = np.zeros((MASK_SIZE_PX, MASK_SIZE_PX), np.uint8)


@dataclass
class _Track:
    """The batcher assigns `id`, since a source may use one of its own ids twice."""

    id: str
    last_tick: Tick
    frames_cut: int = 0
    uncut: list[tuple[float, Frame]] = field(default_factory=list)


class Batcher:
    def __init__(self) -> None:
        self._run = secrets.token_hex(8)
        self._ids = count(1)
        self._tracks: dict[str, _Track] = {}
        self._ended: list[Piece] = []
        self._tick_times_s: deque[float] = deque(maxlen=_RATE_TICKS)
        self._sensor_s = 0.0

    @property
    def uncut_frames(self) -> int:
        return sum(len(track.uncut) for track in self._tracks.values())

    @property
    def fps(self) -> float | None:
        times_s = self._tick_times_s
        return (
            round((len(times_s) - 1) / (times_s[-1] - times_s[0]), 1) if len(times_s) > 1 else None
        )

    @property
    def sees_somebody(self) -> bool:
        return bool(self._seen_lately())

    def add(self, tick: Tick) -> list[Batch]:
        """Takes a tick, and returns the batches that it completes."""
        batches = []
        step_s = tick.time_s - self._sensor_s
        if self._tick_times_s and not -_CLOCK_SET_BACK_S < step_s < _CLOCK_SET_AHEAD_S:
            batches.append(self.finish())
            self._run = secrets.token_hex(8)
            self._tick_times_s.clear()
        if not self._tick_times_s or step_s > 1e-4:
            self._sensor_s = float(tick.time_s)
            self._tick_times_s.append(self._sensor_s)
        for frame in tick.frames:
            self._add_frame(tick, frame)
        self._end(tick.ended)
        if self._ended or self.uncut_frames >= FULL_FRAMES or self._holds_an_old_frame():
            batches.append(self.cut())
        return batches

    def cut(self) -> Batch:
        """Returns a batch of the frames that came since the last one, which may be none."""
        pieces = self._ended + [_cut(track) for track in self._tracks.values() if track.uncut]
        self._ended = []
        self._tracks = {
            name: track
            for name, track in self._tracks.items()
            if self._sensor_s - track.last_tick.time_s < _FORGET_TRACK_S
        }
        return Batch(
            version=1, run=self._run, sensor_s=self._sensor_s, wall_s=time.time(), pieces=pieces
        )

    def finish(self) -> Batch:
        """Returns the last batch of a run, which ends the tracks that are still going."""
        self._end(self._seen_lately())
        batch = self.cut()
        self._tracks = {}
        return batch

    def _holds_an_old_frame(self) -> bool:
        first_times_s = (track.uncut[0][0] for track in self._tracks.values() if track.uncut)
        return any(self._sensor_s - time_s > OLDEST_FRAME_S for time_s in first_times_s)

    def _seen_lately(self) -> list[str]:
        return [
            name
            for name, track in self._tracks.items()
            if self._sensor_s - track.last_tick.time_s < _LATELY_S
        ]

    def _add_frame(self, tick: Tick, frame: Frame) -> None:
        track = self._tracks.get(frame.track)
        if track is None:
            track = self._tracks[frame.track] = _Track(str(next(self._ids)), tick)
        elif tick.time_s == track.last_tick.time_s:
            return
        track.last_tick = tick
        track.uncut.append((float(tick.time_s), frame))

    def _end(self, names: Sequence[str]) -> None:
        ending = (self._tracks.pop(name) for name in names if name in self._tracks)
        self._ended += [_cut(track, ended=True) for track in ending]


def _cut(track: _Track, *, ended: bool = False) -> Piece:
    frames = [frame for _, frame in track.uncut]
    floor = track.last_tick.floor
    piece = Piece(
        track=track.id,
        first_frame=track.frames_cut,
        times_s=[],
        skeleton=track.last_tick.skeleton,
        floor=_four(floor) if floor and np.isfinite(floor).all() else None,
        ended=ended,
    )
    # The times are set afterwards, since the constructor refuses times without joints or masks.
    piece.times_s = [time_s for time_s, _ in track.uncut]
    if any(frame.joints_m is not None for frame in frames):
        joints_m = [_NO_JOINTS if each.joints_m is None else each.joints_m for each in frames]
        states = [_ALL_TRACKED if each.states is None else each.states for each in frames]
        piece.joints = np.array(joints_m, "<f4").tobytes()
        piece.states = np.array(states, np.uint8).tobytes()
    if any(frame.mask is not None for frame in frames):
        images = [_NO_MASK if each.mask is None else each.mask for each in frames]
        piece.masks = pack_masks(np.array(images, np.uint8))
        piece.boxes_px = [_four(frame.box_px) for frame in frames]
        piece.line_px = _four(line_px) if (line_px := track.last_tick.line_px) else None
    for time_s, frame in track.uncut:
        if frame.snapshot:
            piece.snapshot = Snapshot(time_s, frame.snapshot)
    track.frames_cut += len(frames)
    track.uncut = []
    return piece


def _four(numbers: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    """Converts to Python floats, since MessagePack cannot encode NumPy's."""
    first, second, third, fourth = map(float, numbers)
    return first, second, third, fourth
