"""Gzip files and zip archives, with their size checked before they are unpacked."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from gaitway import limits
from gaitway.errors import TooLargeError, UnreadableRecordingError

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"


def gunzip(data: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            # The size that a gzip file states can be false. Seeking measures it and keeps nothing.
            check_unpacked(size := file.seek(limits.UNPACKED_BYTES + 1))
            file.seek(0)
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise UnreadableRecordingError(f"This gzip file is damaged or cut off: {error}.") from error


@contextmanager
def open_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """Opens an archive that is within the limits. Damage found while reading is reported too."""
    # Entries are counted first, because opening an archive builds an object for each.
    if data.count(b"PK\x01\x02") > 4 * limits.PICTURES:
        raise TooLargeError(f"This archive holds more than {limits.PICTURES:,} files.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(sum(entry.file_size for entry in archive.infolist()))
            # zipfile cannot bound what the other methods unpack in one step.
            methods = {entry.compress_type for entry in archive.infolist()}
            if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise NotImplementedError("only the usual compression, deflate, is read")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise UnreadableRecordingError(
            f"This zip archive cannot be read: {str(error)[:200]}."
        ) from error


def check_unpacked(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise TooLargeError(f"This file unpacks to more than {limits.UNPACKED_BYTES:,} bytes.")
