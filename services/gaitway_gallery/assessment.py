"""Adds what only the index knows of a subject: its doubt, and the camera that would help most."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from gaitway.documents.subjects import Doubt, Enrolment, Subject
from gaitway.errors import UnavailableError
from gaitway.recognition.quality import camera_advice
from gaitway.runtime.replica import GalleryReplica, ReplicaSync
from gaitway.runtime.service import Context
from gaitway.store import cameras, state
from gaitway.walk import SILHOUETTE

About = TypeVar("About", Subject, Enrolment)


def assessed(context: Context, documents: Sequence[About]) -> list[About]:
    with context.database.read() as connection:
        revision, heard = state.read(connection).revision, cameras.every(connection)
    sending_masks = [health.name for health, _ in heard if SILHOUETTE in health.kinds]

    def assess(replica: GalleryReplica, document: About) -> About:
        subject = document.id if isinstance(document, Subject) else document.subject
        doubt = replica.index.doubt(subject)
        camera = replica.index.next_camera(subject, sending_masks)
        found = {
            "doubt": doubt and Doubt.model_validate(doubt),
            "next_camera": camera,
            "advice": [*document.advice, camera_advice(camera)] if camera else document.advice,
        }
        return document.model_copy(update=found)

    sync = context.shared(ReplicaSync)
    return sync.ask(revision, lambda replica: [assess(replica, each) for each in documents])


def after_change(context: Context, document: About) -> About:
    """The change has committed, so an outage must not fail the request."""
    with suppress(UnavailableError):
        return assessed(context, [document])[0]
    return document
