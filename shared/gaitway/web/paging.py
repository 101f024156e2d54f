"""Lists come in pages. A cursor holds the sort key of the last item that was given."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query
from pydantic import TypeAdapter
from pydantic_core import to_json

from gaitway import limits
from gaitway.documents.base import Page
from gaitway.errors import InvalidInputError

Item = TypeVar("Item")


@dataclass(frozen=True)
class PageWanted:
    limit: Annotated[int, Query(ge=1, le=limits.LIST_ITEMS)] = 100
    cursor: Annotated[str | None, Query(description="The `next` of the page before.")] = None

    def after(self, key_type: Any) -> Any:
        """Returns the sort key that the page starts after, or None for the first page."""
        if not self.cursor:
            return None
        try:
            return TypeAdapter(key_type).validate_json(base64.urlsafe_b64decode(self.cursor + "=="))
        except ValueError:
            raise InvalidInputError("This cursor did not come from this list.") from None

    def page(self, items: Sequence[Item], key: Callable[[Item], object]) -> Page[Item]:
        """Makes a page of up to `limit + 1` items. The extra one shows that a page follows."""
        if len(items) <= self.limit:
            return Page(items=list(items))
        cursor = base64.urlsafe_b64encode(to_json(key(items[self.limit - 1])))
        return Page(items=list(items[: self.limit]), next=cursor.decode().rstrip("="))

    def page_of_all(
        self, items: Sequence[Item], key: Callable[[Item], Any], key_type: Any
    ) -> Page[Item]:
        """Cuts the page from a list that is short enough to be read whole."""
        after = self.after(key_type)
        rest = [item for item in sorted(items, key=key) if after is None or key(item) > after]
        return self.page(rest, key)


Paging = Annotated[PageWanted, Depends()]
