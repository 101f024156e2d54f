"""Input past a limit is refused before the memory is spent."""

import gzip
import io
import re
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from gaitway import limits
from gaitway.errors import InvalidInputError, TooLargeError, UnreadableRecordingError
from gaitway.recordings import read_walks
from tests.recordings.writers import V2, frames_json, joint_rows, named_rows, npy, plain_rows, text

MEBIBYTE = 2**20


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def refuse(source):
    with pytest.raises(TooLargeError):
        read_walks(source)


def npy_header(shape):
    file = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


def zipped(chunks):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.npy", "w") as member,
    ):
        member.writelines(chunks)
    return file.getvalue()


OVERSIZED = {
    "gzip": lambda: gzip.compress(bytes(MEBIBYTE)) * (limits.UNPACKED_BYTES // MEBIBYTE + 1),
    "zip": lambda: zipped([bytes(MEBIBYTE)] * (limits.UNPACKED_BYTES // MEBIBYTE + 1)),
    "npy": lambda: npy_header((10**9, 25, 3)),
    "npy without values": lambda: npy_header((10**18, 0, 3)),
    "npz": lambda: zipped([npy_header((10**9, 25, 3))]),
    "rows": lambda: (b"1," * 74 + b"1\n") * (limits.FRAMES + 1),
    "joint rows": lambda: b"0,1,2,3\n" * (39 * limits.FRAMES),
    "columns": lambda: b"1," * limits.COLUMNS + b"1\n",
    "one line": lambda: b"1," * 10**7,
    "NTU": lambda: b"1\n" + b"0\n" * (30 * limits.FRAMES),
    "JSON frames": lambda: b'{"version":1,"frames":[' + b"{}," * 10**7 + b"{}]}",
    "one JSON frame": lambda: b'{"version":1,"frames":[{"states":[' + b"2," * 10**7 + b"2]}]}",
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_oversized_input_is_refused_in_little_memory(kind):
    data = OVERSIZED[kind]()
    assert peak_bytes(lambda: refuse(data)) < 40 * MEBIBYTE


def test_an_oversized_file_is_not_read(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.UPLOAD_BYTES + 1)
    assert peak_bytes(lambda: refuse(path)) < MEBIBYTE


def test_deep_json_is_refused_but_brackets_in_text_are_not(walk):
    with pytest.raises(InvalidInputError, match="nested more than"):
        read_walks(b'{"version":1,"note":"\\\\","frames":' + b"[" * 10**6)
    data = frames_json(walk.joints_m, walk.times_s, note='"' + "[" * 99)
    assert len(read_walks(data)[0].skeletons) == len(walk)


def test_too_many_ids_are_refused(walk):
    with pytest.raises(TooLargeError, match="body ids"):
        read_walks(text(named_rows(walk.joints_m, body=range(len(walk)))))


def test_a_pickle_is_never_loaded():
    with pytest.raises(UnreadableRecordingError, match="This is a Python pickle"):
        read_walks(npy(np.array([{}], object)))


@pytest.mark.parametrize(
    "write",
    [
        lambda joints: text(plain_rows(joints)),
        lambda joints: text(joint_rows(joints, V2)),
        lambda joints: frames_json(joints, np.arange(len(joints)) / 30),
    ],
)
def test_memory_grows_with_the_file_and_no_faster(walk, write):
    there_and_back = np.concatenate([walk.joints_m, walk.joints_m[::-1]])
    usual, tenfold = (write(np.tile(there_and_back, (times, 1, 1))) for times in (2, 20))
    assert peak_bytes(lambda: read_walks(tenfold)) < 11 * peak_bytes(lambda: read_walks(usual))
    assert len(read_walks(tenfold)[0].skeletons) == 20 * len(there_and_back)


def test_reading_skeletons_imports_no_image_library():
    program = "import sys, gaitway.recordings; sys.exit(bool({'cv2', 'PIL'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_the_docs_state_the_limits_as_they_are():
    page = (Path(__file__).parents[2] / "docs" / "recordings.md").read_text("utf-8")
    stated = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+)( MiB)? \|", page, re.MULTILINE)
    assert len(stated) > 10
    for name, figure, unit in stated:
        assert getattr(limits, name) == int(figure.replace(",", "")) * (MEBIBYTE if unit else 1)
