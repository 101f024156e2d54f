"""The `If-Match` header that routes take, and the `ETag` header that they send."""

from typing import Annotated, Protocol, TypeVar

from fastapi import Depends, Header, Response

from gaitway.documents.base import Label
from gaitway.store.subjects import SubjectRef

IfMatch = Annotated[
    str | None, Header(description="The `ETag` that you read. If it is stale, the answer is 412.")
]


async def _subject_in_path(subject: Label, if_match: IfMatch = None) -> SubjectRef:
    return SubjectRef(subject, if_match)


SubjectInPath = Annotated[SubjectRef, Depends(_subject_in_path)]


class _HasEtag(Protocol):
    etag: str


_Tagged = TypeVar("_Tagged", bound=_HasEtag)


def with_etag(document: _Tagged, response: Response) -> _Tagged:
    response.headers["ETag"] = document.etag
    return document
