"""Searches that shortlist a large gallery. The plain formulas then score the shortlist.

Their kernels are compiled by Numba, which takes seconds the first time and much memory. So they
are loaded in the background once a gallery needs them, and until then every template is scored.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def load_kernels() -> Future[ModuleType]:
    return ThreadPoolExecutor(1).submit(import_module, "gaitway.recognition.search.kernels")


def kernels_are_ready() -> bool:
    """Starts loading the kernels if nothing has, and returns whether they can be used."""
    return load_kernels().done() and load_kernels().result() is not None
