"""The client's methods for people who are not enrolled."""

from collections.abc import Iterator, Sequence
from typing import Any

from gaitway.client.requests import Requests, parse, route
from gaitway.client.uploads import Recordings
from gaitway.documents.base import Page
from gaitway.documents.subjects import Enrolment
from gaitway.documents.visitors import SimilarSighting, SimilarSightings, Visitor, VisitorOrder


class VisitorMethods(Requests):
    def similar(self, sighting: str, *, top: int = 10) -> list[SimilarSighting]:
        """Returns the held sightings that may show the same person, the likeliest first."""
        return self._get(SimilarSightings, route("/sightings/{}/similar", sighting), top=top).items

    def search(
        self,
        recording: Recordings,
        *,
        top: int = 10,
        camera: str | None = None,
        fps: float | None = None,
        body: str | None = None,
    ) -> list[SimilarSighting]:
        """Does what `similar` does, for a recording."""
        query: dict[str, Any] = {"top": top, "camera": camera, "fps": fps, "body": body}
        return self._upload(SimilarSightings, "/sightings/search", recording, **query).items

    def visitors(
        self,
        *,
        order: VisitorOrder | str = VisitorOrder.SIGHTINGS,
        min_sightings: int = 1,
        camera: str | None = None,
    ) -> Iterator[Visitor]:
        return self._list(
            Page[Visitor], "/visitors", order=order, min_sightings=min_sightings, camera=camera
        )

    def visitor(self, visitor: str) -> Visitor:
        return self._get(Visitor, route("/visitors/{}", visitor))

    def enroll_visitor(
        self, visitor: str, subject: str, *, if_match: str | None = None, **fields: Any
    ) -> Enrolment:
        """Enrols the visitor's best walks as a subject's, who is created if the id is free.

        fields: any of `name`, `attributes`, `consent`, `expires_at`, `new` and `subject_etag`.
        """
        path, document = route("/visitors/{}/enroll", visitor), {"subject": subject, **fields}
        return parse(Enrolment, self._send("POST", path, document, if_match=if_match))

    def split_visitor(
        self, visitor: str, sightings: Sequence[str], *, if_match: str | None = None
    ) -> Visitor:
        """Makes a new visitor of these sightings, and returns it."""
        path = route("/visitors/{}/split", visitor)
        return parse(Visitor, self._send("POST", path, {"sightings": sightings}, if_match=if_match))

    def join_visitors(
        self,
        visitor: str,
        other: str,
        *,
        other_etag: str | None = None,
        if_match: str | None = None,
    ) -> Visitor:
        """Gives `visitor` the sightings of `other`, which is then gone."""
        path = route("/visitors/{}/join", visitor)
        document = {"other": other, "other_etag": other_etag}
        return parse(Visitor, self._send("POST", path, document, if_match=if_match))

    def erase_visitor(self, visitor: str, *, if_match: str | None = None) -> None:
        self._send("DELETE", route("/visitors/{}", visitor), if_match=if_match)
