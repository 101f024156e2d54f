"""A row of the speed table, and fair ways to time two things against each other."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Row:
    """`ours` over `theirs` must be at most `most`."""

    work: str
    beside: str
    ours: float
    theirs: float
    unit: str
    most: float

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def is_met(self) -> bool:
        return bool(self.ratio <= self.most)


def median_ms(inputs: Iterable[Any], *calls: Callable[[Any], object]) -> list[float]:
    """Returns each call's median time. The calls take turns, ten inputs at a time, so that drift in
    the machine's speed affects them alike, and neither keeps emptying the other's caches."""
    inputs, times_s = list(inputs), [[] for _ in calls]
    for start in range(0, len(inputs), 10):
        for call, own_s in zip(calls, times_s, strict=True):
            own_s += [seconds(partial(call, each)) for each in inputs[start : start + 10]]
    return (1000 * np.median(times_s, axis=1)).tolist()


def seconds(work: Callable[[], object], turns: int = 1) -> float:
    """Returns the median time of so many turns."""
    times_s = []
    for _ in range(turns):
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return float(np.median(times_s))
