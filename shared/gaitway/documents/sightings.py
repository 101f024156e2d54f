"""Sightings, and what people make of them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from gaitway.documents.base import Document, Label, Moment, Order
from gaitway.recognition.quality import Quality
from gaitway.recognition.results import Candidate, Method, Verdict


class ReviewState(StrEnum):
    UNREVIEWED = "unreviewed"
    CONFIRMED = "confirmed"
    WRONG = "wrong"


class Sighting(Document):
    """The result for one walk past one camera. It is a candidate until a person confirms it."""

    id: str
    camera: str
    started_at: datetime
    ended_at: datetime
    created_at: datetime
    updated_at: datetime | None
    """When the rest of the walk arrived, and it was matched again."""
    late: bool
    """The walk ended over 10 s before it was matched, so this is not news."""
    verdict: Verdict
    subject: str | None
    subject_name: str | None
    subject_uid: str | None
    reason: str | None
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


@dataclass(frozen=True)
class SightingFilter:
    """subject: matched as this subject, or reviewed as it.
    since, until: when the walk started; `until` itself is left out.
    """

    camera: Label | None = None
    subject: Label | None = None
    verdict: Verdict | None = None
    review: ReviewState | None = None
    since: Moment | None = None
    until: Moment | None = None


class Review(Order):
    decision: Literal["confirmed", "wrong"]
    subject: Label | None = Field(None, examples=[None])
    """Who it really is. It is needed to confirm a sighting that names nobody."""


class Measured(Document):
    quality: Quality
    measurements: dict[str, float]


class Count(Document):
    hour: datetime
    camera: str
    outcome: str
    """A verdict, or what a review found: `confirmed`, `wrong` or `missed`."""
    sightings: int
