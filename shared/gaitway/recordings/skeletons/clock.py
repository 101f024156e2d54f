"""Turns a file's stamps into seconds, whatever their unit, and however they wrap or falter."""

import math
import re

import numpy as np

from gaitway.arrays import Bools, Floats, as_floats
from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.tables.dialect import number_in
from gaitway.recordings.tables.header import is_frame_number, is_time

PAUSE_STEPS = 45
"""A longer silence, in frames, ends a track."""

# Each unit's length in seconds, and what the label of a column in that unit may hold.
_UNITS = {
    "seconds": (1.0, r"(?<!milli)(?<!micro)seconds"),
    "milliseconds": (1e-3, "ms|milli"),
    "microseconds": (1e-6, "us$|usec|micro|μs"),
    "ticks of 100 ns": (1e-7, "tick|relativetime"),
    "nanoseconds": (1e-9, "ns$|nano"),
}
_PERIODS_S = (1 / 300, 0.9)
_USUAL_FPS = 15
"""Microseconds and ticks differ only tenfold. This rate tells them apart from 5 to 45 fps."""
_WRAPS = sorted(
    [1, 60, 3600, 43200, 86400, 1e3, 6e4, 3.6e6, 864e5, 1e6, 6e7, 1e7, 1e9, 2**16, 2**31, 2**32]
)
_MOST_BODIES_AT_ONCE = 6

# Each finds hours, minutes, seconds and a fraction.
_CLOCK_TIME = re.compile(r"(?:\d{4}:\d\d:\d\d.)?(?:(\d\d?):)?(\d\d?):(\d\d?)(?:[.,:](\d+))?")
_DURATION = re.compile(r"^P(?:\d+D)?T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:[.,](\d+))?S)?$")
_BARE_TIME = re.compile(r"(\d\d)[-._]?(\d\d)[-._]?(\d\d)[-._,](\d{3,9})Z?$")


def steps_of(stamps: Floats) -> Floats:
    """As `numpy.diff`, in a quarter of its time."""
    return stamps[1:] - stamps[:-1]


def as_stamps(values: np.ndarray) -> Floats:
    """A column as numbers. Of a date only the time on a 12-hour clock is read, so that nothing has
    to be guessed about days, months or afternoons; it wraps like any other clock."""
    if values.dtype.kind != "S":
        return np.where(np.abs(values) < 1e19, values, np.nan)
    if (uniform := _uniform_times(values)) is not None:
        return uniform
    cells = [cell.decode(errors="replace").strip() for cell in values.tolist()]
    times = list(map(_parts_of_time, cells))
    digits = 3 if _count_milliseconds({parts[3] for parts in times if parts}) else 0
    stamps = [
        _seconds(parts, digits) if parts else number_in(cell)
        for cell, parts in zip(cells, times, strict=True)
    ]
    return as_stamps(as_floats(stamps))


def _uniform_times(values: np.ndarray) -> Floats | None:
    """The same as cell by cell, where all are times of day with their digits in the same places."""
    characters = np.ascontiguousarray(values)[:, None].view(np.uint8)
    digits = characters - np.uint8(ord("0"))
    shapes = np.where(digits < 10, np.uint8(ord("0")), characters)
    found = _CLOCK_TIME.search(values[0].decode("latin-1")) if len(values) else None
    if not (found and (shapes == shapes[0]).all() and 0 < len(found[4] or "") <= 9):
        return None
    hours, minutes, seconds, fraction = (
        digits[:, start:stop] @ 10.0 ** np.arange(stop - start)[::-1]
        for start, stop in map(found.span, (1, 2, 3, 4))
    )
    scale = 10.0 ** len(found[4])
    return np.asarray(3600 * (hours % 12) + 60 * minutes + (seconds * scale + fraction) / scale)


def _parts_of_time(cell: str) -> tuple[str, ...] | None:
    if number_in(cell) is not None:
        return None
    found = _CLOCK_TIME.search(cell) or _DURATION.search(cell) or _BARE_TIME.search(cell)
    return found.groups("0") if found else None


def _count_milliseconds(fractions: set[str]) -> bool:
    """A program that prints seconds, a point and milliseconds writes 1.040 s as "1.40"."""
    is_padded = any(fraction.startswith("0") for fraction in fractions - {"0"})
    ends_in_zero = any(fraction.endswith("0") for fraction in fractions - {"0"})
    return max(map(len, fractions), default=0) == 3 and ends_in_zero and not is_padded


def _seconds(parts: tuple[str, ...], least_digits: int) -> float:
    hours, minutes, seconds, fraction = parts
    exact = float(f"{seconds}.{fraction.zfill(least_digits)}")
    return 3600 * (float(hours) % 12) + 60 * float(minutes) + exact


def wavers(stamps: Floats) -> bool:
    """Falls about as often as it rises, from row to row and over many: how long a frame took, say.

    A clock that wraps each second falls often only over many rows, and one that stamps the bodies
    of a frame in no order only from row to row.
    """
    for lag in (1, 2 * _MOST_BODIES_AT_ONCE + 1):
        steps = stamps[lag:] - stamps[:-lag]
        fewer, more = sorted((np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)))
        if fewer <= max(more / 3, 2):
            return False
    return True


def runs_like_a_clock(stamps: Floats) -> bool:
    """Rises in most frames, even if six bodies share each, and at the pace of some unit."""
    steps = steps_of(stamps)
    rises = np.count_nonzero(steps > 0)
    if (
        rises < max(2, len(steps) / (_MOST_BODIES_AT_ONCE + 1))
        or np.count_nonzero(steps < 0) > 1 + rises / 10
    ):
        return False
    return is_counter(stamps, "") or _unit(_usual(steps[steps > 0]), "", None) is not None


def is_counter(stamps: Floats, name: str) -> bool:
    """Counts frames. Whole numbers that rise by 1 in a column of times are whole seconds."""
    if is_time(name) or (stamps % 1 > 0).any() or not ((steps := steps_of(stamps)) > 0).any():
        return is_frame_number(name)
    return _usual(steps[steps > 0]) <= 4


def unwrapped(stamps: Floats) -> tuple[Floats, float]:
    """The stamps running on where they wrapped or started afresh, with NaN for stray ones, and the
    length of a step between frames (0 if they never change)."""
    known = np.flatnonzero(np.isfinite(stamps))
    steps = steps_of(stamps[known])
    rises = np.sort(steps[steps > 0])
    if np.count_nonzero(steps < 0) > 2 * len(rises) + 1:
        raise UnreadableRecordingError("Time runs backwards here. Put the earliest row first.")
    if not rises.size:
        return stamps, 0.0
    # Bodies of one frame may be stamped a moment apart, so the short steps are not the frames'.
    step = float(rises[int(0.9 * (len(rises) - 1))])
    if steps.min() >= 0:
        return stamps, step
    known = known[~_is_stray(stamps[known], PAUSE_STEPS * step)]
    steps = steps_of(stamps[known])
    period = next((each for each in _WRAPS if each >= stamps[known].max()), math.inf)
    shifts = np.where(steps < -period / 2, period, 0.0)
    restarts = steps + shifts < -5 * step
    shifts[restarts] = 2 * PAUSE_STEPS * step - steps[restarts]
    result = np.full(len(stamps), np.nan)
    result[known] = stamps[known] + np.concatenate([[0], np.cumsum(shifts)])
    return result, step


def _is_stray(stamps: Floats, reach: float) -> Bools:
    """Far from both neighbours, while those agree."""
    stray = np.zeros(len(stamps), bool)
    agree = np.abs(stamps[2:] - stamps[:-2]) < reach
    stray[1:-1] = agree & (np.abs(stamps[1:-1] - stamps[:-2]) > 2 * reach)
    return stray


def to_seconds(stamps: Floats, name: str, fps: float | None) -> tuple[Floats, str] | None:
    """One body's rising stamps in seconds, and their unit's name; None if they say too little."""
    steps = steps_of(stamps)
    changes = np.flatnonzero(steps > 0) + 1
    if len(changes) < 2:
        return None
    if len(changes) < len(steps) / 2:
        stamps = _spread(stamps, changes)
        steps = steps_of(stamps)
    step = _usual(steps[steps > 0])
    if unit := _unit(step, name, fps):
        return stamps * _UNITS[unit][0], unit
    if fps or (step == 1 and not (stamps % 1).any()):
        return None
    raise UnreadableRecordingError(
        f"The time rises by {step:.3g} a frame, which is no frame rate in seconds, milliseconds,"
        " microseconds, ticks or nanoseconds. Give the frame rate (fps)."
    )


def _spread(stamps: Floats, changes: np.ndarray) -> Floats:
    """A clock coarser than the frames: they are spaced evenly between its ticks."""
    frames = np.arange(len(stamps))
    step = (stamps[changes[-1]] - stamps[changes[0]]) / (changes[-1] - changes[0])
    beyond = frames - np.clip(frames, changes[0], changes[-1])
    return np.asarray(np.interp(frames, changes, stamps[changes]) + beyond * step)


def _usual(steps: Floats) -> float:
    return float(np.sort(steps)[len(steps) // 2])


def _unit(step: float, name: str, fps: float | None) -> str | None:
    """The unit that gives a possible frame rate; of two, the one that the label names, or else the
    one nearer the expected rate."""
    possible = [unit for unit, (s, _) in _UNITS.items() if _PERIODS_S[0] < step * s < _PERIODS_S[1]]
    named = [unit for unit in possible if re.search(_UNITS[unit][1], name)]
    return min(
        named or possible,
        key=lambda unit: abs(math.log(step * _UNITS[unit][0] * (fps or _USUAL_FPS))),
        default=None,
    )
