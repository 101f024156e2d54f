"""NTU RGB+D's .skeleton files: counts of frames, bodies and joints, each followed by its lines."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from gaitway import limits
from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.skeletons.anatomy import no_body_error
from gaitway.recordings.skeletons.rows import Rows, check_frames, in_sdk_order
from gaitway.recordings.tables.dialect import LONGEST_LINE

_JOINTS = 25
_FIELDS = 12
_START = re.compile(rb"\s*\d{1,9}[ \t\r]*\n\s*\d{1,2}[ \t\r]*\n")


def is_ntu(data: bytes) -> bool:
    return bool(_START.match(data[:256]))


def read_ntu(data: bytes) -> Rows:
    check_frames(data.count(b"\n") // (_JOINTS + 4))
    file = io.BytesIO(data)
    lines = filter(bytes.strip, iter(lambda: file.readline(LONGEST_LINE), b""))
    try:
        bodies = list(islice(_bodies(lines), limits.FRAMES + 1))
    except ValueError as error:
        line = data.count(b"\n", 0, file.tell())
        raise UnreadableRecordingError(
            f"This starts as an NTU RGB+D skeleton file, but is none at line {line}:"
            f" {str(error)[:100]}."
        ) from error
    check_frames(len(bodies))
    if not bodies:
        raise no_body_error()
    frames, ids, values = zip(*bodies, strict=True)
    numbers = np.array(values)
    return Rows(
        "NTU RGB+D skeleton",
        numbers,
        in_sdk_order(_JOINTS, stride=_FIELDS),
        states=numbers[:, _FIELDS - 1 :: _FIELDS],
        stamps=np.array(frames, float),
        stamp_name="frame",
        ids=np.array(ids),
    )


def _bodies(lines: Iterator[bytes]) -> Iterator[tuple[int, bytes, np.ndarray]]:
    """Yields each body's frame number, tracking id and values. The file may end anywhere."""
    next(lines)
    for frame, count in enumerate(lines):
        for _ in range(int(count)):
            body = list(islice(lines, 2 + _JOINTS))
            values = b" ".join(body[2:]).replace(b",", b".").split()
            if len(values) != _JOINTS * _FIELDS:
                if next(lines, None) is None:
                    return
                raise ValueError(f"a body has {_JOINTS} lines of {_FIELDS} values")
            yield frame, body[0].split()[0][:32], np.array(list(map(float, values)))
