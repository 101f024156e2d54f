"""Routes for subjects."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from gaitway.documents.base import Label, Page
from gaitway.documents.export import Export
from gaitway.documents.subjects import Merge, NewSubject, Subject, SubjectChange
from gaitway.runtime.service import Shared
from gaitway.store import audit, removals, subjects
from gaitway.web.access import Admin, Operator
from gaitway.web.paging import Paging
from gaitway_gallery.export import gather

router = APIRouter(tags=["subjects"])


@router.post("/subjects", status_code=201)
def create_subject(caller: Admin, context: Shared, new: NewSubject) -> Subject:
    """The caller chooses the id. One that is taken gets 409."""
    with context.database.write() as connection:
        subject = subjects.create(connection, new)
        audit.record(connection, caller, "create-subject", subject.uid)
    return subject


@router.get("/subjects")
def list_subjects(
    _: Operator,
    context: Shared,
    paging: Paging,
    q: Annotated[Label, Query(description="Words to find in the id or name, in any case.")] = "",
) -> Page[Subject]:
    """In the order of their ids."""
    with context.database.read() as connection:
        found = subjects.search(connection, q, paging.after(Label), paging.limit + 1)
    return paging.page(found, lambda subject: subject.id)


@router.get("/subjects/{subject}")
def get_subject(_: Operator, context: Shared, subject: Label) -> Subject:
    with context.database.read() as connection:
        return subjects.get(connection, subject)


@router.patch("/subjects/{subject}")
def change_subject(
    caller: Admin, context: Shared, subject: Label, change: SubjectChange
) -> Subject:
    """Renames a subject, or sets its attributes, consent or expiry."""
    with context.database.write() as connection:
        changed = subjects.change(connection, subject, change)
        fields = sorted(change.model_fields_set)
        audit.record(connection, caller, "change-subject", changed.uid, fields=fields)
    return changed


@router.delete("/subjects/{subject}", status_code=204)
def erase_subject(caller: Admin, context: Shared, subject: Label) -> None:
    """Erases the subject, its walks and its sightings for good, and has the model fitted again."""
    with context.database.write() as connection:
        removals.begin(connection)
        uid = subjects.uid_of(connection, subject)
        removals.erase(connection, uid)
        audit.record(connection, caller, "erase", uid)
    context.database.scrub(wait_s=0.5)


@router.post("/subjects/{subject}/merge")
def merge_subjects(caller: Admin, context: Shared, subject: Label, merge: Merge) -> Subject:
    """For a person who was enrolled twice. The earlier of their two expiries holds."""
    with context.database.write() as connection:
        removals.begin(connection)
        kept, other = subjects.get(connection, subject), subjects.get(connection, merge.other)
        merged = removals.merge(connection, kept, other)
        audit.record(connection, caller, "merge", kept.uid, other_uid=other.uid)
    return merged


@router.get("/subjects/{subject}/export")
def export_subject(caller: Admin, context: Shared, subject: Label, response: Response) -> Export:
    """All that is held on the subject, frames included."""
    with context.database.snapshot() as snapshot:
        export = gather(snapshot, subjects.get(snapshot, subject))
    uid = export.subject.uid
    audit.note(context.database, caller, "export", uid)
    response.headers["Content-Disposition"] = f'attachment; filename="subject-{uid}.json"'
    return export
