"""Keys, and the audit log of what they did."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from pydantic import Field, model_validator

from gaitway.documents.base import CameraName, Document, Label, Order


class Role(StrEnum):
    ADMIN = "admin"
    OPERATOR = "operator"
    VIEWER = "viewer"
    CAMERA = "camera"


class NewKey(Order):
    role: Role
    name: Label = Field("", examples=["front desk"])
    """What the key is for."""
    camera: CameraName | None = Field(None, examples=[None])
    """The camera that a camera key speaks for. If left out, it is `name`."""

    @model_validator(mode="after")
    def _name_the_camera(self) -> Self:
        if self.role != Role.CAMERA and self.camera is not None:
            raise ValueError("only a key with the role camera has a camera")
        if self.role == Role.CAMERA and self.camera is None:
            self.camera = _Camera(camera=self.name).camera
        self.name = self.name or self.camera or self.role.value
        return self


class _Camera(Order):
    camera: CameraName


class Key(Document):
    id: str
    name: str
    role: Role
    camera: str | None
    created_at: datetime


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
    detail: dict[str, Any]
