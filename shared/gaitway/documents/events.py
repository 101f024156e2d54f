"""Events, and the webhooks that receive them."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from gaitway.documents.base import Document, Name, Note, RequestBody
from gaitway.documents.rules import Alert, Cameras, Ids
from gaitway.documents.sightings import Sighting


class EventType(StrEnum):
    SIGHTING = "sighting"
    UPDATE = "update"
    REVIEW = "review"
    ALERT = "alert"
    ALERT_UPDATE = "alert-update"
    MERGE = "merge"
    ERASURE = "erasure"
    CAMERA_OFFLINE = "camera-offline"
    CAMERA_ONLINE = "camera-online"


class Merged(Document):
    subject: str
    subject_uid: str
    other: str
    """The id of the subject that is gone."""
    other_uid: str


class Erased(Document):
    """Delete what you hold under the one of these that is not null."""

    subject_uid: str | None
    visitor: str | None = None


class CameraOnline(Document):
    camera: str


class CameraOffline(CameraOnline):
    problem: str


class _Event(Document):
    id: int
    type: EventType
    timestamp: datetime


class SightingEvent(_Event):
    type: Literal[EventType.SIGHTING, EventType.UPDATE, EventType.REVIEW]
    data: Sighting
    """As it is when the event is sent."""


class AlertEvent(_Event):
    type: Literal[EventType.ALERT, EventType.ALERT_UPDATE]
    data: Alert
    """As it is when the event is sent."""


class MergeEvent(_Event):
    type: Literal[EventType.MERGE]
    data: Merged


class ErasureEvent(_Event):
    type: Literal[EventType.ERASURE]
    data: Erased


class CameraOnlineEvent(_Event):
    type: Literal[EventType.CAMERA_ONLINE]
    data: CameraOnline


class CameraOfflineEvent(_Event):
    type: Literal[EventType.CAMERA_OFFLINE]
    data: CameraOffline


Event = Annotated[
    SightingEvent | AlertEvent | MergeEvent | ErasureEvent | CameraOnlineEvent | CameraOfflineEvent,
    Field(discriminator="type"),
]
"""What webhooks and MQTT send. `/events` sends the same `id`, `type` and `data`."""


class NewWebhook(RequestBody):
    url: Note = Field(examples=["https://doors.example.org/gaitway"])
    name: Name = Field("", examples=["doors"])
    """What lists and the audit log call it. If left out, it is the address's host."""
    events: list[EventType] = Field(list(EventType), min_length=1, max_length=len(EventType))
    cameras: Cameras | None = Field(None, examples=[None])
    """Only events from these cameras. Merges and erasures pass this filter and the next two."""
    subjects: Ids | None = Field(None, examples=[None])
    """Only sightings of these subjects, and their alerts."""
    rules: Ids | None = Field(None, examples=[None])
    """Only alerts of these rules."""


class Webhook(Document):
    id: str
    name: str
    url: str
    """With `***` in place of a password."""
    events: list[EventType]
    cameras: list[str] | None = None
    subjects: list[str] | None = None
    rules: list[str] | None = None
    created_at: datetime
    waiting: int = 0
    """Events not yet delivered."""
    last_attempt_at: datetime | None = None
    last_error: str | None = None


class IssuedWebhook(Webhook):
    secret: str
    """Verifies signatures, as Standard Webhooks describes. It is shown this once."""
