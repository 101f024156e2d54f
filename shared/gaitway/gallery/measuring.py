"""Measures recordings for a gallery, to be enrolled or matched."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from os import PathLike
from pathlib import Path

from gaitway.errors import ConflictError, GaitwayError, UnusableWalkError
from gaitway.gallery.members import RecordedPass
from gaitway.measured import Measured, Pass, measure_passes, no_samples
from gaitway.parallel import parallel_map
from gaitway.recognition import measure, measure_enrolled
from gaitway.recognition.model import MOST_WALKS
from gaitway.recordings import read_walks
from gaitway.recordings.reading import Source
from gaitway.text import encodable
from gaitway.walk import Walk

Recording = Source | Walk | list[Walk] | Measured
"""A file's path or content, or what `read_walks` or `measure_file` made of one."""
Reader = Callable[[Path], list[Walk]]


def measure_recording(recording: Recording, *, enrolling: bool) -> Measured:
    if isinstance(recording, Measured):
        return recording
    try:
        walks = _walks_in(recording)
    except UnusableWalkError as refusal:
        return Measured([], [refusal])
    if not enrolling:
        return measure_passes(walks, no_samples)
    name = Path(recording).name if isinstance(recording, str | PathLike) else ""
    return _with_frames(
        measure_passes(walks), name, lambda each: partial(bytes, walks[each.number - 1].to_bytes())
    )


def measure_files(paths: Sequence[Path], read: Reader, *, enrolling: bool) -> Iterator[Measured]:
    """Measures the files in order, on all cores where that is quicker."""
    # A fit uses at most `MOST_WALKS` walks. With far more files, rereading those few is quicker.
    sample_now = enrolling and len(paths) <= 2 * MOST_WALKS
    return parallel_map(partial(measure_file, read=read, sample_now=sample_now), paths)


def measure_file(path: Path, read: Reader = read_walks, *, sample_now: bool = True) -> Measured:
    """Measures a file's passes. An unreadable file is returned as a refusal, and does not raise.

    The frames are not kept, so a gallery that is saved reads the file again.

    sample_now: False saves half the time and most of the memory, but a fit that chooses this
        recording has to read it again.
    """
    try:
        walks = read(path)
    except GaitwayError as refusal:
        return Measured([], [copy(refusal)])  # The traceback would keep the file alive.
    if sample_now:
        measured = measure_passes(walks)
    else:
        measured = measure_passes(
            walks, lambda walk: (measure(walk), partial(_sample_again, path, read, walk.digest()))
        )
    return _with_frames(
        measured, Path(path).name, lambda each: partial(_frames_again, path, read, each.digest)
    )


def _walks_in(recording: Source | Walk | list[Walk]) -> list[Walk]:
    if isinstance(recording, Walk):
        return [recording]
    return recording if isinstance(recording, list) else read_walks(recording)


def _with_frames(
    measured: Measured, name: str, frames_of: Callable[[Pass], Callable[[], bytes]]
) -> Measured:
    source = encodable(name)
    passes: list[Pass] = [
        RecordedPass(**vars(each), frames=frames_of(each), source=source)
        for each in measured.passes
    ]
    return Measured(passes, measured.refusals)


def _read_again(path: Path, read: Reader, digest: str) -> Walk:
    for walk in read(path):
        if walk.digest() == digest:
            return walk
    raise ConflictError(f"{path} has changed since it was measured.")


def _sample_again(path: Path, read: Reader, digest: str) -> bytes:
    return measure_enrolled(_read_again(path, read, digest))[1]


def _frames_again(path: Path, read: Reader, digest: str) -> bytes:
    return _read_again(path, read, digest).to_bytes()
