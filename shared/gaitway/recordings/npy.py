"""NumPy's .npy and .npz files. Only plain numbers are loaded, never a pickle."""

import io
import math
import re
import tokenize
from typing import IO

import numpy as np

from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.archives import ZIP_MAGIC, check_unpacked, open_zip
from gaitway.recordings.quiet import without_warnings

_PICKLE = re.compile(rb"\x80[\x02-\x05]")


def refuse_pickles(data: bytes) -> None:
    """PyTorch's files are archives with a pickle in them."""
    if _PICKLE.match(data) or (data.startswith(ZIP_MAGIC) and b"/data.pkl" in data[:512]):
        raise _pickle_error()


def _pickle_error() -> UnreadableRecordingError:
    return UnreadableRecordingError(
        "This is a Python pickle, which Gaitway never opens, since that can run any code. If you"
        " trust it, load it yourself and save its joints or masks as plain numbers with numpy.save."
    )


def is_numpy(data: bytes) -> bool:
    if not data.startswith(ZIP_MAGIC):
        return data.startswith(np.lib.format.MAGIC_PREFIX)
    with open_zip(data) as archive:
        return all(name.endswith(".npy") for name in archive.namelist())


def load_array(data: bytes) -> np.ndarray:
    """Returns the array of a .npy file, or the one array of frames in a .npz file."""
    try:
        with without_warnings():  # NumPy warns of headers that Python 2 wrote.
            return _read_npz(data) if data.startswith(ZIP_MAGIC) else _read_npy(io.BytesIO(data))
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise UnreadableRecordingError(
            f"This NumPy file cannot be read: {str(error)[:200]}."
        ) from error


def _read_npz(data: bytes) -> np.ndarray:
    with open_zip(data) as archive:
        names = [name for name in archive.namelist() if len(_header(archive.open(name))[0]) >= 3]
        if len(names) != 1:
            listed = ", ".join(repr(name.removesuffix(".npy")[:40]) for name in names[:3])
            raise UnreadableRecordingError(
                "A .npz file must hold one array of three or more dimensions, joints or masks."
                f" This one holds {len(names)}{': ' + listed if names else ''}."
            )
        return _read_npy(archive.open(names[0]))


def _read_npy(file: IO[bytes]) -> np.ndarray:
    shape, _, dtype = _header(file)
    if dtype.hasobject:
        raise _pickle_error()
    if dtype.kind not in "biuf" or min(shape, default=0) < 0:
        raise ValueError(f"it holds {dtype} in the shape {shape}, and not plain numbers")
    check_unpacked(math.prod(max(length, 1) for length in shape) * dtype.itemsize)
    file.seek(0)
    return np.lib.format.read_array(file)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)
    return np.lib.format.read_array_header_2_0(file)
