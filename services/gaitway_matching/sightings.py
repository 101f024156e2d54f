"""Routes for sightings."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.responses import StreamingResponse

from gaitway.documents.base import Label, Moment, Page
from gaitway.documents.sightings import Count, Measured, Review, Sighting, SightingFilter
from gaitway.recognition import measure
from gaitway.recordings import to_json
from gaitway.runtime.service import Context, Shared
from gaitway.store import audit, counts, sightings, subjects, verdicts, walks
from gaitway.store.keys import Caller
from gaitway.store.locks import Lock, hold
from gaitway.walk import Walk
from gaitway.web.access import Operator, Viewer
from gaitway.web.paging import Paging
from gaitway.web.queries import STRICT_QUERY
from gaitway.web.uploads import FRAMES_IN_OPENAPI
from gaitway_matching.spreadsheet import csv_chunks

router = APIRouter(tags=["sightings"])

Wanted = Annotated[SightingFilter, Depends()]


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


@router.get("/sightings", dependencies=STRICT_QUERY)
def list_sightings(
    caller: Viewer, context: Shared, wanted: Wanted, paging: Paging
) -> Page[Sighting]:
    """The latest first, by when each walk started."""
    before = paging.after(tuple[Moment, Label])
    with context.database.snapshot() as snapshot:
        found = sightings.latest(snapshot, wanted, before, paging.limit + 1)
    if wanted.subject is not None:
        _note_search(context, caller, "search-sightings", wanted)
    return paging.page(found, lambda sighting: (sighting.started_at, sighting.id))


@router.get("/sightings.csv", response_class=CsvResponse, dependencies=STRICT_QUERY)
def export_sightings(caller: Viewer, context: Shared, wanted: Wanted) -> Response:
    """All that the filters let through, as CSV in which no cell can be a formula."""
    _note_search(context, caller, "export-sightings", wanted)
    headers = {"Content-Disposition": 'attachment; filename="sightings.csv"'}
    return CsvResponse(csv_chunks(context.database, wanted), headers=headers)


@router.get("/sightings/counts", dependencies=STRICT_QUERY)
def list_counts(
    _: Viewer, context: Shared, paging: Paging, camera: Label | None = None
) -> Page[Count]:
    """By hour, camera and outcome, the latest first. Counts outlive their sightings."""
    before = paging.after(tuple[Moment, Label, Label])
    with context.database.read() as connection:
        found = counts.latest(connection, camera, before, paging.limit + 1)
    return paging.page(found, lambda count: (count.hour, count.camera, count.outcome))


@router.get("/sightings/{sighting}")
def get_sighting(_: Viewer, context: Shared, sighting: Label) -> Sighting:
    with context.database.snapshot() as snapshot:
        return sightings.get(snapshot, sighting)


@router.get("/sightings/{sighting}/frames", responses=FRAMES_IN_OPENAPI)
def get_sighting_frames(caller: Operator, context: Shared, sighting: Label) -> Response:
    """The walk in the JSON frame format; 404 once retention has taken it."""
    walk = _replay(context, caller, "replay", sighting)
    return Response(to_json(walk), media_type="application/json")


@router.get("/sightings/{sighting}/measurements")
def get_sighting_measurements(caller: Operator, context: Shared, sighting: Label) -> Measured:
    """Taken from the frames, so they last as long as those do. An unusable walk gets 422."""
    signature = measure(_replay(context, caller, "measure", sighting))
    return Measured(quality=signature.quality, measurements=walks.measurements_of(signature))


@router.post("/sightings/{sighting}/review")
def review_sighting(caller: Operator, context: Shared, sighting: Label, review: Review) -> Sighting:
    """Confirms a sighting or marks it wrong. A later review replaces an earlier one."""
    with context.database.write() as connection:
        hold(connection, Lock.SUBJECTS, shared=True)
        return verdicts.review(connection, caller, sighting, review)


def _replay(context: Context, caller: Caller, action: str, sighting_id: str) -> Walk:
    with context.database.read() as connection:
        sighting, walk = sightings.with_frames(connection, sighting_id)
    uid = sighting.reviewed_subject_uid or sighting.subject_uid
    audit.note(context.database, caller, action, uid, sighting=sighting_id)
    return walk


def _note_search(context: Context, caller: Caller, action: str, wanted: SightingFilter) -> None:
    with context.database.read() as connection:
        uid = subjects.find_uid(connection, wanted.subject or "")
    audit.note(context.database, caller, action, uid)
