"""Keeps libraries' remarks about a file away from the user."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Threads that set warnings aside at once could leave them off for good.
_one_at_a_time = threading.Lock()


@contextmanager
def without_warnings() -> Iterator[None]:
    with _one_at_a_time, warnings.catch_warnings(action="ignore"):
        yield
