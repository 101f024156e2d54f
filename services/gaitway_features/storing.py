"""Stores passages as walks. A frame that arrives twice is stored once."""

import logging
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
from sqlalchemy import Connection

from gaitway import limits
from gaitway.arrays import Ints
from gaitway.continuity import split_by_person
from gaitway.crossing import Direction, crossing_of
from gaitway.errors import WALK_FAULTS, ConflictError, UnusableWalkError
from gaitway.recognition import SIGNATURE_VERSION, Method, measure
from gaitway.store import consumed, live_walks, snapshots
from gaitway.store.consumed import Range
from gaitway.store.database import Database
from gaitway.store.live_walks import LiveWalk
from gaitway.store.schema import now, random_id
from gaitway.streams.snapshots import height_px
from gaitway.walk import Walk
from gaitway_features.assembly import Closing, Passage
from gaitway_features.tracks import merged, span_s

log = logging.getLogger(__name__)

FLICKER_FRAMES = 10
"""A tracker's flicker is shorter than this, and is no walk."""


@dataclass(frozen=True)
class Outcome:
    """The walks and consumed frame ranges of one passage. `name` labels its metric.

    jpegs: by walk, its snapshot, or None if it is to have none.
    """

    name: str
    walks: Sequence[tuple[LiveWalk, bytes]] = ()
    ranges: Sequence[Range] = ()
    jpegs: dict[str, bytes | None] = field(default_factory=dict)


def store(database: Database, passages: Sequence[Passage]) -> list[Outcome]:
    """Commits the walks together with the frame ranges that they consumed.

    Give it at most one passage of each camera, since the next may depend on it. Measuring is done
    outside the transaction, and over again if another worker or an erasure has got in between.
    """
    while True:
        with database.read() as connection:
            keys = [track.key for passage in passages for track in passage.tracks]
            known = consumed.of_tracks(connection, keys)
            outcomes = [_attempt(connection, passage, known) for passage in passages]
        ranges = [each for outcome in outcomes for each in outcome.ranges]
        if not ranges:
            return outcomes
        with suppress(ConflictError), database.write() as connection:
            consumed.add(connection, ranges)
            live_walks.put(connection, [walk for outcome in outcomes for walk in outcome.walks])
            snapshots.put(connection, dict(ChainMap(*(each.jpegs for each in outcomes))))
            return outcomes


def _attempt(connection: Connection, passage: Passage, known: Mapping[str, list[Range]]) -> Outcome:
    try:
        return _outcome(connection, passage, known)
    except WALK_FAULTS:
        # Its entries would come again after every restart, and stop every camera each time.
        log.exception("A passage had to be given up.", extra={"camera": passage.camera})
        return Outcome("fault")


def _outcome(connection: Connection, passage: Passage, known: Mapping[str, list[Range]]) -> Outcome:
    fresh = {track.key: track.fresh(known[track.key]) for track in passage.tracks}
    numbers = {key: numbers for key, (numbers, _) in fresh.items() if len(numbers)}
    if not numbers:
        return Outcome("repeated")
    walk = merged([fresh[key][1] for key in numbers])
    earlier = _range_to_extend([each for key in fresh for each in known[key]], walk)
    if earlier is None:
        is_flicker = sum(map(len, numbers.values())) < FLICKER_FRAMES
        if is_flicker and passage.closing is not Closing.ENDED:
            return Outcome("scrap")
        return _walks_of(passage, walk, numbers)
    stored = live_walks.get(connection, earlier.walk_id)
    if stored is None:
        return Outcome("erased", (), _ranges(numbers, earlier.walk_id, earlier.walk_start_s))
    return _walks_of(passage, walk, numbers, stored, snapshots.get(connection, earlier.walk_id))


def _range_to_extend(ranges: Sequence[Range], walk: Walk) -> Range | None:
    """Returns a range of the walk that these tracks last made, unless that would grow too long."""
    first_s, last_s = span_s(walk)
    begun = [each for each in ranges if each.walk_start_s <= first_s] or ranges
    latest = max(begun, key=lambda each: (each.walk_start_s, each.last_frame), default=None)
    if latest is None:
        return None
    if max(last_s - latest.walk_start_s, latest.walk_start_s - first_s) >= limits.LIVE_WALK_S:
        return None
    frames = sum(r.last_frame + 1 - r.first_frame for r in ranges if r.walk_id == latest.walk_id)
    return latest if frames < limits.LIVE_WALK_FRAMES else None


def _walks_of(
    passage: Passage,
    walk: Walk,
    numbers: Mapping[str, Ints],
    stored: tuple[LiveWalk, Walk] | None = None,
    stored_jpeg: bytes | None = None,
) -> Outcome:
    """Makes one walk for each person in the frames. The first of them may extend `stored`."""
    before, earlier_jpegs = None, []
    if stored is None:
        parts = split_by_person(walk)
    else:
        before, earlier = stored
        parts = split_by_person(merged([earlier, walk]))
        if len(parts) > 1 and parts[0].digest() == earlier.digest():
            before, parts = None, parts[1:]
        # If the stored frames have been split, their snapshot may show either person.
        elif stored_jpeg and all(span_s(part)[0] > span_s(earlier)[1] for part in parts[1:]):
            earlier_jpegs = [stored_jpeg]
    rows = [_row(passage, part, None if n else before) for n, part in enumerate(parts)]
    jpegs = {
        row.id: max(
            _jpegs(passage, part) + ([] if n else earlier_jpegs), key=height_px, default=None
        )
        for n, (row, part) in enumerate(zip(rows, parts, strict=True))
    }
    return Outcome(
        "extended" if before else "new",
        [(row, part.to_bytes()) for row, part in zip(rows, parts, strict=True)],
        _ranges(numbers, rows[-1].id, span_s(parts[-1])[0]),
        {walk_id: jpeg for walk_id, jpeg in jpegs.items() if jpeg or stored_jpeg},
    )


def _jpegs(passage: Passage, walk: Walk) -> list[bytes]:
    """Returns the snapshots that were taken during the walk."""
    first_s, last_s = span_s(walk)
    taken = (piece.snapshot for piece in passage.pieces if piece.snapshot)
    return [each.jpeg for each in taken if first_s <= each.time_s <= last_s]


def _direction(passage: Passage, walk: Walk) -> Direction | None:
    line_px = next((piece.line_px for piece in passage.pieces if piece.line_px), None)
    return crossing_of(walk.masks, line_px) if walk.masks and line_px else None


def _row(passage: Passage, walk: Walk, before: LiveWalk | None) -> LiveWalk:
    # A fast replay's clock runs ahead of the server's, and no walk ends in the future.
    first = passage.tracks[0]
    last_seen_s = max(first.origin_s + first.first_s, *(t.last_seen_s for t in passage.tracks))
    started_at, ended_at = (
        datetime.fromtimestamp(min(first.origin_s + time_s, last_seen_s), UTC)
        for time_s in span_s(walk)
    )
    received_s = min(track.received_s for track in passage.tracks)
    return LiveWalk(
        before.id if before else random_id(),
        before.revision + 1 if before else 1,
        passage.camera,
        before.started_at if before else started_at,
        max(before.ended_at, ended_at) if before else ended_at,
        now(),
        SIGNATURE_VERSION,
        *_measured(walk),
        received_at=before.received_at if before else datetime.fromtimestamp(received_s, UTC),
        direction=_direction(passage, walk),
    )


def _measured(walk: Walk) -> tuple[bytes | None, str | None, str | None]:
    """Returns the signature, or else the reason and the cause why there is none.

    Live walks are matched and linked by `fused` alone. Enrolling one measures its frames again.
    """
    try:
        return measure(walk, [Method.FUSED]).to_bytes(), None, None
    except UnusableWalkError as error:
        return None, str(error), error.cause
    except Exception:
        # One walk must not hold up every camera for good.
        log.exception("A walk could not be measured.")
        return None, "Gaitway met a fault of its own in measuring this walk.", "fault"


def _ranges(numbers: Mapping[str, Ints], walk_id: str, walk_start_s: float) -> list[Range]:
    return [
        Range(track, first, last, walk_id, walk_start_s)
        for track, frames in numbers.items()
        for first, last in _unbroken(frames)
    ]


def _unbroken(numbers: Ints) -> Iterator[tuple[int, int]]:
    starts = [0, *(np.flatnonzero(np.diff(numbers) > 1) + 1), len(numbers)]
    return ((int(numbers[start]), int(numbers[stop - 1])) for start, stop in pairwise(starts))
