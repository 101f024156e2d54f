"""Entity tags, with which a caller makes sure that it changes what it has seen."""

import hashlib

from pydantic import BaseModel

from gaitway.errors import PreconditionFailedError


def of(document: BaseModel, ignoring: set[str] | None = None) -> str:
    facts = document.model_dump_json(exclude=ignoring)
    return f'"{hashlib.sha256(facts.encode()).hexdigest()[:16]}"'


def require(if_match: str | None, etag: str, what: str) -> None:
    """Evaluates an `If-Match` value as RFC 9110 describes. None sets no condition."""
    if if_match is not None and not {"*", etag} & {tag.strip() for tag in if_match.split(",")}:
        raise PreconditionFailedError(
            f"{what} changed after you read it, so nothing was done. Look at it again first."
        )
