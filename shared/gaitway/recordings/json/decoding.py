"""Decodes JSON, with its nesting and length checked before anything is built from it."""

import re
from typing import Any, TypeVar

import msgspec
import numpy as np

from gaitway import limits
from gaitway.errors import InvalidInputError, TooLargeError, UnreadableRecordingError

T = TypeVar("T")

Document = list[msgspec.Raw] | dict[str, msgspec.Raw]
"""A list or an object whose items are still encoded."""
RAW_DOCUMENT: Any = Document

_BLOCK_BYTES = 2**20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{},"'))
_NOT_NUMBERS = re.compile(rb"(?<=[\s,:\[])(?:NaN|-?Infinity)(?=[\s,\]}])")


def as_one_document(data: bytes) -> bytes:
    """Turns JSON Lines, which has a frame on each line, into a list."""
    first = data[: data.find(b"\n", 0, limits.JSON_FRAME_BYTES) + 1].strip()
    opened, closed = (sum(map(first.count, marks)) for marks in (b"[{", b"]}"))
    if not opened or opened != closed or b"\n" not in (data := data.strip()):
        return data
    return b"[" + re.sub(rb"\n\s*", b",", data) + b"]"


def check_json(data: bytes) -> None:
    """Refuses deep nesting, and a list or object with more items than a recording has frames."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    depth = quotes = items = members = 0
    for start in range(0, len(data), _BLOCK_BYTES):
        block = data[start : start + _BLOCK_BYTES].translate(None, _NOT_STRUCTURE)
        marks = np.frombuffer(block, np.uint8)
        is_quote = marks == ord('"')
        marks = marks[(np.cumsum(is_quote, dtype=np.uint8) ^ quotes) & 1 == 0]
        quotes ^= int(np.count_nonzero(is_quote)) & 1
        brackets = marks | 0x20  # folds [ and ] onto { and }
        moves = (brackets == ord("{")).view(np.int8) - (brackets == ord("}")).view(np.int8)
        depths = depth + np.cumsum(moves, dtype=np.int32)
        if depths.max(initial=0) > limits.JSON_DEPTH:
            raise InvalidInputError(f"This JSON is nested more than {limits.JSON_DEPTH} deep.")
        depth += int(moves.sum())
        commas = depths[marks == ord(",")]
        ends = np.flatnonzero(commas[commas <= 2] < 2)
        counts = np.diff(ends, prepend=-items - 1, append=np.count_nonzero(commas <= 2))
        items, members = int(counts[-1]) - 1, members + len(ends)
        if max(counts.max(), members) > limits.FRAMES + limits.COLUMNS:
            raise TooLargeError(f"This JSON lists more than {limits.FRAMES:,} frames: split it.")


def decode(data: bytes | msgspec.Raw, kind: type[T], where: str) -> T:
    try:
        return msgspec.json.decode(data, type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnreadableRecordingError(f"{where} cannot be read: {str(error)[:200]}.") from error


def decode_frame(raw: msgspec.Raw, kind: type[T], number: int) -> T:
    """Frames are decoded one at a time, so that memory stays small and other threads get a turn."""
    if len(raw) > limits.JSON_FRAME_BYTES:
        raise TooLargeError(f"Frame {number} takes more than {limits.JSON_FRAME_BYTES:,} bytes.")
    return decode(raw, kind, f"Frame {number}")


def with_nulls(data: bytes) -> bytes:
    """Replaces NaN and Infinity, which Python writes although JSON has no such words."""
    return _NOT_NUMBERS.sub(b"null", data) if b"N" in data or b"I" in data else data


def is_json(data: bytes) -> bool:
    """A table's title may start with a bracket too, as in "[Walk 1]". JSON under a comment or a
    code fence counts, so that the error speaks of JSON."""
    return bool(re.match(rb"\s*((//|```).*\s*)?(\{|\[\s*[\[\]{])", data[:256]))
