"""A track's pieces, and the frames in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

import numpy as np

from gaitway.arrays import Bools, Ints
from gaitway.continuity import END_FRAMES, End, end_of
from gaitway.store.consumed import Range
from gaitway.streams.batch import Piece, walk_of
from gaitway.walk import Frames, Masks, Walk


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
        pieces = self._in_order()
        numbers = np.array([p.first_frame + n for p in pieces for n in range(len(p.times_s))])
        # Pieces that were sent again may have been cut elsewhere, and so overlap.
        is_fresh = np.append(True, numbers[1:] > np.maximum.accumulate(numbers)[:-1])
        for done in consumed:
            is_fresh &= (numbers < done.first_frame) | (numbers > done.last_frame)
        walk = walk_of(pieces)
        if not is_fresh.all():
            walk = Walk.of(frames[is_fresh[_having(frames, pieces)]] for frames in walk.parts)
        return numbers[is_fresh], _without_padding(walk)

    def _end(self, frames: slice) -> End | None:
        return end_of(_without_padding(walk_of(self._in_order()[frames])).parts[0][frames])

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


def _having(frames: Frames, pieces: Sequence[Piece]) -> Bools:
    """Returns which of the pieces' frames are among these, since a piece may lack their kind."""
    has = [bool(piece.masks if isinstance(frames, Masks) else piece.joints) for piece in pieces]
    return np.repeat(has, [len(piece.times_s) for piece in pieces])


def _without_padding(walk: Walk) -> Walk:
    """Drops the blanks that a batch holds where a frame has only one of the walk's kinds."""
    if len(walk.parts) < 2:
        return walk
    shown = Walk.of(frames[~frames.is_blank()] for frames in walk.parts)
    return shown if shown.parts else Walk.of(walk.parts[:1])
