"""Searches that shortlist a large gallery. The plain formulas then score the shortlist.

Their kernels are compiled by Numba, which takes seconds the first time and much memory. So they
are loaded in the background once a gallery needs them, and until then every template is scored.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from types import ModuleType

SHORTLIST_FROM_ROWS = 4_096
"""Up to here, scoring every template takes only a millisecond or two."""


@cache
def load_kernels() -> Future[ModuleType]:
    return ThreadPoolExecutor(1).submit(import_module, "gaitway.recognition.search.kernels")


def can_shortlist(rows: int) -> bool:
    """Returns whether to search a table of so many rows. A large one starts loading the kernels."""
    if rows <= SHORTLIST_FROM_ROWS:
        return False
    return load_kernels().done() and load_kernels().result() is not None
