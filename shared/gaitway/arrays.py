"""Array types, and the one way in which arrays are written to bytes: MessagePack, never pickle."""

from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

T = TypeVar("T")


def pack(value: object) -> bytes:
    """Encodes dataclasses, containers and arrays. An array becomes `[dtype, shape, bytes]`."""
    return msgspec.msgpack.encode(value, enc_hook=_array_to)


def unpack(data: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_array_from)


def _array_to(value: np.ndarray | np.generic) -> object:
    if isinstance(value, np.generic):
        return value.item()
    return value.dtype.str, value.shape, value.tobytes()


def _array_from(_: type, value: tuple[str, list[int], bytes]) -> np.ndarray:
    dtype, shape, data = value
    return np.frombuffer(data, dtype).reshape(shape)
