"""Routes for visitors."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from gaitway.documents.base import Label, Moment, Number, Page
from gaitway.documents.subjects import Enrolment
from gaitway.documents.visitors import Join, Naming, Split, Visitor, VisitorFilter
from gaitway.runtime.service import Shared
from gaitway.store import audit, corrections, links, removals, visitors
from gaitway.web.access import Admin, Operator
from gaitway.web.paging import Paging
from gaitway.web.preconditions import IfMatch, with_etag
from gaitway_gallery import assessment, naming

router = APIRouter(tags=["visitors"])


@router.get("/visitors")
def list_visitors(
    _: Operator, context: Shared, wanted: Annotated[VisitorFilter, Depends()], paging: Paging
) -> Page[Visitor]:
    """Lists the people who are not enrolled. There are none unless `link_visitors` is on."""
    after = paging.after(tuple[Number, Moment, Label])
    with context.database.snapshot() as snapshot:
        found = visitors.ranked(snapshot, wanted, after, paging.limit + 1)
    return paging.page(found, visitors.rank_of)


@router.get("/visitors/{visitor}")
def get_visitor(_: Operator, context: Shared, visitor: Label, response: Response) -> Visitor:
    with context.database.snapshot() as snapshot:
        return with_etag(visitors.get(snapshot, visitor), response)


@router.delete("/visitors/{visitor}", status_code=204)
def erase_visitor(caller: Admin, context: Shared, visitor: Label, if_match: IfMatch = None) -> None:
    """Erases the visitor's sightings for good, with their frames and events."""
    with context.database.write() as connection:
        removals.begin(connection)
        corrections.erase(connection, visitors.get(connection, visitor, if_match))
        audit.record(connection, caller, "erase-visitor", visitor=visitor)
    context.database.scrub(wait_s=0.5)


@router.post("/visitors/{visitor}/split", status_code=201)
def split_visitor(
    caller: Operator,
    context: Shared,
    visitor: Label,
    split: Split,
    response: Response,
    if_match: IfMatch = None,
) -> Visitor:
    """Makes a new visitor of some sightings, and returns it. Only an operator can undo that."""
    with context.database.write() as connection:
        links.begin(connection)
        other = corrections.split(connection, visitors.get(connection, visitor, if_match), split)
        audit.record(connection, caller, "split-visitor", visitor=visitor, other=other.id)
    return with_etag(other, response)


@router.post("/visitors/{visitor}/join")
def join_visitors(
    caller: Operator,
    context: Shared,
    visitor: Label,
    join: Join,
    response: Response,
    if_match: IfMatch = None,
) -> Visitor:
    """Says that another visitor is the same person. If one camera saw both at once, it gets 409."""
    with context.database.write() as connection:
        links.begin(connection)
        joined = corrections.join(connection, visitors.get(connection, visitor, if_match), join)
        audit.record(connection, caller, "join-visitors", visitor=visitor, other=join.other)
    return with_etag(joined, response)


@router.post("/visitors/{visitor}/enroll", status_code=201)
def enroll_visitor(
    caller: Admin, context: Shared, visitor: Label, wanted: Naming, if_match: IfMatch = None
) -> Enrolment:
    """Makes a subject of the visitor, with their best walks from each camera.

    All their sightings are confirmed as the subject's, and the visitor is gone.
    """
    reply = naming.enroll_visitor(context, caller, visitor, wanted, if_match)
    return assessment.after_change(context, reply)
