"""Visitors, and searches among the sightings that are held."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from gaitway import limits
from gaitway.crossing import Direction
from gaitway.documents.base import Document, Label, Note, RequestBody
from gaitway.documents.sightings import Sighting
from gaitway.documents.subjects import Attributes, Expiry, SubjectId


class SeenAt(Document):
    """How many of a visitor's sightings one camera made."""

    camera: str
    sightings: int


class Waypoint(Document):
    sighting: str
    camera: str
    started_at: datetime
    direction: Direction | None
    has_frames: bool
    """The walk can still be replayed and enrolled."""
    has_snapshot: bool


class Visitor(Document):
    """Somebody who is not enrolled. It is only a link between sightings, and ends with the last."""

    id: str
    sightings: int
    first_seen: datetime
    last_seen: datetime
    cameras: list[SeenAt]
    """The camera with the most sightings comes first."""
    way: list[Waypoint]
    """The latest 20 sightings, the oldest first."""
    etag: str = ""
    """Send it as `If-Match`. It changes whenever a sighting joins or leaves."""


class VisitorOrder(StrEnum):
    SIGHTINGS = "sightings"
    LATEST = "latest"


@dataclass(frozen=True)
class VisitorFilter:
    """Which visitors to list.

    order: the most sightings first, or the latest seen.
    camera: only those whom this camera saw.
    """

    order: VisitorOrder = VisitorOrder.SIGHTINGS
    min_sightings: Annotated[int, Field(ge=1, le=2**31)] = 1
    camera: Label | None = None


class Split(RequestBody):
    sightings: list[Label] = Field(
        min_length=1, max_length=limits.LIST_ITEMS, examples=[["d728e916e17ebeb1"]]
    )
    """The sightings that show somebody else. Together they become one new visitor."""


class Join(RequestBody):
    other: Label = Field(examples=["7c1f0a52be9d3e64"])
    """The visitor that gives up its sightings, and is gone afterwards."""
    other_etag: Label | None = Field(None, examples=[None])
    """That visitor's `etag`. If it is stale, the answer is 412."""


class Naming(RequestBody):
    """Who a visitor is. For a subject that exists, what is left out stays as it is."""

    subject: SubjectId
    """The subject's id. If it is free, the subject is created."""
    name: Label | None = Field(None, examples=["Ada"])
    attributes: Attributes = Field({}, examples=[{"team": "research"}])
    consent: Note | None = Field(None, examples=["Signed form 2027-014"])
    """The consent, or other lawful basis. It is added to any note that the subject has."""
    expires_at: Expiry | None = Field(None, examples=["2035-01-01T00:00:00Z"])
    new: bool = False
    """If true, an id that is taken gets 409."""
    subject_etag: Label | None = Field(None, examples=[None])
    """The `etag` of a subject that exists. If it is stale, the answer is 412."""

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.new and self.subject_etag is not None:
            raise ValueError("a new subject has no subject_etag")
        return self


class SimilarSighting(Document):
    sighting: Sighting
    evidence: float
    """How rarely two different people's walks are so alike: 4 is one pair in 10,000."""
    same: float
    """The chance that both walks show one person, from 0 to 1."""


class SimilarSightings(Document):
    items: list[SimilarSighting]
    """The likeliest first."""
