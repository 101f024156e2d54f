"""A track's pieces, and the frames in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

import numpy as np

from gaitway.arrays import Ints
from gaitway.continuity import END_FRAMES, End, end_of
from gaitway.store.consumed import Range
from gaitway.streams.batch import Piece
from gaitway.walk import Frames, Walk


@dataclass(eq=False)
class Track:
    """Pieces may come in any order and any number of times.

    key: `camera/run/track`.
    origin_s: the server's Unix time when the sensor's clock read zero.
    received_s: the server's Unix time when it received the first piece.
    last_seen_s: the server's Unix time of the newest frame.
    heard_s: when the newest piece was read, on the worker's monotonic clock.
    unstored_from: the serial number of the oldest entry with frames that are not yet stored.
    """

    key: str
    origin_s: float
    received_s: float
    pieces: dict[tuple[int, int], Piece] = field(default_factory=dict)
    frames: int = 0
    first_s: float = inf
    last_s: float = -inf
    last_seen_s: float = -inf
    heard_s: float = 0.0
    unstored_from: int | None = None
    ended: bool = False

    def add(self, piece: Piece, origin_s: float, serial: int, now_s: float) -> None:
        self.ended |= piece.ended
        self.heard_s = now_s
        if self.unstored_from is None:
            self.unstored_from = serial
        place = piece.first_frame, len(piece.times_s)
        if not piece.times_s or place in self.pieces:
            return
        vars(self).pop("tail", None)
        if self.frames < END_FRAMES or piece.times_s[0] < self.last_s:
            vars(self).pop("head", None)
        self.pieces[place] = piece
        self.frames += len(piece.times_s)
        if (first_s := min(piece.times_s)) < self.first_s:
            self.first_s, self.origin_s = first_s, origin_s
        if (last_s := max(piece.times_s)) > self.last_s:
            self.last_s, self.last_seen_s = last_s, origin_s + last_s

    @cached_property
    def head(self) -> End | None:
        return self._end(slice(END_FRAMES))

    @cached_property
    def tail(self) -> End | None:
        return self._end(slice(-END_FRAMES, None))

    def fresh(self, consumed: Sequence[Range]) -> tuple[Ints, Walk]:
        """Returns the numbers of the frames that no stored walk has consumed, and those frames."""
        numbers: list[Ints] = []
        parts: list[Frames] = []
        unseen_from = 0
        for piece in self._in_order():
            own = piece.first_frame + np.arange(len(piece.times_s))
            is_fresh = own >= unseen_from
            for done in consumed:
                is_fresh &= (own < done.first_frame) | (own > done.last_frame)
            unseen_from = max(unseen_from, own[-1] + 1)
            numbers.append(own[is_fresh])
            parts += [frames[is_fresh] for frames in piece.parts()]
        return np.concatenate(numbers), _without_padding(Walk.of(parts))

    def _end(self, frames: slice) -> End | None:
        walk = Walk.of(part for piece in self._in_order()[frames] for part in piece.parts())
        return end_of(_without_padding(walk).parts[0][frames])

    def _in_order(self) -> list[Piece]:
        return [self.pieces[place] for place in sorted(self.pieces)]


def merged(walks: Sequence[Walk]) -> Walk:
    """Returns all their frames, in order of time."""
    if len(walks) == 1:
        return walks[0]
    joined = Walk.of(frames for walk in walks for frames in walk.parts)
    return Walk.of(frames[frames.times_s.argsort(kind="stable")] for frames in joined.parts)


def span_s(walk: Walk) -> tuple[float, float]:
    """Returns when a walk that has frames starts and ends, on the sensor's clock."""
    times_s = np.concatenate([frames.times_s for frames in walk.parts])
    return float(times_s.min()), float(times_s.max())


def _without_padding(walk: Walk) -> Walk:
    """Drops the blanks that a batch holds where a frame has only one of the walk's kinds."""
    if len(walk.parts) < 2:
        return walk
    shown = Walk.of(frames[~frames.is_blank()] for frames in walk.parts)
    return shown if shown.parts else Walk.of(walk.parts[:1])
