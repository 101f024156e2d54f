"""Decides how many cores some work uses."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

TIMING_S = 0.2
WORTH_STARTING_WORKERS_S = 2.5


def parallel_map(work: Callable[[Item], Output], items: Sequence[Item]) -> Iterator[Output]:
    """Times the first items, and starts worker processes if the rest would repay that."""
    # The first item is not timed, since it also loads libraries.
    yield from map(work, items[:1])
    items, spent_s = items[1:], 0.0
    for done, item in enumerate(items):
        left = len(items) - done
        if left > 1 and spent_s > TIMING_S and spent_s / done * left > WORTH_STARTING_WORKERS_S:
            yield from _in_workers(work, items[done:])
            return
        started_s = time.thread_time()
        output = work(item)
        spent_s += time.thread_time() - started_s
        yield output


def _in_workers(work: Callable[[Item], Output], items: Sequence[Item]) -> Iterator[Output]:
    from joblib import Parallel, delayed

    # By default, joblib would pass large arrays through temporary files.
    workers = Parallel(n_jobs=-1, return_as="generator", max_nbytes=None)
    yield from workers(delayed(work)(item) for item in items)


def one_thread() -> AbstractContextManager[object]:
    """Limits BLAS to one thread. More would stall on a busy machine, and change the rounding."""
    import scipy.linalg  # noqa: F401  (It brings a BLAS of its own, which must be loaded by now.)
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limit
