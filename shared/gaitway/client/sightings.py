"""The client's methods for sightings."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, TypedDict, Unpack

from gaitway.client.requests import Requests, parse, route
from gaitway.crossing import Direction
from gaitway.documents.base import Page
from gaitway.documents.sightings import Count, Measured, Presence, ReviewState, Sighting
from gaitway.recognition.results import Verdict


class SightingFilters(TypedDict, total=False):
    """`subject` and `search` look at each sighting's `who`."""

    camera: str | None
    subject: str | None
    search: str | None
    visitor: str | None
    verdict: Verdict | str | None
    cause: str | None
    review: ReviewState | str | None
    direction: Direction | str | None
    since: datetime | None
    until: datetime | None


class SightingMethods(Requests):
    def sightings(self, **filters: Unpack[SightingFilters]) -> Iterator[Sighting]:
        """Yields sightings, the latest first."""
        return self._list(Page[Sighting], "/sightings", **_query(filters))

    def sightings_csv(self, *, tz: str = "UTC", **filters: Unpack[SightingFilters]) -> bytes:
        """Returns the content of a CSV file. `tz` is the time zone of its local times."""
        return self._send("GET", "/sightings.csv", query=_query(filters) | {"tz": tz}).content

    def sighting(self, sighting: str) -> Sighting:
        return self._get(Sighting, route("/sightings/{}", sighting))

    def sighting_frames(self, sighting: str) -> bytes:
        """Returns a recording in the JSON frame format, which `read_walks` and `match` take."""
        return self._send("GET", route("/sightings/{}/frames", sighting)).content

    def snapshot(self, sighting: str) -> bytes:
        """Returns the content of a JPEG file, for a sighting with `has_snapshot`."""
        return self._send("GET", route("/sightings/{}/snapshot", sighting)).content

    def measurements(self, sighting: str) -> Measured:
        return self._get(Measured, route("/sightings/{}/measurements", sighting))

    def review(
        self,
        sighting: str,
        decision: ReviewState | str,
        subject: str | None = None,
        *,
        subject_etag: str | None = None,
        if_match: str | None = None,
        may_delete: bool = True,
    ) -> Sighting:
        path, named = (
            route("/sightings/{}/review", sighting),
            {"subject": subject, "subject_etag": subject_etag},
        )
        document = {"decision": decision, "may_delete": may_delete, **named}
        return parse(Sighting, self._send("POST", path, document, if_match=if_match))

    def counts(self, *, camera: str | None = None) -> Iterator[Count]:
        """Yields the number of sightings by hour, camera and outcome, the latest first."""
        return self._list(Page[Count], "/sightings/counts", camera=camera)

    def presence(
        self, search: str = "", *, direction: Direction | str | None = None
    ) -> Iterator[Presence]:
        """Yields where each subject was last seen. `direction` is that of their last crossing."""
        return self._list(Page[Presence], "/presence", q=search, direction=direction)


def _query(filters: SightingFilters) -> dict[str, Any]:
    return {"q" if name == "search" else name: value for name, value in filters.items()}
