"""Routes that ask where else a walker was seen."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import Connection

from gaitway import limits
from gaitway.documents.base import Label
from gaitway.documents.visitors import SimilarSighting, SimilarSightings
from gaitway.errors import NotFoundError, UnusableWalkError
from gaitway.linking import LinkIndex, Similar
from gaitway.recognition import Method, Signature, Verdict
from gaitway.runtime.service import Context, Shared
from gaitway.store import audit, held, sightings
from gaitway.store.keys import Caller
from gaitway.web.access import Operator
from gaitway.web.recording_schemas import RECORDING_IN_OPENAPI
from gaitway.web.uploads import Passes, Uploaded
from gaitway_matching.visitors.index import HeldIndex

router = APIRouter(tags=["visitors"])

Top = Annotated[int, Query(ge=1, le=limits.TOP, description="Sightings to list.")]


@router.get("/sightings/{sighting}/similar")
def list_similar(
    caller: Operator, context: Shared, sighting: Label, top: Top = 10
) -> SimilarSightings:
    """Lists the held sightings that may show the same person. Nobody need be enrolled.

    An unusable sighting gets 422, and one whose frames have expired 404.
    """

    def search(connection: Connection, index: LinkIndex) -> list[Similar]:
        if sighting in index:
            return index.similar(sighting, top)
        return _beyond_the_index(connection, index, sighting, top)

    found = _answer(context, search, sighting)
    audit.note(context.database, caller, "search-similar", sighting=sighting)
    return found


@router.post("/sightings/search", openapi_extra=RECORDING_IN_OPENAPI)
async def search_sightings(
    caller: Operator, context: Shared, upload: Uploaded, top: Top = 10
) -> SimilarSightings:
    """Lists the held sightings that may show the walker of a recording, which is not stored.

    Several files are taken as passes of one person. With no usable pass, the answer is 422.
    """
    search = partial(_search_and_audit, context, caller, top)
    return await upload.answer_probe(Method.FUSED, search)


def _search_and_audit(
    context: Context, caller: Caller, top: int, passes: Passes[Signature]
) -> SimilarSightings:
    if not passes.usable:
        raise passes.refusals[0]
    found = _answer(context, lambda _, index: index.search(passes.usable, top))
    audit.note(context.database, caller, "search-similar")
    return found


def _answer(
    context: Context, search: Callable[[Connection, LinkIndex], list[Similar]], *probe: str
) -> SimilarSightings:
    """Searches until neither the probe nor any result is a walk that was deleted a moment ago."""
    with context.shared(HeldIndex).awaited() as (connection, index):
        while True:
            found = search(connection, index)
            gone = held.gone(connection, [*probe, *(each.id for each in found)])
            if not gone:
                break
            index.remove(gone)
    with context.database.snapshot() as snapshot:
        shown = {each.id: each for each in sightings.by_ids(snapshot, [each.id for each in found])}
    return SimilarSightings(
        items=[
            SimilarSighting(
                sighting=shown[each.id], evidence=round(each.evidence, 3), same=round(each.same, 4)
            )
            for each in found
            if each.id in shown
        ]
    )


def _beyond_the_index(
    connection: Connection, index: LinkIndex, sighting_id: str, top: int
) -> list[Similar]:
    """Searches for a walk that is older than all that the index holds, or says why it cannot."""
    sighting = sightings.get(connection, sighting_id)
    if sighting.verdict == Verdict.UNUSABLE:
        raise UnusableWalkError(sighting.reason or "", sighting.cause or "other")
    for walk in held.by_ids(connection, [sighting_id]):
        return index.search([walk.signature], top)
    raise NotFoundError("This sighting's frames are no longer held.")
