"""Events, and the webhooks that receive them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import Field

from gaitway.documents.base import Document, Name, Note, RequestBody


class EventType(StrEnum):
    SIGHTING = "sighting"
    UPDATE = "update"
    REVIEW = "review"
    MERGE = "merge"
    ERASURE = "erasure"
    CAMERA_OFFLINE = "camera-offline"
    CAMERA_ONLINE = "camera-online"


class Event(Document):
    id: int
    type: EventType
    timestamp: datetime
    data: dict[str, Any]
    """For `sighting`, `update` and `review`, the sighting as it is when the event is sent."""


class NewWebhook(RequestBody):
    url: Note = Field(examples=["https://doors.example.org/gaitway"])
    name: Name = Field("", examples=["doors"])
    """What lists and the audit log call it. If left out, it is the address's host."""
    events: list[EventType] = Field(list(EventType), min_length=1, max_length=len(EventType))


class Webhook(Document):
    id: str
    name: str
    url: str
    """With `***` in place of a password."""
    events: list[EventType]
    created_at: datetime
    waiting: int = 0
    """Events not yet delivered."""
    last_attempt_at: datetime | None = None
    last_error: str | None = None


class IssuedWebhook(Webhook):
    secret: str
    """Verifies signatures, as Standard Webhooks describes. It is shown this once."""
