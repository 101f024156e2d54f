"""The client's methods, one for each common request."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import IO, Any, Self, TypeVar
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from gaitway import limits
from gaitway.client.events import StreamedEvent, messages
from gaitway.connection import connect, raise_problem, reaching
from gaitway.documents.base import Page
from gaitway.documents.keys import IssuedKey, Key, Role
from gaitway.documents.model import ModelReport
from gaitway.documents.sightings import ReviewState, Sighting
from gaitway.documents.subjects import EnrolledWalk, Enrolment, Subject
from gaitway.errors import (
    GaitwayError,
    InvalidInputError,
    TooLargeError,
    UnavailableError,
    UnreadableRecordingError,
)
from gaitway.recognition.results import Method, Result, Verdict
from gaitway.walk import Walk

_ANY_KEY = (
    "a key. `gaitway up` printed the first; if that is lost, `gaitway keys recover` makes another"
)

Answer = TypeVar("Answer")
RecordingSource = str | Path | bytes | Walk
"""A file's or a mask folder's path, a file's content, or a walk."""

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Client:
    """A thread-safe client of a running Gaitway. It raises the errors of `gaitway.errors`.

    A method that takes `if_match` raises `PreconditionFailedError` if that `etag` is stale.

    url, key: by default `GAITWAY_URL` and `GAITWAY_KEY`.
    ca_file: the site's own certificate authority, as PEM; by default `GAITWAY_CA_FILE`.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        ca_file: str | Path | None = None,
        timeout_s: float = 300,
    ) -> None:
        self.http = connect(url, key, ca_file, timeout_s, _ANY_KEY)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.http.close()

    def create_subject(self, subject: str, name: str | None = None, **fields: Any) -> Subject:
        """Creates a subject. `fields` may be `attributes`, `consent` and `expires_at`."""
        document = to_jsonable_python({"id": subject, "name": name, **fields})
        return self._ask(Subject, "POST", "/subjects", json=document)

    def subject(self, subject: str) -> Subject:
        return self._ask(Subject, "GET", _path_of(subject))

    def subjects(self, search: str = "", *, doubted: bool = False) -> Iterator[Subject]:
        return self._list(Page[Subject], "/subjects", {"q": search, "doubted": doubted})

    def change_subject(
        self, subject: str, *, if_match: str | None = None, **fields: Any
    ) -> Subject:
        document, headers = to_jsonable_python(fields), _precondition(if_match)
        return self._ask(Subject, "PATCH", _path_of(subject), json=document, headers=headers)

    def erase_subject(self, subject: str, *, if_match: str | None = None) -> None:
        self.request("DELETE", _path_of(subject), headers=_precondition(if_match))

    def settle(self, subject: str, *, if_match: str | None = None) -> Subject:
        """Ends the subject's `doubt`, by saying that its walks are all one person's."""
        path = f"{_path_of(subject)}/settle"
        return self._ask(Subject, "POST", path, headers=_precondition(if_match))

    def walks(self, subject: str) -> Iterator[EnrolledWalk]:
        return self._list(Page[EnrolledWalk], f"{_path_of(subject)}/walks", {})

    def enroll(
        self,
        subject: str,
        recording: RecordingSource,
        *,
        fps: float | None = None,
        body: str | None = None,
    ) -> Enrolment:
        query = {"fps": fps, "body": body}
        return self._upload(Enrolment, f"{_path_of(subject)}/walks", recording, query)

    def match(
        self,
        recording: RecordingSource,
        *,
        top: int = 10,
        method: Method | str = Method.FUSED,
        fps: float | None = None,
        body: str | None = None,
    ) -> Result:
        query = {"top": top, "method": method, "fps": fps, "body": body}
        return self._upload(Result, "/match", recording, query)

    def verify(
        self,
        subject: str,
        recording: RecordingSource,
        *,
        method: Method | str = Method.FUSED,
        fps: float | None = None,
        body: str | None = None,
    ) -> Result:
        query = {"method": method, "fps": fps, "body": body}
        return self._upload(Result, f"{_path_of(subject)}/verify", recording, query)

    def model(self) -> ModelReport:
        return self._ask(ModelReport, "GET", "/model")

    def wait_for_model(self, timeout_s: float = 30) -> ModelReport:
        """Returns once no fit is pending, or with `pending` still set when the time is up."""
        deadline_s = time.monotonic() + timeout_s
        while (report := self.model()).pending and time.monotonic() < deadline_s:
            time.sleep(0.1)
        return report

    def sightings(
        self,
        *,
        camera: str | None = None,
        subject: str | None = None,
        search: str | None = None,
        verdict: Verdict | str | None = None,
        cause: str | None = None,
        review: ReviewState | str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Iterator[Sighting]:
        """Yields sightings, the latest first. `subject` and `search` look at each one's `who`."""
        wanted = {"camera": camera, "subject": subject, "q": search}
        wanted |= {"verdict": verdict, "cause": cause, "review": review}
        return self._list(Page[Sighting], "/sightings", {**wanted, "since": since, "until": until})

    def review(
        self,
        sighting: str,
        decision: ReviewState | str,
        subject: str | None = None,
        *,
        if_match: str | None = None,
        may_delete: bool = True,
    ) -> Sighting:
        document = {"decision": decision, "subject": subject, "may_delete": may_delete}
        path = f"/sightings/{_segment(sighting)}/review"
        return self._ask(Sighting, "POST", path, json=document, headers=_precondition(if_match))

    def events(
        self,
        after: int | None = None,
        *,
        camera: str | None = None,
        types: Sequence[str] | None = None,
    ) -> Iterator[StreamedEvent]:
        """Yields events without end. After an outage it resumes where it was."""
        while True:
            query = _query({"after": after, "camera": camera, "type": types})
            with (
                suppress(UnavailableError),
                reaching(self.http.base_url),
                self.http.stream("GET", "/events", params=query, timeout=30) as sse,
            ):
                raise_problem(sse)
                for event_id, event in messages(sse.iter_lines()):
                    after = event_id
                    if event:
                        yield event
            time.sleep(1)

    def create_key(self, role: Role | str, name: str = "", camera: str | None = None) -> IssuedKey:
        document = {"role": role, "name": name, "camera": camera}
        return self._ask(IssuedKey, "POST", "/keys", json=document)

    def keys(self, *, revoked: bool = False) -> Iterator[Key]:
        """Yields the keys in use, and with `revoked` the revoked ones too."""
        return self._list(Page[Key], "/keys", {"revoked": revoked})

    def revoke_key(self, key_id: str) -> None:
        self.request("DELETE", f"/keys/{_segment(key_id)}")

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Sends a request to any other route, with httpx's options."""
        with reaching(self.http.base_url):
            answer = self.http.request(method, path, **options)
        raise_problem(answer)
        return answer

    def _ask(self, kind: type[Answer], method: str, path: str, **options: Any) -> Answer:
        answer = self.request(method, path, **options)
        try:
            document: Answer = _adapter(kind).validate_json(answer.content)
        except ValidationError as error:
            raise GaitwayError(f"{answer.url} did not answer as Gaitway does.") from error
        return document

    def _list(
        self, kind: type[Page[Answer]], path: str, query: Mapping[str, Any]
    ) -> Iterator[Answer]:
        cursor = None
        while True:
            page = self._ask(kind, "GET", path, params=_query({**query, "cursor": cursor}))
            yield from page.items
            if (cursor := page.next) is None:
                return

    def _upload(
        self, kind: type[Answer], path: str, recording: RecordingSource, query: Mapping[str, Any]
    ) -> Answer:
        with ExitStack() as cleanup:
            files = {"file": _file_part(recording, cleanup)}
            return self._ask(kind, "POST", path, params=_query(query), files=files)


def _file_part(recording: RecordingSource, cleanup: ExitStack) -> tuple[str, bytes | IO[bytes]]:
    if isinstance(recording, Walk):
        from gaitway.recordings import to_json

        return "walk.json", to_json(recording)
    if isinstance(recording, bytes):
        return "recording", recording
    path = Path(recording)
    name = path.name.encode(errors="replace").decode()
    if path.is_dir():
        from gaitway.recordings.pictures.masks import zip_mask_folder

        return f"{name}.zip", zip_mask_folder(path)
    try:
        if path.stat().st_size > limits.UPLOAD_BYTES:
            raise TooLargeError(f"A recording may have {limits.UPLOAD_BYTES:,} bytes at most.")
        return name, cleanup.enter_context(path.open("rb"))
    except OSError as error:
        raise UnreadableRecordingError(f"The file cannot be opened: {error.strerror}.") from None


def _path_of(subject: str) -> str:
    return f"/subjects/{_segment(subject)}"


def _segment(text: str) -> str:
    """Quotes an id for a path, and refuses one that would lead to another route."""
    if text in {"", ".", ".."} or "/" in text:
        raise InvalidInputError(
            f"{text!r} is no id: one may not be empty, . or .., or hold a slash."
        )
    return quote(text, safe="", errors="surrogateescape")


def _precondition(etag: str | None) -> dict[str, str]:
    return {} if etag is None else {"If-Match": etag}


def _query(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: to_jsonable_python(value) for name, value in values.items() if value is not None}
