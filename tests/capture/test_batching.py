from dataclasses import replace

import numpy as np

from gaitway.streams.batch import decode, encode
from gaitway_capture.source import Tick
from tests.cameras import batches_of, seen, ticks_with, walk_of

TICKS = ticks_with(seen(walk_of(), "a"), after=0)


def frames_by_track(ticks):
    numbers = {}
    for batch in map(decode, map(encode, batches_of(ticks))):
        for piece in batch.pieces:
            track = numbers.setdefault((batch.run, piece.track), [])
            track += range(piece.first_frame, piece.first_frame + len(piece.times_s))
    return numbers


def test_frames_are_numbered_without_gaps_and_repeated_ticks_are_dropped():
    repeated = [tick for tick in TICKS for _ in range(3)]
    assert list(frames_by_track(repeated).values()) == [[*range(75)]]


def test_an_id_that_a_source_uses_again_is_a_new_track():
    ticks = [*TICKS[:29], replace(TICKS[29], ended=["a"]), *TICKS[30:]]
    assert list(frames_by_track(ticks).values()) == [[*range(30)], [*range(45)]]


def test_a_clock_that_jumps_starts_a_new_run():
    for jump_s in (-100, 10**6):
        ticks = TICKS[:32] + [replace(tick, time_s=tick.time_s + jump_s) for tick in TICKS[32:]]
        runs = {run: len(numbers) for (run, _), numbers in frames_by_track(ticks).items()}
        assert list(runs.values()) == [32, 43]


def test_numpy_numbers_and_a_floor_that_is_not_finite_make_valid_batches():
    floors = [tuple(np.float32([0, 1, 0, 1])), (np.nan,) * 4]
    ticks = [Tick(np.float64(n), TICKS[0].frames, ["a"], floor=f) for n, f in enumerate(floors)]
    pieces = [piece for batch in batches_of(ticks) for piece in decode(encode(batch)).pieces]
    assert [piece.floor for piece in pieces] == [(0, 1, 0, 1), None]
