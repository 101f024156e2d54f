"""NumPy's .npy and .npz files, with their size checked before anything is unpacked."""

import io
import math
import tokenize
import zipfile
import zlib
from typing import IO

import numpy as np

from gaitway import limits
from gaitway.errors import TooLargeError, UnreadableRecordingError

NPY_MAGIC = np.lib.format.MAGIC_PREFIX


def load_array(data: bytes) -> np.ndarray:
    """The numbers of a .npy file, or the largest array of a .npz file. Never a pickle."""
    try:
        if data.startswith(NPY_MAGIC):
            return _read(io.BytesIO(data))
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            with archive.open(max(archive.infolist(), key=lambda entry: entry.file_size)) as file:
                return _read(file)
    except (ValueError, EOFError, tokenize.TokenError, zipfile.BadZipFile, zlib.error) as error:
        raise UnreadableRecordingError(f"This is no whole NumPy file: {error}.") from error


def _read(file: IO[bytes]) -> np.ndarray:
    version = np.lib.format.read_magic(file)
    header = (
        np.lib.format.read_array_header_1_0
        if version == (1, 0)
        else np.lib.format.read_array_header_2_0
    )
    shape, _, dtype = header(file)
    if math.prod(shape) * dtype.itemsize > limits.UNPACKED_BYTES or shape[:1] > (limits.FRAMES,):
        raise TooLargeError(f"An array of shape {shape} is past the limits.")
    file.seek(0)
    return np.lib.format.read_array(file)
