"""What all of the client's methods share: sending, paging, uploading and quoting."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from gaitway import limits
from gaitway.client.uploads import Recordings, file_parts
from gaitway.connection import raise_problem, reaching
from gaitway.documents.base import Page
from gaitway.errors import GaitwayError, InvalidInputError

Answer = TypeVar("Answer")

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Requests:
    http: httpx.Client

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Sends any request, with httpx's options, and raises the server's error."""
        with reaching(self.http.base_url):
            answer = self.http.request(method, path, **options)
        raise_problem(answer)
        return answer

    def _send(
        self,
        method: str,
        path: str,
        document: Mapping[str, Any] | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        if_match: str | None = None,
        **options: Any,
    ) -> httpx.Response:
        headers = {} if if_match is None else {"If-Match": if_match}
        options |= {"json": to_jsonable_python(document), "params": parameters(query or {})}
        return self.request(method, path, headers=headers, **options)

    def _get(self, kind: type[Answer], path: str, **query: Any) -> Answer:
        return parse(kind, self._send("GET", path, query=query))

    def _list(self, kind: type[Page[Answer]], path: str, **query: Any) -> Iterator[Answer]:
        """Takes a first page of the usual size, which comes soon, and then the largest ones."""
        cursor = None
        while True:
            page = self._get(kind, path, **query, cursor=cursor, limit=cursor and limits.LIST_ITEMS)
            yield from page.items
            if (cursor := page.next) is None:
                return

    def _upload(
        self,
        kind: type[Answer],
        path: str,
        recording: Recordings,
        if_match: str | None = None,
        **query: Any,
    ) -> Answer:
        with ExitStack() as cleanup:
            files = file_parts(recording, cleanup)
            return parse(
                kind, self._send("POST", path, query=query, if_match=if_match, files=files)
            )


def parse(kind: type[Answer], answer: httpx.Response) -> Answer:
    try:
        document: Answer = _adapter(kind).validate_json(answer.content)
    except ValidationError as error:
        raise GaitwayError(f"{answer.url} did not answer as Gaitway does.") from error
    return document


def route(pattern: str, *ids: str) -> str:
    """Puts ids in place of each `{}`, and refuses one that would lead to another route."""
    for each in ids:
        if each in {"", ".", ".."} or "/" in each:
            raise InvalidInputError(
                f"{each!r} is no id: one may not be empty, . or .., or hold a slash."
            )
    return pattern.format(*(quote(each, safe="", errors="surrogateescape") for each in ids))


def parameters(query: Mapping[str, Any]) -> dict[str, Any]:
    return {name: to_jsonable_python(value) for name, value in query.items() if value is not None}
