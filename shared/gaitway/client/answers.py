"""Turns a server's answers back into errors and events."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from gaitway import errors
from gaitway.errors import GaitwayError, UnavailableError

_ERRORS = {
    error.code: error
    for error in vars(errors).values()
    if isinstance(error, type) and issubclass(error, GaitwayError)
}


@dataclass(frozen=True)
class StreamedEvent:
    id: int
    type: str
    data: dict[str, Any]


@contextmanager
def reaching(url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        cause = str(error) or type(error).__name__
        raise UnavailableError(
            f"Cannot reach Gaitway at {url}: {cause.rstrip('.')}."
            " Check that it runs (`gaitway up`), and that GAITWAY_URL names it."
        ) from error


def raise_problem(answer: httpx.Response) -> None:
    """Raises the error that the server raised."""
    if answer.is_success:
        return
    answer.read()
    if answer.headers.get("content-type") == "application/problem+json":
        problem = answer.json()
        raise _ERRORS.get(problem["code"], GaitwayError)(problem["detail"])
    # A proxy in front of Gaitway, or some other server altogether.
    kind = UnavailableError if answer.is_server_error else GaitwayError
    raise kind(f"{answer.url} answered {answer.status_code} {answer.reason_phrase}.")


def messages(lines: Iterable[str]) -> Iterator[tuple[int, StreamedEvent | None]]:
    """Each id in a stream of server-sent events, and its event if it has one."""
    fields: dict[str, str] = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
            continue
        if "data" in fields:
            event = StreamedEvent(int(fields["id"]), fields["event"], json.loads(fields["data"]))
            yield event.id, event
        elif "id" in fields:
            yield int(fields["id"]), None
        fields = {}
