"""Silences the warnings that libraries give about a file."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# The filters are global, so two threads that changed them at once could leave warnings off.
_one_at_a_time = threading.Lock()


@contextmanager
def without_warnings() -> Iterator[None]:
    with _one_at_a_time, warnings.catch_warnings(action="ignore"):
        yield
