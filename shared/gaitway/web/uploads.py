"""Recordings in requests: multipart `file` parts, or the body itself."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any, Generic, TypeVar

import anyio
from anyio import to_process, to_thread
from fastapi import Depends, Query, Request
from starlette.datastructures import UploadFile

from gaitway import limits, recognition
from gaitway.documents.base import Label
from gaitway.errors import (
    InvalidInputError,
    UnavailableError,
    UnreadableRecordingError,
    UnusableWalkError,
)
from gaitway.limits import FPS_RANGE
from gaitway.recognition import Method, Signature
from gaitway.recordings import read_walks
from gaitway.recordings.sizes import unpacked_size
from gaitway.runtime.service import Context, context_of
from gaitway.walk import Walk
from gaitway.web.middleware import allow_body

# A larger upload is read by another process, so that it cannot hold this one's interpreter lock.
HEAVY_BYTES = 2 * 2**20

Measured = TypeVar("Measured")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Passes(Generic[Measured]):
    """What was measured in each usable pass, and why the others were unusable.

    files: each file's label, and its usable passes by their numbers from 1.
    """

    usable: list[Measured]
    refusals: list[UnusableWalkError]
    files: list[tuple[str, dict[int, Measured]]] = field(default_factory=list)

    def attempt(
        self, measure: Callable[[Walk, str], Measured], walk: Walk, source: str, label: str = ""
    ) -> bool:
        """Returns whether the pass is usable. `label` is put before the message of a refusal."""
        try:
            self.usable.append(measure(walk, source))
        except UnusableWalkError as refusal:
            if label:
                refusal.args = (f"{label}: {refusal}",)
            self.refusals.append(refusal)
            return False
        return True


@dataclass(frozen=True)
class Upload:
    """A request whose body has not been read yet."""

    request: Request
    fps: float | None
    body: str | None
    camera: str | None

    async def answer(
        self,
        measure: Callable[[Walk, str], Measured],
        conclude: Callable[[Passes[Measured]], Answer],
    ) -> Answer:
        """Calls `measure` on each pass and its file's name, then `conclude`, off the event loop.

        `measure` may be run by another process, so it must be a module's own function, or a partial
        of one.
        """
        read = partial(_read_passes, measure, self.fps, self.body)
        context = context_of(self.request)
        async with _files_in(self.request) as files:
            passes = await to_thread.run_sync(
                lambda: read(_contents(files)) if _is_light(files) else None,
                limiter=context.shared(_light_turns),
            )
            if passes is None:
                passes = await _in_another_process(context, read, files)
        return await to_thread.run_sync(conclude, passes)

    async def answer_probe(
        self, method: Method, conclude: Callable[[Passes[Signature]], Answer]
    ) -> Answer:
        """Calls `conclude` on the passes' signatures at the upload's camera."""
        return await self.answer(partial(_signature, method, self.camera), conclude)


def _signature(method: Method, camera: str | None, walk: Walk, _file_name: str) -> Signature:
    return recognition.measure(walk, [method]).at(camera)


async def _upload(
    request: Request,
    fps: Annotated[
        float | None,
        Query(
            ge=FPS_RANGE[0], le=FPS_RANGE[1], description="The frame rate of a file with no times."
        ),
    ] = None,
    body: Annotated[
        Label | None, Query(description="Which of several people or passes to take.")
    ] = None,
    camera: Annotated[
        Label | None, Query(description="The name of the camera that made the recording.")
    ] = None,
) -> Upload:
    return Upload(request, fps, body, camera or None)


Uploaded = Annotated[Upload, Depends(_upload)]
"""A route with this parameter also names `RECORDING_IN_OPENAPI` as its `openapi_extra`."""


@asynccontextmanager
async def _files_in(request: Request) -> AsyncIterator[list[UploadFile]]:
    allow_body(request, limits.UPLOAD_BYTES)
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with request.form(max_files=limits.FILES, max_fields=limits.FILES) as form:
            yield _file_parts(form.multi_items())
    else:
        spool: Any
        with SpooledTemporaryFile(HEAVY_BYTES) as spool:
            whole = UploadFile(spool, size=0)
            async for chunk in request.stream():
                await whole.write(chunk)
            await whole.seek(0)
            yield [whole]


def _file_parts(parts: Sequence[tuple[str, UploadFile | str]]) -> list[UploadFile]:
    files = [part for name, part in parts if name == "file" and isinstance(part, UploadFile)]
    if not files or len(files) < len(parts):
        raise InvalidInputError(
            "Send each recording as a file part named `file` (curl: -F file=@walk.csv), "
            "and options such as `fps` in the query."
        )
    return files


def _contents(files: Sequence[UploadFile]) -> list[tuple[str, bytes]]:
    return [(_printable_name(file.filename or ""), file.file.read()) for file in files]


def _read_passes(
    measure: Callable[[Walk, str], Measured],
    fps: float | None,
    body: str | None,
    files: Sequence[tuple[str, bytes]],
) -> Passes[Measured]:
    passes: Passes[Measured] = Passes([], [])
    for name, data in files:
        label = name if len(files) > 1 else ""  # An error names its file only if there are several.
        try:
            walks = read_walks(data, name=label, fps=fps, body=body)
        except UnusableWalkError as refusal:
            passes.refusals.append(refusal)
            continue
        numbered = {}
        for number, walk in enumerate(walks, 1):
            if passes.attempt(measure, walk, name, label):
                numbered[number] = passes.usable[-1]
        passes.files.append((label, numbered))
    return passes


def _is_light(files: Sequence[UploadFile]) -> bool:
    """Judges by what the files unpack to, which a packed file's own size does not bound."""
    left: float = HEAVY_BYTES
    for file in files:
        left -= unpacked_size(file.file.read(HEAVY_BYTES + 1), HEAVY_BYTES)
        file.file.seek(0)
        if left < 0 or (file.size or 0) > HEAVY_BYTES:
            return False
    return True


async def _in_another_process(
    context: Context,
    read: Callable[[list[tuple[str, bytes]]], Measured],
    files: Sequence[UploadFile],
) -> Measured:
    """An upload stays on disk until its turn comes."""
    with anyio.move_on_after(limits.READING_S):
        async with context.shared(_heavy_turns):
            contents = await to_thread.run_sync(_contents, files)
            try:
                return await to_process.run_sync(read, contents, cancellable=True)
            except anyio.BrokenWorkerProcess:
                raise UnreadableRecordingError("The reader broke down on this file.") from None
    raise UnavailableError(
        f"This upload was not read within {limits.READING_S} s. Send it later, or a shorter one."
    )


def _light_turns(_: Context) -> anyio.CapacityLimiter:
    return anyio.CapacityLimiter(limits.LIGHT_UPLOADS)


def _heavy_turns(_: Context) -> anyio.Semaphore:
    return anyio.Semaphore(limits.HEAVY_UPLOADS)


def _printable_name(file_name: str) -> str:
    return "".join(filter(str.isprintable, file_name[-limits.TEXT_LENGTH :]))
