"""The `If-Match` header, as routes take it."""

from typing import Annotated

from fastapi import Depends, Header

from gaitway.documents.base import Label
from gaitway.store.subjects import SubjectRef

IfMatch = Annotated[
    str | None, Header(description="The `ETag` that you read. If it is stale, the answer is 412.")
]


async def _subject_in_path(subject: Label, if_match: IfMatch = None) -> SubjectRef:
    return SubjectRef(subject, if_match)


SubjectInPath = Annotated[SubjectRef, Depends(_subject_in_path)]
