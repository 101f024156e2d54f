"""Tells a recording's format from its content, and hands it to the reader for that format."""

import codecs
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from gaitway import limits
from gaitway.continuity import split_by_person
from gaitway.errors import GaitwayError, InvalidInputError, TooLargeError, UnreadableRecordingError
from gaitway.limits import FPS_RANGE
from gaitway.recordings import archives, npy
from gaitway.recordings.json.decoding import (
    RAW_DOCUMENT,
    as_one_document,
    check_json,
    decode,
    is_json,
    with_nulls,
)
from gaitway.recordings.json.frame_format import FrameFile, is_frame_file, read_frames
from gaitway.recordings.json.other_tools import read_tracker_json, stated_fps
from gaitway.recordings.ntu import is_ntu, read_ntu
from gaitway.recordings.skeletons.arrays import read_joint_array
from gaitway.recordings.skeletons.assembly import Reading, assemble
from gaitway.recordings.skeletons.rows import Rows
from gaitway.recordings.tables.layouts import read_delimited
from gaitway.video.containers import HEAD_BYTES, is_video
from gaitway.walk import Walk

Source = str | PathLike[str] | bytes
"""A file's or a folder's path, or a file's content."""

_IMAGE_MAGIC = (b"\x89PNG", b"\xff\xd8\xff", b"BM", b"II*\0", b"MM\0*")


@dataclass(frozen=True)
class RecordingContents:
    walks: list[Walk]
    reading: Reading


def read_walks(
    source: Source, *, name: str = "", fps: float | None = None, body: str | None = None
) -> list[Walk]:
    """Returns one person's walks, in metres and seconds. A video or a broken track gives several.

    name: put before the message of any error.
    fps: the frame rate of a file that has no times.
    body: which of several bodies or passes to read, as the error that lists them names them.
    """
    return read_recording(source, name=name, fps=fps, body=body).walks


def read_recording(
    source: Source, *, name: str = "", fps: float | None = None, body: str | None = None
) -> RecordingContents:
    """Does what `read_walks` does, and also tells how the file was read."""
    if fps is not None and not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
        raise InvalidInputError(f"fps is {fps:g}; give {FPS_RANGE[0]} to {FPS_RANGE[1]}.")
    try:
        with np.errstate(all="ignore"):  # real files hold NaN, 1e-310 and 2e267
            if isinstance(source, str | PathLike):
                return _read_path(Path(source), fps, body)
            return _read_bytes(source, fps, body)
    except GaitwayError as error:
        if name:
            error.args = (f"{name}: {error}",)
        raise


def _read_path(path: Path, fps: float | None, body: str | None) -> RecordingContents:
    if "\0" in str(path):
        raise UnreadableRecordingError(f"{str(path)!r} is no file's name.")
    try:
        if path.is_dir():
            from gaitway.recordings.pictures.masks import read_mask_folder

            return RecordingContents(
                read_mask_folder(path, fps, body), Reading("folder of mask images")
            )
        with path.open("rb") as file:
            if path.is_file() and is_video(file.peek(HEAD_BYTES)):
                return _read_video(path, fps, body)
            size = path.stat().st_size
            _check_upload(size)
            data = file.read(size or limits.UPLOAD_BYTES + 1)  # a pipe has no size
    except (OSError, UnicodeEncodeError) as error:
        reason = getattr(error, "strerror", error)
        raise UnreadableRecordingError(f"{str(path)!r} cannot be opened: {reason}.") from error
    return _read_bytes(data, fps, body)


def _check_upload(size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        raise TooLargeError(f"This file is larger than {limits.UPLOAD_BYTES:,} bytes: split it.")


def _read_bytes(data: bytes, fps: float | None, body: str | None) -> RecordingContents:
    _check_upload(len(data))
    if data.startswith(archives.GZIP_MAGIC):
        data = archives.gunzip(data)
    npy.refuse_pickles(data)
    if npy.is_numpy(data):
        return _read_array(npy.load_array(data), fps, body)
    is_zip = data.startswith(archives.ZIP_MAGIC)
    is_binary = b"\0" in data[:HEAD_BYTES]
    if is_zip or (is_binary and data.startswith(_IMAGE_MAGIC)):
        from gaitway.recordings.pictures.masks import read_mask_image, read_mask_zip

        read = read_mask_zip if is_zip else read_mask_image
        return RecordingContents(read(data, fps, body), Reading("mask images"))
    if is_video(data[:HEAD_BYTES]):
        return _read_video(data, fps, body)
    if data[:HEAD_BYTES].count(b"\0") > 8:
        raise UnreadableRecordingError(
            "This is no recording that Gaitway reads. If it is text, save it as UTF-8."
        )
    return _read_text(data.removeprefix(codecs.BOM_UTF8), fps, body)


def _read_video(source: Path | bytes, fps: float | None, body: str | None) -> RecordingContents:
    from gaitway.recordings.pictures.video import read_video

    return RecordingContents(read_video(source, fps, body), Reading("video"))


def _read_array(array: np.ndarray, fps: float | None, body: str | None) -> RecordingContents:
    if rows := read_joint_array(array):
        return _walker_in(rows, fps, body)
    from gaitway.recordings.pictures.masks import read_mask_stack

    return RecordingContents(read_mask_stack(array, fps, body), Reading("NumPy array of masks"))


def _read_text(data: bytes, fps: float | None, body: str | None) -> RecordingContents:
    if not data or data.isspace():
        raise UnreadableRecordingError("This file is empty.")
    if is_json(data):
        return _read_json(data, fps, body)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return _walker_in(read_ntu(data) if is_ntu(data) else read_delimited(data), fps, body)


def _read_json(data: bytes, fps: float | None, body: str | None) -> RecordingContents:
    check_json(data := as_one_document(data))
    data = with_nulls(data)
    document = decode(data, RAW_DOCUMENT, "This JSON")
    if is_frame_file(document):
        return _split(*read_frames(decode(data, FrameFile, "This JSON"), fps, body))
    if fps is None and (stated := stated_fps(data)) and FPS_RANGE[0] <= stated <= FPS_RANGE[1]:
        fps = stated
    return _walker_in(read_tracker_json(document), fps, body)


def _walker_in(rows: Rows, fps: float | None, body: str | None) -> RecordingContents:
    skeletons, _, reading = assemble(rows, fps, body)
    return _split([Walk(skeletons)], reading)


def _split(walks: list[Walk], reading: Reading) -> RecordingContents:
    """Splits each walk where its person may change, unless the user has joined its bodies."""
    if len(reading.used) > 1:
        return RecordingContents(walks, reading)
    return RecordingContents([part for walk in walks for part in split_by_person(walk)], reading)
