"""Keeps the garbage collector from looking where there is no garbage."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """By default each 700 new objects set it off, and one upload or late import makes thousands.
    At exit it would go through all that is left."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


@contextmanager
def loading() -> Iterator[None]:
    """Modules last as long as the process, so the garbage collector need never look at them.

    Looking takes a third of a server's start, and would hold up a request now and then.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
