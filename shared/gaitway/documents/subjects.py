"""Subjects and their enrolled walks."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from gaitway import limits
from gaitway.documents.base import Document, Label, Moment, Note, RequestBody, left_out, storable
from gaitway.recognition.quality import Quality
from gaitway.recognition.results import Doubts


def _fit_for_a_path(subject: str) -> str:
    if subject in {"", ".", ".."} or "/" in subject or subject != subject.strip():
        raise ValueError(
            "an id may not be empty, . or .., hold a slash, or start or end in a space"
        )
    if any(ord(character) < 0x20 or character == "\x7f" for character in subject):
        raise ValueError("an id may hold no control character")
    return subject


def _within_limits(attributes: dict[str, Any]) -> dict[str, Any]:
    level: list[Any] = [attributes]
    for _ in range(limits.JSON_DEPTH):
        nests = [value for value in level if isinstance(value, dict | list)]
        level = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
    if any(isinstance(value, dict | list) for value in level):
        raise ValueError(f"attributes may nest {limits.JSON_DEPTH} deep at most")
    text = storable(json.dumps(attributes, ensure_ascii=False, allow_nan=False))
    if len(text.encode()) > limits.ATTRIBUTES_BYTES:
        raise ValueError(f"attributes may take {limits.ATTRIBUTES_BYTES} bytes at most")
    return attributes


def _still_to_come(moment: datetime) -> datetime:
    if moment <= datetime.now(UTC):
        raise ValueError("this time has passed; to erase a subject now, delete it")
    return moment


SubjectId = Annotated[Label, AfterValidator(_fit_for_a_path), Field(examples=["ada"])]
Attributes = Annotated[dict[str, Any], AfterValidator(_within_limits)]
Expiry = Annotated[Moment, AfterValidator(_still_to_come)]


class NewSubject(RequestBody):
    id: SubjectId
    name: Label | None = Field(None, examples=["Ada"])
    attributes: Attributes = Field({}, examples=[{"team": "research"}])
    consent: Note | None = Field(None, examples=["Signed form 2027-014"])
    """The consent, or other lawful basis, on which this person is enrolled."""
    expires_at: Expiry | None = Field(None, examples=["2035-01-01T00:00:00Z"])
    """When the subject is to be erased. A time without a zone is UTC."""


class SubjectChange(RequestBody):
    """What is left out stays as it is; null clears a name, a consent or an expiry."""

    id: SubjectId = Field(default_factory=left_out)
    name: Label | None = Field(None, examples=["Ada L."])
    attributes: Attributes = Field({}, examples=[{"team": "research"}])
    consent: Note | None = Field(None, examples=["Signed form 2027-014"])
    expires_at: Expiry | None = Field(None, examples=["2035-01-01T00:00:00Z"])


class Doubt(Document):
    """A subject's walks are unlike each other, so they may be several people's."""

    reason: str
    groups: list[list[str]]
    """The ids of the walks that are alike, the largest group first."""


class KnownAt(Document):
    """How many of a subject's enrolled walks one camera made."""

    camera: str
    walks: int


class Subject(Document):
    id: str
    uid: str
    """A random id that never changes. The audit log and erasure events know only this one."""
    name: str | None
    attributes: dict[str, Any]
    consent: str | None
    expires_at: datetime | None
    created_at: datetime
    walks: int
    kinds: list[str]
    """The kinds of camera that can recognise this subject."""
    cameras: list[KnownAt] = Field([])
    """The cameras that made its walks, by name. A walk enrolled without a `camera` is in none."""
    next_camera: str | None = None
    """The camera at which one more walk would help most to recognise the subject's silhouette."""
    advice: list[str]
    """What the enrolment still lacks, the most helpful first."""
    doubt: Doubt | None = None
    """It lasts until the wrong walks are deleted, or an admin settles it."""
    etag: str = ""
    """Send it as `If-Match`. An edit, a merge or a restore changes it; enrolling does not."""


class EnrolledWalk(Document):
    id: str
    source: str
    """The file's name, or `camera NAME`."""
    camera: str | None = None
    """The camera that made the recording, if that is known."""
    sighting: str | None = None
    """The id of the sighting that it was enrolled from, which may have expired since."""
    settled: bool = False
    """An admin has said that the subject's walks, with this one, are all one person's."""
    created_at: datetime
    quality: Quality
    measurements: dict[str, float]


class OfferedWalk(EnrolledWalk):
    created: bool
    """False if the subject had this walk already."""
    replaced: bool = False
    """The subject had these frames with another `camera` or other times. These now hold."""
    doubts: Doubts


class Enrolment(Document):
    subject: str
    walks: list[OfferedWalk]
    skipped: list[str]
    """Why some of the passes were not enrolled."""
    next_camera: str | None = None
    advice: list[str]
    doubt: Doubt | None = None


class Merge(RequestBody):
    other: SubjectId = Field(examples=["ada-again"])
    """The subject that gives up its walks and sightings, and is gone afterwards."""
    other_etag: Label | None = Field(None, examples=[None])
    """That subject's `etag`. If it is stale, the answer is 412."""
    expires_at: Expiry | None = Field(None, examples=["2035-01-01T00:00:00Z"])
    """When to erase the merged subject; null for never. If left out, the earlier expiry holds."""


class Settlement(RequestBody):
    walks: list[Label] | None = Field(None, examples=[None])
    """The ids of the walks that you looked at. If the subject has others now, the answer is 412."""


class FromSighting(RequestBody):
    sighting: Label = Field(examples=["d728e916e17ebeb1"])
    sighting_etag: Label | None = Field(None, examples=[None])
    """That sighting's `etag`. If it is stale, the answer is 412."""


class Refresh(RequestBody):
    walks: int = Field(3, ge=1, le=100)
    """How many of the latest confirmed sightings to enrol."""
    replace: bool = False
    """Whether each new walk replaces the oldest enrolled walk of its kind."""
