"""Sightings, and their reviews."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal, Self

from pydantic import Field, model_validator

from gaitway.crossing import Direction
from gaitway.documents.base import Document, Label, Moment, RequestBody
from gaitway.errors import InvalidInputError
from gaitway.recognition.quality import Quality
from gaitway.recognition.results import Candidate, Method, Verdict

Basis = Literal["matched", "confirmed", "corrected"]


class ReviewState(StrEnum):
    UNREVIEWED = "unreviewed"
    CONFIRMED = "confirmed"
    WRONG = "wrong"


class Outcome(StrEnum):
    """The one count that a sighting is in: its verdict, until a review says more."""

    MATCH = "match"
    CONFIRMED = "confirmed"
    WRONG = "wrong"
    UNKNOWN = "unknown"
    MISSED = "missed"
    NEWCOMER = "newcomer"
    UNUSABLE = "unusable"


class Who(Document):
    subject: str
    name: str | None
    basis: Basis
    """Gaitway's match; a person's word; or a person's word against Gaitway's match."""


class Sighting(Document):
    """The result for one walk past one camera. It is a candidate until a person confirms it."""

    id: str
    who: Who | None = None
    """Who walked: the reviewer's answer if there is one, and otherwise the match."""
    visitor: str | None = None
    """The id of the visitor whom it shows: somebody not enrolled, whose sightings are linked."""
    camera: str
    direction: Direction | None = None
    """Null unless the walk crossed its camera's line."""
    started_at: datetime
    ended_at: datetime
    created_at: datetime
    updated_at: datetime | None
    """When the rest of the walk arrived, and it was matched again."""
    late: bool
    """The walk ended over 10 s before it was matched, so the person may have left."""
    named_later: bool = False
    """The match was made when the walk was looked at again, after an enrolment."""
    verdict: Verdict
    subject: str | None
    """Whom Gaitway matched. A review may have rejected it, so act on `who`."""
    subject_name: str | None
    subject_uid: str | None
    reason: str | None
    cause: str | None = None
    """A stable code for `reason`; null for a match."""
    method: Method
    gallery_revision: int
    model_version: int
    candidates: list[Candidate]
    evidence: float | None
    threshold: float | None
    confidence: float | None
    left_out: int
    quality: Quality | None
    review: ReviewState
    reviewed_subject: str | None
    """Who the reviewer said it is."""
    reviewed_subject_name: str | None = None
    reviewed_subject_uid: str | None
    reviewed_at: datetime | None
    enrolled_walk: str | None = None
    """The id of the walk that was enrolled from this sighting."""
    has_snapshot: bool = False
    """A picture of the walker is held, at `/sightings/{id}/snapshot`."""
    etag: str = ""
    """Send it as `If-Match` with a review, which is then refused if the sighting has changed."""


@dataclass(frozen=True)
class SightingFilter:
    """Which sightings to list.

    subject: the id of `who`.
    q: words to find in the id or name of `who`.
    since, until: when the walk started; `until` itself is left out.
    """

    camera: Label | None = None
    subject: Label | None = None
    q: Label = ""
    verdict: Verdict | None = None
    cause: Label | None = None
    review: ReviewState | None = None
    since: Moment | None = None
    until: Moment | None = None
    direction: Direction | None = None
    visitor: Label | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.until < self.since:
            raise InvalidInputError("The period ends (`until`) before it starts (`since`).")


class Review(RequestBody):
    decision: ReviewState = Field(examples=["confirmed"])
    """`wrong` without a subject says that it is a stranger. `unreviewed` takes a review back."""
    subject: Label | None = Field(None, examples=[None])
    """Who it really is. Without it, `confirmed` confirms `who`, or else the match."""
    subject_etag: Label | None = Field(None, examples=[None])
    """That subject's `etag`. If it is stale, the answer is 412."""
    may_delete: bool = True
    """If false, a review that would delete the sighting or its enrolled walk gets 409."""

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.decision == ReviewState.UNREVIEWED and self.subject is not None:
            raise ValueError("a review that is taken back names no subject")
        if self.subject is None and self.subject_etag is not None:
            raise ValueError("subject_etag needs a subject")
        return self


class Measured(Document):
    quality: Quality
    measurements: dict[str, float]


class Crossing(Document):
    """A subject's way over a camera's line."""

    sighting: str
    camera: str
    direction: Direction
    seen_at: datetime


class Presence(Document):
    """Where a subject was last seen, by the sightings that are held."""

    subject: str
    name: str | None
    basis: Basis
    sighting: str
    camera: str
    direction: Direction | None
    started_at: datetime
    seen_at: datetime
    """When that walk ended."""
    last_crossing: Crossing | None
    """Their last sighting with a direction, which may be an earlier one."""


class Count(Document):
    hour: datetime
    camera: str
    outcome: Outcome
    sightings: int
