"""Imports that are as quick as they can be."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
