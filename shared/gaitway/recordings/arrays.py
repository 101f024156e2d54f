"""Packed files (gzip, zip, .npy and .npz), with their size checked before they are unpacked."""

import gzip
import io
import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from gaitway import limits
from gaitway.errors import TooLargeError, UnreadableRecordingError
from gaitway.recordings.quiet import without_warnings

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
NPY_MAGIC = np.lib.format.MAGIC_PREFIX

_USUAL_BYTES = 16 * 2**20


def gunzip(data: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            content = file.read(_USUAL_BYTES)
            if len(content) < _USUAL_BYTES:
                return content
            # The size that a gzip file states can be false. Seeking measures it and keeps nothing.
            _check_unpacked(size := file.seek(limits.UNPACKED_BYTES + 1))
            file.seek(0)
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise UnreadableRecordingError(f"This gzip file is damaged or cut off: {error}.") from error


@contextmanager
def open_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """An archive within the limits. Damage that shows while it is read is reported too."""
    # Counted first, because opening an archive builds an object for each entry.
    if data.count(b"PK\x01\x02") > 4 * limits.PICTURES:
        raise TooLargeError(f"This archive holds more than {limits.PICTURES:,} files.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_unpacked(sum(entry.file_size for entry in archive.infolist()))
            # zipfile cannot bound what the other methods unpack in one step.
            methods = {entry.compress_type for entry in archive.infolist()}
            if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise NotImplementedError("only the usual compression, deflate, is read")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise UnreadableRecordingError(
            f"This zip archive cannot be read: {str(error)[:200]}."
        ) from error


def holds_arrays(data: bytes) -> bool:
    """Whether a zip archive is a .npz file."""
    with open_zip(data) as archive:
        return all(name.endswith(".npy") for name in archive.namelist())


def load_array(data: bytes) -> np.ndarray:
    """The array of a .npy file, or the one with frames in a .npz file. Never a pickle."""
    if data.startswith(NPY_MAGIC):
        return _read_array(io.BytesIO(data))
    with open_zip(data) as archive:
        names = [name for name in archive.namelist() if _dimensions(archive, name) >= 3]
        if len(names) != 1:
            listed = ", ".join(repr(name.removesuffix(".npy")[:40]) for name in names[:3])
            raise UnreadableRecordingError(
                "A .npz file must hold one array of three or more dimensions, joints or masks."
                f" This one holds {len(names)}{': ' + listed if names else ''}."
            )
        with archive.open(names[0]) as file:
            return _read_array(file)


def _dimensions(archive: zipfile.ZipFile, name: str) -> int:
    with archive.open(name) as file, _numpy_errors():
        return len(_read_header(file)[0])


def _read_array(file: IO[bytes]) -> np.ndarray:
    with _numpy_errors():
        shape, dtype = _read_header(file)
        if dtype.kind not in "biuf" or min(shape, default=0) < 0:
            raise ValueError(f"it holds {dtype} in the shape {shape}, and not plain numbers")
        _check_unpacked(math.prod(max(length, 1) for length in shape) * dtype.itemsize)
        file.seek(0)
        return np.lib.format.read_array(file)


def _read_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    npy = np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype


@contextmanager
def _numpy_errors() -> Iterator[None]:
    try:
        with without_warnings():  # NumPy remarks on headers from Python 2
            yield
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise UnreadableRecordingError(
            f"This NumPy file cannot be read: {str(error)[:200]}."
        ) from error


def _check_unpacked(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise TooLargeError(f"This file unpacks to more than {limits.UNPACKED_BYTES:,} bytes.")
