"""Estimates how much a recording unpacks to, without reading it."""

import gzip
import io
import math
import zipfile
import zlib
from contextlib import suppress

from gaitway.video.containers import is_video

_PIXELS_PER_IMAGE_BYTE = 10


def unpacked_size(data: bytes, limit: int) -> float:
    """Returns about how many bytes `data` grows to, or any larger number if that is over `limit`.

    A video's size says nothing of its length or its pixels, so a video counts as infinite.
    A damaged file counts as it is: its reader will refuse it.
    """
    with suppress(OSError, EOFError, zlib.error, zipfile.BadZipFile, ValueError, RuntimeError):
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(data)) as file:
                data = file.read(limit + 1)
        if len(data) <= limit and data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return sum(
                    entry.file_size
                    * (1 if entry.filename.endswith(".npy") else _PIXELS_PER_IMAGE_BYTE)
                    for entry in archive.infolist()
                )
    return math.inf if is_video(data[:512]) else len(data)
