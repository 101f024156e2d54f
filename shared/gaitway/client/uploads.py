"""Turns recordings into the parts of an upload."""

from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import IO, Protocol, runtime_checkable

from gaitway import limits
from gaitway.errors import InvalidInputError, TooLargeError, UnreadableRecordingError
from gaitway.text import encodable
from gaitway.walk import Walk


@runtime_checkable
class OpenFile(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


Recording = str | PathLike[str] | bytes | OpenFile | Walk
"""A file's or a mask folder's path, a file's content, the rest of an open file, or a walk."""
Recordings = Recording | Iterable[Recording]
"""One recording, or several of the same person."""

_Part = tuple[str, bytes | IO[bytes]]


def file_parts(given: Recordings, cleanup: ExitStack) -> list[tuple[str, _Part]]:
    recordings: list[object] = [given]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | OpenFile):
        recordings = list(given)
    if not 1 <= len(recordings) <= limits.FILES:
        raise InvalidInputError(f"Give 1 to {limits.FILES} recordings, not {len(recordings):,}.")
    return [("file", _part(recording, cleanup)) for recording in recordings]


def _part(recording: object, cleanup: ExitStack) -> _Part:
    match recording:
        case Walk():
            from gaitway.recordings import to_json

            return "walk.json", to_json(recording)
        case bytes():
            return "recording", recording
        case str() | PathLike():
            return _part_of_path(Path(recording), cleanup)
        case OpenFile():
            # It is read here, since httpx would rewind it, and would take a pipe for empty.
            content = recording.read(limits.UPLOAD_BYTES + 1)
            _check_size(len(content))
            name = _name(Path(str(getattr(recording, "name", "recording"))))
            return name, content.encode() if isinstance(content, str) else content
    raise InvalidInputError(
        f"A recording is a path, bytes, an open file or a Walk, not {type(recording).__name__}."
    )


def _part_of_path(path: Path, cleanup: ExitStack) -> _Part:
    if path.is_dir():
        from gaitway.recordings.pictures.masks import zip_mask_folder

        return f"{_name(path)}.zip", zip_mask_folder(path)
    try:
        _check_size(path.stat().st_size)
        return _name(path), cleanup.enter_context(path.open("rb"))
    except OSError as error:
        raise UnreadableRecordingError(f"The file cannot be opened: {error.strerror}.") from None


def _name(path: Path) -> str:
    return encodable(path.name)


def _check_size(size_bytes: int) -> None:
    if size_bytes > limits.UPLOAD_BYTES:
        raise TooLargeError(f"A recording may have {limits.UPLOAD_BYTES:,} bytes at most.")
