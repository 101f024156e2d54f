"""Routes for a subject's walks."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Response

from gaitway.documents.base import Label, Moment, Page
from gaitway.documents.subjects import EnrolledWalk, Enrolment, FromSighting, Refresh
from gaitway.recordings import to_json
from gaitway.runtime.service import Context, Shared
from gaitway.store import audit, reviews, subjects, walks
from gaitway.web.access import Admin, Operator
from gaitway.web.paging import Paging
from gaitway.web.preconditions import SubjectInPath
from gaitway.web.recording_schemas import FRAMES_IN_OPENAPI, RECORDING_IN_OPENAPI
from gaitway.web.uploads import Uploaded
from gaitway_gallery import assessment, enrolment

router = APIRouter(tags=["walks"])

_NOTHING_NEW: dict[int | str, dict[str, Any]] = {
    200: {"model": Enrolment, "description": "The subject had all of this already."}
}


@router.post(
    "/subjects/{subject}/walks",
    status_code=201,
    responses=_NOTHING_NEW,
    openapi_extra=RECORDING_IN_OPENAPI,
)
async def enroll(
    caller: Admin, context: Shared, subject: SubjectInPath, upload: Uploaded, response: Response
) -> Enrolment:
    """Enrols each usable pass, and says how good it was. With none, the answer is 422."""
    store = partial(enrolment.enroll_upload, context, caller, subject, upload.body)
    prepare = partial(walks.prepare, camera=upload.camera)
    return await upload.answer(prepare, lambda passes: _finished(context, store(passes), response))


@router.post("/subjects/{subject}/walks/from-sighting", status_code=201, responses=_NOTHING_NEW)
def enroll_sighting(
    caller: Admin, context: Shared, subject: SubjectInPath, chosen: FromSighting, response: Response
) -> Enrolment:
    """Enrols a sighting's walk while its frames are held, and reviews it as this subject's.

    If the walk was enrolled under another subject, it moves to this one.
    """
    reply = enrolment.enroll_sighting(context, caller, subject, chosen)
    return _finished(context, reply, response)


@router.post("/subjects/{subject}/refresh", status_code=201, responses=_NOTHING_NEW)
def refresh(
    caller: Admin,
    context: Shared,
    subject: SubjectInPath,
    response: Response,
    wanted: Refresh | None = None,
) -> Enrolment:
    """Enrols the subject's latest confirmed sightings, for when a gait has changed."""
    reply = enrolment.refresh(context, caller, subject, wanted or Refresh())
    return _finished(context, reply, response)


@router.get("/subjects/{subject}/walks")
def list_walks(_: Operator, context: Shared, subject: Label, paging: Paging) -> Page[EnrolledWalk]:
    """Lists the subject's walks, the oldest first."""
    with context.database.read() as connection:
        found = walks.of_subject(connection, subjects.uid_of(connection, subject))
    return paging.page_of_all(found, lambda walk: (walk.created_at, walk.id), tuple[Moment, Label])


@router.get("/subjects/{subject}/walks/{walk}/frames", responses=FRAMES_IN_OPENAPI)
def get_walk_frames(caller: Operator, context: Shared, subject: Label, walk: Label) -> Response:
    """Returns the walk as it was recorded, in the JSON frame format."""
    with context.database.read() as connection:
        uid = subjects.uid_of(connection, subject)
        frames = walks.frames(connection, uid, walk)
    audit.note(context.database, caller, "replay", uid, walk=walk)
    return Response(to_json(frames), media_type="application/json")


@router.delete("/subjects/{subject}/walks/{walk}", status_code=204)
def delete_walk(caller: Admin, context: Shared, subject: SubjectInPath, walk: Label) -> None:
    """Deletes a walk. The sighting that it was enrolled from gets its earlier review back."""
    with context.database.write() as connection:
        reviews.begin(connection)
        uid = subjects.resolve(connection, subject)
        sighting_id = walks.delete(connection, uid, walk)
        subjects.note_changed_walks(connection, uid)
        audit.record(connection, caller, "delete-walk", uid, walk=walk)
        if sighting_id:
            reviews.undo_enrolment(connection, caller, sighting_id, uid)


def _finished(context: Context, reply: Enrolment, response: Response) -> Enrolment:
    """Sets the status, and adds what the index says of the subject now."""
    if not any(walk.created or walk.replaced for walk in reply.walks):
        response.status_code = 200
    return assessment.after_change(context, reply)
