"""Loops that Numba turns into machine code, where NumPy would take dozens of small steps.

Numba takes half a second to load, so that waits for the first call. Machine code is kept on disk
until its source file changes. Numba watches no other file: a compiled function may call only those
of its own, and takes from other modules only what can never change, such as the joints' numbers.
"""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_DECLARED: list["_Compiled"] = []


def compiled(takes: str, **options: bool) -> Callable[[Function], Function]:
    """takes: the arguments' types in Numba's notation, as in "f8[:, :], i8". The function is
    compiled for these alone, so no later call can set off a compilation. It may not write to them.
    """

    def declare(function: Function) -> Function:
        return cast(Function, _Compiled(function, takes, options))

    return declare


def load_compiled() -> None:
    """Gets every function that has been imported ready, so that no request has to."""
    for function in _DECLARED:
        function.dispatcher  # noqa: B018


class _Compiled:
    def __init__(self, function: Callable[..., Any], takes: str, options: dict[str, bool]) -> None:
        update_wrapper(self, function)
        self._function, self._takes, self._options = function, takes, options
        _DECLARED.append(self)

    def __call__(self, *arguments: object) -> object:
        return self.dispatcher(*arguments)

    @cached_property
    def dispatcher(self) -> Any:
        from numba import njit, types
        from numba.core.sigutils import normalize_signature

        given, _ = normalize_signature(f"({self._takes},)")  # type: ignore[no-untyped-call]
        takes = tuple(t.copy(readonly=True) if isinstance(t, types.Array) else t for t in given)
        build = partial(njit, takes, error_model="numpy", **self._options)
        try:
            return build(cache=True)(self._function)
        except RuntimeError:  # This user may write to no folder at all.
            return build(cache=False)(self._function)

    @property
    def _numba_type_(self) -> object:
        """Lets one compiled function call another."""
        return self.dispatcher._numba_type_
