"""Recordings in requests: multipart `file` parts, or the body itself."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import Annotated, Any, Generic, Self, TypeVar

import anyio
from anyio import to_process, to_thread
from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import Field, ValidationError
from starlette.datastructures import UploadFile

from gaitway import limits
from gaitway.documents.base import Document, Label
from gaitway.errors import InvalidInputError, UnreadableRecordingError, UnusableWalkError
from gaitway.recordings import read_walks
from gaitway.recordings.reading import FPS_RANGE
from gaitway.runtime.service import Context, context_of
from gaitway.walk import Walk
from gaitway.web.middleware import allow_body

# More work than this goes to another process, so that it cannot hold this one's interpreter.
HEAVY_BYTES = 2 * 2**20
_BINARY_WEIGHT = 10
_LONGEST_WAIT_FOR_TURN_S = 0.25

Made = TypeVar("Made")
Answer = TypeVar("Answer")


class ReadingOptions(Document):
    """The query of a route that takes a recording. FastAPI would take ten times as long over it."""

    fps: Annotated[float | None, Field(ge=FPS_RANGE[0], le=FPS_RANGE[1])] = None
    """The frame rate of a file with no times."""
    body: Label | None = None
    """Which of several people or passes to take."""

    @classmethod
    def of(cls, request: Request) -> Self:
        try:
            return cls.model_validate(dict(request.query_params))
        except ValidationError as error:
            faults = [{**each, "loc": ("query", *each["loc"])} for each in error.errors()]
            raise RequestValidationError(faults) from None

    @classmethod
    def in_openapi(cls) -> dict[str, Any]:
        fields = cls.model_json_schema(ref_template="#/components/schemas/{model}")["properties"]
        parameters = [
            {"name": name, "in": "query", "schema": schema, "description": schema["description"]}
            for name, schema in fields.items()
        ]
        return {"parameters": parameters, "requestBody": _RECORDING}


@dataclass(frozen=True)
class Passes(Generic[Made]):
    """What was made of each usable pass, and why the others were unusable."""

    usable: list[Made]
    refusals: list[UnusableWalkError]

    def attempt(self, make: Callable[[Walk, str], Made], walk: Walk, source: str) -> None:
        try:
            self.usable.append(make(walk, source))
        except UnusableWalkError as refusal:
            self.refusals.append(refusal)


@dataclass(frozen=True)
class Upload:
    """A request whose body has not been read yet."""

    request: Request
    options: ReadingOptions

    @property
    def context(self) -> Context:
        return context_of(self.request)

    async def answer(
        self, make: Callable[[Walk, str], Made], conclude: Callable[[Passes[Made]], Answer]
    ) -> Answer:
        """Calls `make` on each pass and its file's name, then `conclude`, off the event loop.

        `make` may be run by another process, so it must be a module's own function, or a partial
        of one.
        """
        study = partial(_study, make, self.options.fps, self.options.body)
        async with _files_in(self.request) as files:
            if sum(map(_weight, files)) <= HEAVY_BYTES:
                turns = self.context.shared(_light_turns)
                return await asyncio.get_running_loop().run_in_executor(
                    self.context.shared(_light_threads),
                    lambda: conclude(_in_turn(turns, partial(study, _contents(files)))),
                )
            # Those that wait their turn do so on disk.
            async with self.context.shared(_heavy_turns):
                contents = await to_thread.run_sync(_contents, files)
                try:
                    passes = await to_process.run_sync(study, contents)
                except anyio.BrokenWorkerProcess:
                    raise UnreadableRecordingError("The reader broke down on this file.") from None
        return await to_thread.run_sync(conclude, passes)


@asynccontextmanager
async def _files_in(request: Request) -> AsyncIterator[list[UploadFile]]:
    allow_body(request, limits.UPLOAD_BYTES)
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with request.form(max_files=limits.FILES, max_fields=limits.FILES) as form:
            yield _files_among(form.multi_items())
    else:
        spool: Any
        with SpooledTemporaryFile(HEAVY_BYTES) as spool:
            whole = UploadFile(spool, size=0)
            async for chunk in request.stream():
                await whole.write(chunk)
            await whole.seek(0)
            yield [whole]


def _files_among(parts: Sequence[tuple[str, UploadFile | str]]) -> list[UploadFile]:
    files = [part for name, part in parts if name == "file" and isinstance(part, UploadFile)]
    if not files or len(files) < len(parts):
        raise InvalidInputError(
            "Send each recording as a file part named `file` (curl: -F file=@walk.csv), "
            "and options such as `fps` in the query."
        )
    return files


def _contents(files: Sequence[UploadFile]) -> list[tuple[str, bytes]]:
    return [(_clean(file.filename or ""), file.file.read()) for file in files]


def _study(
    make: Callable[[Walk, str], Made],
    fps: float | None,
    body: str | None,
    files: Sequence[tuple[str, bytes]],
) -> Passes[Made]:
    passes: Passes[Made] = Passes([], [])
    for name, data in files:
        try:
            # Whoever sent one file knows which one an error is about.
            for walk in read_walks(data, name=name if len(files) > 1 else "", fps=fps, body=body):
                passes.attempt(make, walk, name)
        except UnusableWalkError as refusal:
            passes.refusals.append(refusal)
    return passes


def _weight(file: UploadFile) -> int:
    """Archives and videos unpack to far more work than text of their size."""
    is_binary = b"\0" in file.file.read(512)
    file.file.seek(0)
    return (file.size or 0) * (_BINARY_WEIGHT if is_binary else 1)


def _in_turn(turns: Lock, work: Callable[[], Answer]) -> Answer:
    """Threads that hand the interpreter back and forth at every array take twice as long as one
    after another. But a small file can be a long video, so nobody waits long for a turn."""
    is_ours = turns.acquire(timeout=_LONGEST_WAIT_FOR_TURN_S)
    try:
        return work()
    finally:
        if is_ours:
            turns.release()


def _light_threads(_: Context) -> ThreadPoolExecutor:
    """A hand-over to these takes half as long as one to AnyIO's."""
    return ThreadPoolExecutor(40, "upload")


def _light_turns(_: Context) -> Lock:
    return Lock()


def _heavy_turns(_: Context) -> anyio.Semaphore:
    return anyio.Semaphore(limits.HEAVY_UPLOADS)


def _clean(file_name: str) -> str:
    return "".join(filter(str.isprintable, file_name[-limits.TEXT_LENGTH :]))


_FILE = {"type": "string", "format": "binary", "description": "A recording in any known format."}
_FRAMES = {
    "type": "object",
    "description": "The JSON frame format: `joints` has 25 points in metres, in Kinect v2's order.",
    "required": ["version", "frames"],
    "properties": {
        "version": {"const": 1},
        "frames": {"type": "array", "items": {"type": "object"}},
    },
}
FRAMES_IN_OPENAPI: dict[int | str, dict[str, Any]] = {
    200: {"content": {"application/json": {"schema": _FRAMES}}}
}
_RECORDING = {
    "required": True,
    "content": {
        "multipart/form-data": {
            "schema": {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
        },
        "application/json": {"schema": _FRAMES},
    },
}
