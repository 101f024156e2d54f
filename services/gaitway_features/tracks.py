"""A track's pieces, and the frames in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.store.consumed import Range
from gaitway.streams.batch import Piece
from gaitway.walk import Masks, Skeletons, Walk
from gaitway_features.continuity import END_FRAMES, End, end_of


@dataclass(eq=False)
class Track:
    """Pieces may come in any order and any number of times.

    key: `camera/run/track`.
    origin_s: the server's Unix time when the sensor's clock read zero.
    last_seen_s: the server's Unix time of the newest frame.
    heard_s: when the newest piece was read, on the worker's monotonic clock.
    unstored_from: the serial number of the oldest entry with frames that are not yet stored.
    """

    key: str
    origin_s: float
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
        """The numbers of the frames that no walk has consumed, and those frames, each once."""
        pieces = self._in_order()
        numbers, _ = _fresh(pieces, consumed)
        skeletons = _skeletons_in(pieces, consumed)
        masks = _masks_in(pieces, consumed)
        if skeletons and masks:
            # Where a frame has only one of the two, a blank stands in for the other.
            shown = masks[np.asarray(masks.images.any(axis=(1, 2)))]
            posed = skeletons[np.asarray(~np.isnan(skeletons.joints_m).all(axis=(1, 2)))]
            skeletons, masks = (posed, shown) if posed or shown else (skeletons, None)
        return numbers, Walk(skeletons or None, masks or None)

    def _end(self, frames: slice) -> End | None:
        pieces = [piece for piece in self._in_order()[frames] if piece.joints]
        return end_of(_times_s(pieces)[frames], _joints_m(pieces)[frames]) if pieces else None

    def _in_order(self) -> list[Piece]:
        return [self.pieces[place] for place in sorted(self.pieces)]


def merged(walks: Sequence[Walk]) -> Walk:
    """All their frames, in order of time."""
    if len(walks) == 1:
        return walks[0]
    skeletons = masks = None
    if posed := [walk.skeletons for walk in walks if walk.skeletons]:
        times_s, joints_m, states = _in_time([(s.times_s, s.joints_m, s.states) for s in posed])
        skeletons = replace(posed[-1], times_s=times_s, joints_m=joints_m, states=states)
    if masked := [walk.masks for walk in walks if walk.masks]:
        masks = Masks(*_in_time([(m.times_s, m.images, m.boxes_px) for m in masked]))
    return Walk(skeletons, masks)


def span_s(walk: Walk) -> tuple[float, float]:
    """When a walk that has frames starts and ends, on the sensor's clock."""
    times_s = np.concatenate([part.times_s for part in (walk.skeletons, walk.masks) if part])
    return float(times_s.min()), float(times_s.max())


def _skeletons_in(pieces: Sequence[Piece], consumed: Sequence[Range]) -> Skeletons | None:
    pieces = [piece for piece in pieces if piece.joints]
    if not pieces:
        return None
    return Skeletons(
        pieces[0].skeleton,
        _times_s(pieces),
        _joints_m(pieces),
        np.concatenate([piece.tracking_states() for piece in pieces]),
        next((piece.floor for piece in reversed(pieces) if piece.floor), None),
    )[_fresh(pieces, consumed)[1]]


def _masks_in(pieces: Sequence[Piece], consumed: Sequence[Range]) -> Masks | None:
    pieces = [piece for piece in pieces if piece.masks]
    if not pieces:
        return None
    return Masks(
        _times_s(pieces),
        np.concatenate([piece.images() for piece in pieces]),
        np.array([box for piece in pieces for box in piece.boxes_px], np.float32).reshape(-1, 4),
    )[_fresh(pieces, consumed)[1]]


def _fresh(pieces: Sequence[Piece], consumed: Sequence[Range]) -> tuple[Ints, Ints]:
    """Unconsumed frames' numbers, and where each first stands among the pieces' frames."""
    every = [n for p in pieces for n in range(p.first_frame, p.first_frame + len(p.times_s))]
    numbers, places = np.unique(every, return_index=True)
    for done in consumed:
        kept = (numbers < done.first_frame) | (numbers > done.last_frame)
        numbers, places = numbers[kept], places[kept]
    return numbers, places


def _times_s(pieces: Sequence[Piece]) -> Floats:
    return np.array([time_s for piece in pieces for time_s in piece.times_s], np.float64)


def _joints_m(pieces: Sequence[Piece]) -> Floats:
    return np.concatenate([piece.joints_m() for piece in pieces])


def _in_time(parts: Sequence[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    """Joins parts column by column, sorted by the first."""
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return [column[order] for column in columns]
