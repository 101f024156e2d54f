"""All that is held on one subject."""

from datetime import datetime
from typing import Any

from pydantic import Field

from gaitway.documents.base import Document
from gaitway.documents.keys import AuditEntry
from gaitway.documents.rules import ExportedAlert
from gaitway.documents.sightings import Sighting
from gaitway.documents.subjects import EnrolledWalk, Subject


class ExportedWalk(EnrolledWalk):
    frames: dict[str, Any]
    """In the JSON frame format."""


class ExportedSighting(Sighting):
    """One of the subject's sightings, with every other subject's name removed."""

    frames: dict[str, Any] | None
    snapshot: str | None = None
    """The picture of the walker, as a JPEG file in Base64."""


class Candidacy(Document):
    """The subject's place among the candidates of a sighting that is not theirs."""

    sighting_id: str
    rank: int
    distance: float


class Export(Document):
    version: int = 1
    exported_at: datetime
    subject: Subject
    walks: list[ExportedWalk]
    sightings: list[ExportedSighting]
    alerts: list[ExportedAlert] = Field([])
    candidacies: list[Candidacy]
    audit: list[AuditEntry]
