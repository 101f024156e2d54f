"""Routes for sightings."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import StreamingResponse

from gaitway.crossing import Direction
from gaitway.documents.base import Label, Moment, Page
from gaitway.documents.sightings import Count, Measured, Presence, Review, Sighting, SightingFilter
from gaitway.errors import NotFoundError
from gaitway.recognition import measure
from gaitway.recordings import to_json
from gaitway.runtime.service import Context, Shared
from gaitway.store import (
    audit,
    counts,
    presence,
    reviews,
    sightings,
    snapshots,
    subjects,
    visitors,
    walks,
)
from gaitway.store.keys import Caller
from gaitway.walk import Walk
from gaitway.web.access import Operator, Viewer
from gaitway.web.paging import Paging
from gaitway.web.preconditions import IfMatch, with_etag
from gaitway.web.recording_schemas import FRAMES_IN_OPENAPI
from gaitway_matching.spreadsheet import csv_chunks, time_zone

router = APIRouter(tags=["sightings"])

Wanted = Annotated[SightingFilter, Depends()]


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


class JpegResponse(Response):
    media_type = "image/jpeg"


@router.get("/presence")
def list_presence(
    caller: Viewer,
    context: Shared,
    paging: Paging,
    q: Annotated[Label, Query(description="Words to find in the subject's id or name.")] = "",
    direction: Annotated[
        Direction | None, Query(description="The direction of their `last_crossing`.")
    ] = None,
) -> Page[Presence]:
    """Says where each subject was last seen, the latest first. It needs a sighting that is held."""
    before = paging.after(tuple[Moment, Label])
    with context.database.snapshot() as snapshot:
        found = presence.latest(snapshot, q, direction, before, paging.limit + 1)
    if q.strip():
        _note_search(context, caller, "search-sightings", SightingFilter(q=q))
    return paging.page(found, lambda each: (each.started_at, each.subject))


@router.get("/sightings")
def list_sightings(
    caller: Viewer, context: Shared, wanted: Wanted, paging: Paging
) -> Page[Sighting]:
    """Lists sightings by when each walk started, the latest first."""
    before = paging.after(tuple[Moment, Label])
    with context.database.snapshot() as snapshot:
        found = sightings.latest(snapshot, wanted, before, paging.limit + 1)
    if wanted.subject is not None or wanted.visitor is not None or wanted.q.strip():
        _note_search(context, caller, "search-sightings", wanted)
    return paging.page(found, lambda sighting: (sighting.started_at, sighting.id))


@router.get("/sightings.csv", response_class=CsvResponse)
def export_sightings(
    caller: Viewer,
    context: Shared,
    wanted: Wanted,
    tz: Annotated[
        Label, Query(description="The time zone of the local times, such as Europe/Paris.")
    ] = "UTC",
) -> Response:
    """Returns every sighting that fits the filters, as CSV in which no cell can be a formula."""
    zone = time_zone(tz)
    _note_search(context, caller, "export-sightings", wanted)
    headers = {"Content-Disposition": 'attachment; filename="sightings.csv"'}
    return CsvResponse(csv_chunks(context.database, wanted, zone), headers=headers)


@router.get("/sightings/counts")
def list_counts(
    _: Viewer, context: Shared, paging: Paging, camera: Label | None = None
) -> Page[Count]:
    """Counts each sighting once, by hour, camera and outcome. Counts outlive their sightings."""
    before = paging.after(tuple[Moment, Label, Label])
    with context.database.read() as connection:
        found = counts.latest(connection, camera, before, paging.limit + 1)
    return paging.page(found, lambda count: (count.hour, count.camera, count.outcome))


@router.get("/sightings/{sighting}")
def get_sighting(_: Viewer, context: Shared, sighting: Label, response: Response) -> Sighting:
    with context.database.snapshot() as snapshot:
        return with_etag(sightings.get(snapshot, sighting), response)


@router.get("/sightings/{sighting}/frames", responses=FRAMES_IN_OPENAPI)
def get_sighting_frames(caller: Operator, context: Shared, sighting: Label) -> Response:
    """Returns the walk in the JSON frame format, or 404 once its frames have expired."""
    walk = _replay(context, caller, "replay", sighting)
    return Response(to_json(walk), media_type="application/json")


@router.get("/sightings/{sighting}/snapshot", response_class=JpegResponse)
def get_sighting_snapshot(caller: Operator, context: Shared, sighting: Label) -> Response:
    """Returns the picture of the walker, if the camera takes any. It expires with the frames."""
    with context.database.read() as connection:
        seen, jpeg = sightings.get(connection, sighting), snapshots.get(connection, sighting)
    if jpeg is None:
        raise NotFoundError("This sighting has no snapshot, or it is no longer held.")
    _note_look(context, caller, "snapshot", seen)
    return JpegResponse(jpeg)


@router.get("/sightings/{sighting}/measurements")
def get_sighting_measurements(caller: Operator, context: Shared, sighting: Label) -> Measured:
    """Measures the walk while its frames are held. An unusable walk gets 422."""
    signature = measure(_replay(context, caller, "measure", sighting))
    return Measured(quality=signature.quality, measurements=walks.measurements_of(signature))


@router.post("/sightings/{sighting}/review")
def review_sighting(
    caller: Operator,
    context: Shared,
    sighting: Label,
    review: Review,
    response: Response,
    if_match: IfMatch = None,
) -> Sighting:
    """Says who a sighting shows, or takes that back. A later review replaces an earlier one."""
    with context.database.write() as connection:
        reviews.begin(connection)
        reviewed = reviews.review(connection, caller, sighting, review, if_match)
    return with_etag(reviewed, response)


def _replay(context: Context, caller: Caller, action: str, sighting_id: str) -> Walk:
    with context.database.read() as connection:
        sighting, walk = sightings.with_frames(connection, sighting_id)
    _note_look(context, caller, action, sighting)
    return walk


def _note_look(context: Context, caller: Caller, action: str, sighting: Sighting) -> None:
    with context.database.read() as connection:
        uid = subjects.find_uid(connection, sighting.who.subject) if sighting.who else None
    audit.note(context.database, caller, action, uid, sighting=sighting.id)


def _note_search(context: Context, caller: Caller, action: str, wanted: SightingFilter) -> None:
    """Logs a search. The entry names the one subject or visitor that the filters name, if any."""
    with context.database.read() as connection:
        uid = subjects.find_uid(connection, wanted.subject or "")
        if wanted.subject is None and wanted.q.strip():
            found = subjects.search(connection, wanted.q, None, 2)
            uid = found[0].uid if len(found) == 1 else None
        # The log is kept for good, so it takes no text that is not a visitor's id.
        is_visitor = wanted.visitor and visitors.sighting_ids(connection, wanted.visitor)
    detail = {"visitor": wanted.visitor} if is_visitor else {}
    audit.note(context.database, caller, action, uid, **detail)
