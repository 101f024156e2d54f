"""The client's methods for subjects."""

from collections.abc import Iterator, Sequence
from typing import Any

from gaitway.client.requests import Requests, parse, route
from gaitway.documents.base import Page
from gaitway.documents.export import Export
from gaitway.documents.subjects import Subject


class SubjectMethods(Requests):
    def create_subject(self, subject: str, name: str | None = None, **fields: Any) -> Subject:
        """Creates a subject. `fields` may be `attributes`, `consent` and `expires_at`."""
        document = {"id": subject, "name": name, **fields}
        return parse(Subject, self._send("POST", "/subjects", document))

    def subject(self, subject: str) -> Subject:
        return self._get(Subject, route("/subjects/{}", subject))

    def subjects(self, search: str = "", *, doubted: bool = False) -> Iterator[Subject]:
        return self._list(Page[Subject], "/subjects", q=search, doubted=doubted)

    def change_subject(
        self, subject: str, *, if_match: str | None = None, **fields: Any
    ) -> Subject:
        """Sets any of `id`, `name`, `attributes`, `consent` and `expires_at`."""
        path = route("/subjects/{}", subject)
        return parse(Subject, self._send("PATCH", path, fields, if_match=if_match))

    def erase_subject(self, subject: str, *, if_match: str | None = None) -> None:
        self._send("DELETE", route("/subjects/{}", subject), if_match=if_match)

    def merge_subjects(
        self, subject: str, other: str, *, if_match: str | None = None, **fields: Any
    ) -> Subject:
        """Gives `subject` all of `other`'s. `fields` may be `other_etag` and `expires_at`."""
        path, document = route("/subjects/{}/merge", subject), {"other": other, **fields}
        return parse(Subject, self._send("POST", path, document, if_match=if_match))

    def settle(
        self, subject: str, *, walks: Sequence[str] | None = None, if_match: str | None = None
    ) -> Subject:
        """Ends the subject's `doubt`, by saying that its walks are all one person's.

        walks: the ids of the walks that you looked at. It raises if the subject has others.
        """
        path = route("/subjects/{}/settle", subject)
        return parse(Subject, self._send("POST", path, {"walks": walks}, if_match=if_match))

    def export_subject(self, subject: str, *, if_match: str | None = None) -> Export:
        path = route("/subjects/{}/export", subject)
        return parse(Export, self._send("GET", path, if_match=if_match))
