"""Estimates how much a recording unpacks to, without reading it."""

import gzip
import io
import math
import zlib
from contextlib import suppress

from gaitway.errors import GaitwayError
from gaitway.recordings.archives import GZIP_MAGIC, ZIP_MAGIC, open_zip
from gaitway.video.containers import HEAD_BYTES, is_video

_PIXELS_PER_IMAGE_BYTE = 10


def unpacked_size(data: bytes, limit: int) -> float:
    """Returns about how many bytes `data` grows to, or any larger number if that is over `limit`.

    A video's size says nothing of its length or its pixels, so a video counts as infinite.
    A file that its reader will refuse unread counts as it is.
    """
    with suppress(OSError, EOFError, zlib.error, GaitwayError):
        if data.startswith(GZIP_MAGIC):
            with gzip.open(io.BytesIO(data)) as file:
                data = file.read(limit + 1)
        if len(data) <= limit and data.startswith(ZIP_MAGIC):
            with open_zip(data) as archive:
                return sum(
                    entry.file_size
                    * (1 if entry.filename.endswith(".npy") else _PIXELS_PER_IMAGE_BYTE)
                    for entry in archive.infolist()
                )
    return math.inf if is_video(data[:HEAD_BYTES]) else len(data)
