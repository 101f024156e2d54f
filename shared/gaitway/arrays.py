"""Array types, and the one way in which arrays are written to bytes: MessagePack, never pickle."""

import struct
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

T = TypeVar("T")


def as_floats(values: Sequence[float | None]) -> Floats:
    """None becomes NaN. With none of those, it takes a third of the time of `numpy.array`."""
    try:
        return np.frombuffer(struct.Struct(f"{len(values)}d").pack(*values))
    except struct.error:
        return np.array(values, float)


def unboxed(values: list[Any], width: int = 1) -> Floats:
    """(len(values), width), from floats or from short tuples of floats: never from whole numbers.

    The quickest way out of a list is through MessagePack. It ends with a tag and eight bytes for
    each float, and has one more tag before each tuple.
    """
    packed, tuple_tag = _encoder.encode(values), int(width > 1)
    stride = tuple_tag + 9 * width
    if (start := len(packed) - stride * len(values)) < 0:
        raise ValueError("A value is None.")
    return np.ndarray((len(values), width), ">f8", packed, start + tuple_tag + 1, (stride, 9))


def pack(value: object) -> bytes:
    """Dataclasses, containers and arrays as MessagePack; an array is `[dtype, shape, bytes]`."""
    return _encoder.encode(value)


def unpack(data: bytes, kind: type[T]) -> T:
    value: T = _decoder(cast(Hashable, kind)).decode(data)
    return value


@cache
def _decoder(kind: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind, dec_hook=_array_from)


def _array_to(value: np.ndarray | np.generic) -> object:
    if isinstance(value, np.generic):
        return value.item()
    return value.dtype.str, value.shape, value.tobytes()


def _array_from(_: type, value: tuple[str, list[int], bytes]) -> np.ndarray:
    dtype, shape, data = value
    return np.frombuffer(data, dtype).reshape(shape)


_encoder = msgspec.msgpack.Encoder(enc_hook=_array_to)
