"""Cameras and their health."""

from datetime import datetime

from pydantic import Field

from gaitway.documents.base import Document


class Camera(Document):
    name: str = Field(examples=["lobby"])
    label: str | None = Field(None, examples=["Front door"])
    """What its node's file of cameras calls it."""
    has_line: bool = False
    """Only then can its sightings have a `direction`."""
    snapshots: bool = False
    """Whether it sends a picture of each walker."""
    online: bool
    """Its agent is heard, and its sensor sees. Only then does silence mean an empty corridor."""
    problem: str | None = None
    """Why it is offline."""
    heard_at: datetime | None = None
    """Null for a camera that has a key and has never used it."""
    last_frame_at: datetime | None = None
    """When it last saw somebody."""
    fps: float | None = None
    kinds: list[str] = Field([], examples=[["kinect-v2"]])
    recognisable_subjects: int = 0
    """Subjects with a walk of the camera's kind; of its best kind, if it has several."""
    walks: int = 0
    """In the last 24 hours."""
    unusable_share: float | None = None
    """Of those walks."""
    clock_error_s: float | None = None
    """How far the node's clock is ahead. Sightings' times are corrected for it."""
    dropped_frames: int = 0
    """Given up by its agent since that started, because its buffer was full."""


class RejectedEntry(Document):
    entry_id: str
    at: datetime
    reason: str
    size_bytes: int
    head_hex: str
    """The entry's first bytes."""
