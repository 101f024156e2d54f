"""A misspelt filter would let everybody through, so routes with filters refuse it."""

from collections.abc import Iterator

from fastapi import Depends, Request
from fastapi.dependencies.models import Dependant

from gaitway.errors import InvalidInputError


async def _refuse_unknown(request: Request) -> None:
    known = list(dict.fromkeys(_names(request.scope["route"].dependant)))
    if unknown := [name for name in request.query_params if name not in known]:
        raise InvalidInputError(
            f"The query has {unknown[0][:40]!r}, but this route takes only {', '.join(known)}."
        )


def _names(dependant: Dependant) -> Iterator[str]:
    yield from (parameter.alias for parameter in dependant.query_params)
    for each in dependant.dependencies:
        yield from _names(each)


STRICT_QUERY = [Depends(_refuse_unknown)]
