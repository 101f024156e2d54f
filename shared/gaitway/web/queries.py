"""Refuses query parameters that a route would ignore: a misspelt filter lets everything through."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

from fastapi import Request
from fastapi.dependencies.models import Dependant

from gaitway.errors import InvalidInputError


async def check_query(request: Request) -> None:
    """A dependency of the whole app. Only a parameter that is declared as a list may repeat."""
    route, query = request.scope["route"], request.query_params
    if not (query and route.include_in_schema):  # The console's files are no part of the API.
        return
    known = dict(_parameters(route.dependant))
    for name in query:
        if name not in known:
            takes = f"only {', '.join(known)}" if known else "no query"
            raise InvalidInputError(f"The query has {name[:40]!r}, but this route takes {takes}.")
        if len(query.getlist(name)) > 1 and not _is_list(known[name]):
            raise InvalidInputError(f"The query repeats {name!r}, but this route takes one value.")


def _parameters(dependant: Dependant) -> Iterator[tuple[str, Any]]:
    """Yields the name and type of each query parameter of a route and of its dependencies."""
    for parameter in dependant.query_params:
        yield parameter.alias, parameter.field_info.annotation
    for dependency in dependant.dependencies:
        yield from _parameters(dependency)


def _is_list(kind: Any) -> bool:
    return get_origin(kind) in (list, set, tuple) or any(map(_is_list, get_args(kind)))
