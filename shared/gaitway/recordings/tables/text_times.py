"""Reads times that a table writes as text: times of day, dates with a time, and durations."""

import re

import numpy as np

from gaitway.arrays import Floats
from gaitway.recordings.tables.dialect import number_in

# Each finds hours, minutes, seconds and a fraction.
_CLOCK_TIME = re.compile(r"(?:\d{4}:\d\d:\d\d.)?(?:(\d\d?):)?(\d\d?):(\d\d?)(?:[.,:](\d+))?")
_DURATION = re.compile(r"^P(?:\d+D)?T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:[.,](\d+))?S)?$")
_BARE_TIME = re.compile(r"(\d\d)[-._]?(\d\d)[-._]?(\d\d)[-._,](\d{3,9})Z?$")


def as_stamps(values: np.ndarray) -> Floats:
    """Converts a column to numbers. Of a date only the time on a 12-hour clock is read, so that
    nothing is guessed about days, months or afternoons. It then wraps like any other clock."""
    if values.dtype.kind == "S":
        cells = [cell.decode(errors="replace").strip() for cell in values.tolist()]
        times = [_parts_of_time(cell) for cell in cells]
        digits = 3 if _are_unpadded_milliseconds({parts[3] for parts in times if parts}) else 0
        pairs = zip(cells, times, strict=True)
        values = np.array([_seconds(t, digits) if t else number_in(c) for c, t in pairs], float)
    return np.where(np.abs(values) < 1e19, values, np.nan)


def _parts_of_time(cell: str) -> tuple[str, ...] | None:
    if ":" not in cell and number_in(cell) is not None:
        return None
    found = _CLOCK_TIME.search(cell) or _DURATION.search(cell) or _BARE_TIME.search(cell)
    return found.groups("0") if found else None


def _are_unpadded_milliseconds(fractions: set[str]) -> bool:
    """A program that prints seconds, a point and milliseconds writes 1.040 s as "1.40"."""
    is_padded = any(fraction.startswith("0") for fraction in fractions - {"0"})
    ends_in_zero = any(fraction.endswith("0") for fraction in fractions - {"0"})
    return max(map(len, fractions), default=0) == 3 and ends_in_zero and not is_padded


def _seconds(parts: tuple[str, ...], least_digits: int) -> float:
    hours, minutes, seconds, fraction = parts
    exact = float(f"{seconds}.{fraction.zfill(least_digits)}")
    return 3600 * (float(hours) % 12) + 60 * float(minutes) + exact
