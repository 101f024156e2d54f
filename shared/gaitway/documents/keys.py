"""Keys, and the audit log of what they did."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from gaitway import limits
from gaitway.documents.base import Document, Label, Name, RequestBody
from gaitway.streams.transport import CAMERA_NAME

_ONE = CAMERA_NAME.pattern
CameraNames = Annotated[str, Field(pattern=f"^{_ONE}(,{_ONE})*$", max_length=limits.NOTE_LENGTH)]


class Role(StrEnum):
    ADMIN = "admin"
    OPERATOR = "operator"
    VIEWER = "viewer"
    CAMERA = "camera"


class NewKey(RequestBody):
    role: Role
    name: Name = Field("", examples=["front desk"])
    """What the key is for. If a key in use has this name, the new one gets a number after it."""
    camera: CameraNames | None = Field(None, examples=[None])
    """The camera that a camera key speaks for, or several as `front,back`. By default, `name`."""

    @model_validator(mode="after")
    def _name_the_camera(self) -> Self:
        if self.role != Role.CAMERA and self.camera is not None:
            raise ValueError("only a key with the role camera has a camera")
        if self.role == Role.CAMERA and self.camera is None:
            self.camera = _Camera(camera=self.name).camera
        self.name = (self.name or self.camera or self.role.value)[: limits.TEXT_LENGTH]
        return self


class _Camera(RequestBody):
    camera: CameraNames


class Key(Document):
    id: str
    name: str
    role: Role
    camera: str | None
    created_at: datetime
    revoked_at: datetime | None = None


class IssuedKey(Key):
    key: str
    """The secret itself. It is shown this once."""


class AuditEntry(Document):
    id: int
    at: datetime
    key_id: str | None
    """Null where Gaitway acted by itself, or a command acted straight on the store."""
    key_name: str | None
    action: str
    subject_uid: str | None
    subject: str | None = None
    """The id that this subject has now, through any merges. It is null once they are erased."""
    subject_name: str | None = None
    detail: dict[str, Any]
    target_name: str | None = None
    """The name of the key, webhook or rule in `detail`."""


def _start_of_an_id(text: str) -> str:
    if len(start := text.strip().rstrip(".…").lower()) < 4:
        raise ValueError("give at least the first 4 characters of the id")
    return start


ShortId = Annotated[Label, AfterValidator(_start_of_an_id)]


@dataclass(frozen=True)
class AuditFilter:
    """Which entries to list.

    key_id, subject_uid: the id, or its start.
    subject, subject_uid: entries about records that were merged with this one are included.
    """

    action: Label | None = None
    key_id: ShortId | None = None
    subject: Label | None = None
    subject_uid: ShortId | None = None
