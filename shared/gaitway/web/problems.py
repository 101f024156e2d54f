"""Every error becomes an RFC 9457 problem document here."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from gaitway import errors, limits
from gaitway.documents.base import Document

MEDIA_TYPE = "application/problem+json"

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


class FieldError(Document):
    field: str = Field(examples=["camera"])
    detail: str = Field(examples=["Field required"])
    type: str = Field(examples=["missing"])


class Problem(Document):
    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(examples=["There is no subject with the id 'ada'."])
    code: str = Field(examples=["not-found"])
    """A stable name for the kind of error."""
    errors: list[FieldError] = Field(default_factory=list)
    """The fields or parameters that were refused, if the cause lies in them."""


def problem(
    status: int,
    code: str,
    detail: str,
    headers: Mapping[str, str] | None = None,
    fields: Sequence[FieldError] = (),
) -> Response:
    document = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        detail=detail,
        code=code,
        errors=list(fields),
    )
    # Escaped to ASCII, since `detail` may quote text that has no UTF-8 form.
    body = json.dumps(document.model_dump(exclude=None if fields else {"errors"}))
    return Response(body, status, headers or _HEADERS.get(status), MEDIA_TYPE)


def problem_for(error: errors.GaitwayError) -> Response:
    return problem(error.status, error.code, str(error))


async def _gaitway_error(request: Request, error: errors.GaitwayError) -> Response:
    if isinstance(error, errors.UnavailableError):
        request.state.cause = str(error.__cause__ or error)  # For the request's line in the log.
    return problem_for(error)


async def _validation_error(_: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):
        return problem_for(
            errors.InvalidInputError("Send JSON as `Content-Type: application/json`.")
        )
    faults = error.errors()[:5]
    detail = "; ".join(f"{_dotted(each['loc'])}: {each['msg']}" for each in faults)
    fields = [
        FieldError(field=_dotted(each["loc"][1:]), detail=each["msg"], type=each["type"])
        for each in faults
    ]
    return problem(422, errors.InvalidInputError.code, detail[: limits.NOTE_LENGTH], fields=fields)


def _dotted(location: Sequence[object]) -> str:
    return ".".join(map(str, location))[: limits.TEXT_LENGTH]


async def _http_error(_: Request, error: HTTPException) -> Response:
    if error.status_code == HTTPStatus.BAD_REQUEST:
        message = f"The body is malformed, or has too many parts or levels. ({error.detail})"
        return problem_for(errors.InvalidInputError(message))
    if error.status_code == HTTPStatus.NOT_FOUND:
        message = "There is no such route here. A single service has only its own; see /docs."
        return problem_for(errors.NotFoundError(message))
    code = {413: errors.TooLargeError.code}.get(
        error.status_code, HTTPStatus(error.status_code).name.lower().replace("_", "-")
    )
    return problem(error.status_code, code, error.detail, error.headers)


async def _client_disconnect(_: Request, error: ClientDisconnect) -> Response:
    return problem_for(errors.InvalidInputError("The body ended early."))


HANDLERS: dict[Any, Any] = {
    errors.GaitwayError: _gaitway_error,
    RequestValidationError: _validation_error,
    HTTPException: _http_error,
    ClientDisconnect: _client_disconnect,
}

_SCHEMA = Problem.model_json_schema()
# A reference to a definition in here would not resolve in the OpenAPI document.
_SCHEMA["properties"]["errors"]["items"] = _SCHEMA.pop("$defs")["FieldError"]

RESPONSES: dict[int | str, dict[str, Any]] = {
    statuses: {
        "description": words,
        "content": {MEDIA_TYPE: {"schema": _SCHEMA}},
    }
    for statuses, words in {
        "4XX": "The request was refused; `detail` says why.",
        "503": "The database or the broker cannot be reached. Try again.",
    }.items()
}
