"""Converts a file's time stamps to seconds, whatever their unit, and however they wrap."""

import math
import re

import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.errors import UnreadableRecordingError
from gaitway.skeleton.joints import Joint

KINECT_FPS = 30.0
PAUSE_STEPS = 45
"""A gap of more frames than this ends a track."""
FRAME_NUMBERS = "frame numbers"

# Each unit's length in seconds, and what the label of a column in that unit may hold.
_UNITS = {
    "seconds": (1.0, r"(?<!milli)(?<!micro)seconds"),
    "milliseconds": (1e-3, "ms|milli"),
    "microseconds": (1e-6, "us$|usec|micro|μs"),
    "ticks of 100 ns": (1e-7, "tick|relativetime"),
    "nanoseconds": (1e-9, "ns$|nano"),
}
_RATES = (1.1, 300)
"""Frames a second that stamps may give."""
_RIVAL_RATES = (0.9, 1100)
"""Frames a second that a file may truly have. Such a reading must be ruled out to use another."""
_STRIDES_HZ = (0.4, 1.6)
_WRAPS = sorted(
    [1, 60, 3600, 43200, 86400, 1e3, 6e4, 3.6e6, 864e5, 1e6, 6e7, 1e7, 1e9, 2**16, 2**31, 2**32]
)
_MOST_BODIES_AT_ONCE = 6
_TIME = re.compile(
    r".*(time|stamp|ticks|clock|elapsed).*|date|ts|t?[mun]s|t|[mu]?secs?|(milli|micro)?seconds?"
    r"|(zeit|tiempo|tempo|temps)(in)?m?s?"
)
_FRAME = re.compile(r"frames?(id|idx|index|n|no|nr|num|number|count|counter)?")


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch(name))


def is_frame_number(name: str) -> bool:
    return bool(_FRAME.fullmatch(name))


def rises_and_falls(stamps: Floats) -> bool:
    """Tells whether a column falls about as often as it rises, as the time a frame took does.

    It must do so at a short and at a long lag. A clock that wraps each second falls often only at
    the long one, and a clock that stamps a frame's bodies in any order only at the short one.
    """
    for lag in (1, 2 * _MOST_BODIES_AT_ONCE + 1):
        steps = stamps[lag:] - stamps[:-lag]
        fewer, more = sorted((np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)))
        if fewer <= max(more / 3, 2):
            return False
    return True


def runs_like_a_clock(stamps: Floats) -> bool:
    """Tells whether an unnamed column rises in most frames, at the pace of some unit of time."""
    steps = np.diff(stamps)
    rises = np.count_nonzero(steps > 0)
    if (
        rises < max(2, len(steps) / (_MOST_BODIES_AT_ONCE + 1))
        or np.count_nonzero(steps < 0) > 1 + rises / 10
    ):
        return False
    step = _usual(steps[steps > 0])
    return is_counter(stamps, "") or any(_is_rate(1 / step / s) for s, _ in _UNITS.values())


def is_counter(stamps: Floats, name: str) -> bool:
    """Tells whether the stamps are frame numbers. A column that is named as a time never is."""
    if is_time(name) or (stamps % 1 > 0).any() or not ((steps := np.diff(stamps)) > 0).any():
        return is_frame_number(name)
    # A step of 4 may be milliseconds. One of 33 is taken so even under a frame number's label.
    return _usual(steps[steps > 0]) <= (30 if is_frame_number(name) else 3)


def is_mostly_timed(stamps: Floats) -> bool:
    """Tells whether to use the times, and leave out the frames that have none."""
    return bool(np.count_nonzero(np.isnan(stamps)) <= len(stamps) / 2)


def unwrapped(stamps: Floats) -> tuple[Floats, float]:
    """Returns the stamps continued past wraps and restarts, with NaN for outliers, and the usual
    step between frames, which is 0 if they never change."""
    known = np.flatnonzero(np.isfinite(stamps))
    steps = np.diff(stamps[known])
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
    steps = np.diff(stamps[known])
    period = next((each for each in _WRAPS if each >= stamps[known].max()), math.inf)
    shifts = np.where(steps < -period / 2, period, 0.0)
    restarts = steps + shifts < -5 * step
    shifts[restarts] = 2 * PAUSE_STEPS * step - steps[restarts]
    result = np.full(len(stamps), np.nan)
    result[known] = stamps[known] + np.concatenate([[0], np.cumsum(shifts)])
    return result, step


def _is_stray(stamps: Floats, reach: float) -> Bools:
    """Marks stamps that are far from both neighbours, while those are close to each other."""
    stray = np.zeros(len(stamps), bool)
    agree = np.abs(stamps[2:] - stamps[:-2]) < reach
    stray[1:-1] = agree & (np.abs(stamps[1:-1] - stamps[:-2]) > 2 * reach)
    return stray


def to_seconds(
    stamps: Floats, name: str, fps: float | None, joints_m: Floats
) -> tuple[Floats, str] | None:
    """Returns one body's stamps in seconds and their unit, or None if they cannot time it."""
    if is_counter(stamps, name):
        return (stamps - stamps[0]) / (fps or KINECT_FPS), FRAME_NUMBERS
    changes = np.flatnonzero(np.diff(stamps) > 0) + 1
    if len(changes) < 2:
        return None
    if len(changes) < (len(stamps) - 1) / 2:
        stamps = _evenly_spaced(stamps, changes)
    steps, is_whole = np.diff(stamps), not (stamps % 1).any()
    step = _usual(steps[steps > 0])
    units_s = {unit: unit_s for unit, (unit_s, _) in _UNITS.items()}
    if is_whole and not name:
        units_s[FRAME_NUMBERS] = 1 / (fps or KINECT_FPS)
    rates = {unit: 1 / step / unit_s for unit, unit_s in units_s.items()}
    rates = {unit: rate for unit, rate in rates.items() if _is_rate(rate, _RIVAL_RATES)}
    if (unit := _choose_unit(rates, name, fps, joints_m)) and _is_rate(rates[unit]):
        return stamps * units_s[unit], unit
    if fps or (step == 1 and is_whole):
        return None
    readings = " or ".join(f"{rate:.3g} frames a second in {unit}" for unit, rate in rates.items())
    raise UnreadableRecordingError(
        f"The time rises by {step:.6g} a frame, which is {readings or 'no frame rate in any unit'}."
        " Give the frame rate (fps)."
    )


def _evenly_spaced(stamps: Floats, changes: np.ndarray) -> Floats:
    """Spaces the frames evenly between the ticks of a clock that is coarser than they are."""
    frames = np.arange(len(stamps))
    step = (stamps[changes[-1]] - stamps[changes[0]]) / (changes[-1] - changes[0])
    beyond = frames - np.clip(frames, changes[0], changes[-1])
    return np.asarray(np.interp(frames, changes, stamps[changes]) + beyond * step)


def _usual(steps: Floats) -> float:
    return float(np.sort(steps)[len(steps) // 2])


def _is_rate(rate: float, bounds: tuple[float, float] = _RATES) -> bool:
    return bounds[0] < rate < bounds[1]


def _choose_unit(
    rates: dict[str, float], name: str, fps: float | None, joints_m: Floats
) -> str | None:
    """Decides between units, given the frame rate in each. Microseconds and ticks, for example,
    differ only tenfold. The label decides, then `fps`, then the legs, then a Kinect's own rate."""
    if len(rates) < 2:
        return next(iter(rates), None)
    labelled = [unit for unit in rates.keys() & _UNITS if re.search(_UNITS[unit][1], name)]
    swings_m = {unit: _swing_m(joints_m, rate) for unit, rate in rates.items()}
    for units in (
        [unit for unit in labelled if _is_rate(rates[unit])],
        [unit for unit in rates if fps and 0.8 < rates[unit] / fps < 1.25],
        [unit for unit in rates if swings_m[unit] > max(0.05, 2 * sorted(swings_m.values())[-2])],
        [unit for unit in rates if not fps and 0.8 < rates[unit] / KINECT_FPS < 1.25],
    ):
        if len(units) == 1:
            return units[0]
    return None


def _swing_m(joints_m: Floats, rate: float) -> float:
    """Returns how far the ankles swing past each other at a walking pace, if the frames come at
    this rate: the root mean square of their separation within the band of stride frequencies."""
    apart_m = joints_m[:, Joint.ANKLE_LEFT] - joints_m[:, Joint.ANKLE_RIGHT]
    hertz = np.fft.rfftfreq(len(apart_m), 1 / rate)
    spectrum = np.fft.rfft(np.nan_to_num(apart_m), axis=0, norm="forward")
    in_band = (_STRIDES_HZ[0] <= hertz) & (hertz <= _STRIDES_HZ[1])
    return math.sqrt(2) * float(np.linalg.norm(spectrum[in_band]))
