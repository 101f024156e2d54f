"""Routes for subjects."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from gaitway.documents.base import Label, Page
from gaitway.documents.export import Export
from gaitway.documents.subjects import Merge, NewSubject, Settlement, Subject, SubjectChange
from gaitway.runtime.service import Context, Shared
from gaitway.store import audit, removals, state, subjects, walks
from gaitway.store.subjects import SubjectRef
from gaitway.web.access import Admin, Operator
from gaitway.web.paging import Paging
from gaitway.web.preconditions import SubjectInPath, with_etag
from gaitway_gallery import assessment, doubts
from gaitway_gallery.export import gather

router = APIRouter(tags=["subjects"])


@router.post("/subjects", status_code=201)
def create_subject(caller: Admin, context: Shared, new: NewSubject, response: Response) -> Subject:
    """Creates a subject under the id that the caller chooses. An id that is taken gets 409."""
    with context.database.write() as connection:
        subject = subjects.create(connection, new)
        audit.record(connection, caller, "create-subject", subject.uid)
    return with_etag(subject, response)


@router.get("/subjects")
def list_subjects(
    caller: Operator,
    context: Shared,
    paging: Paging,
    q: Annotated[
        Label,
        Query(description="Words to find in the id or name, whatever their case and accents."),
    ] = "",
    doubted: Annotated[bool, Query(description="Lists only those who have a `doubt`.")] = False,
) -> Page[Subject]:
    """Lists subjects in the order of their ids."""
    among = doubts.doubted_ids(context, caller) if doubted else None
    with context.database.read() as connection:
        found = subjects.search(connection, q, paging.after(Label), paging.limit + 1, among)
    return paging.page(assessment.assessed(context, found), lambda subject: subject.id)


@router.get("/subjects/{subject}")
def get_subject(_: Operator, context: Shared, subject: Label, response: Response) -> Subject:
    with context.database.read() as connection:
        found = subjects.get(connection, subject)
    return with_etag(assessment.assessed(context, [found])[0], response)


@router.patch("/subjects/{subject}")
def change_subject(
    caller: Admin,
    context: Shared,
    subject: SubjectInPath,
    change: SubjectChange,
    response: Response,
) -> Subject:
    """Renames a subject, or sets its attributes, consent or expiry."""
    with context.database.write() as connection:
        state.lock(connection)
        subjects.resolve(connection, subject)
        changed = subjects.change(connection, subject.id, change)
        fields = sorted(change.model_fields_set)
        audit.record(connection, caller, "change-subject", changed.uid, fields=fields)
    return _after_change(context, changed, response)


@router.delete("/subjects/{subject}", status_code=204)
def erase_subject(caller: Admin, context: Shared, subject: SubjectInPath) -> None:
    """Erases the subject, its walks and its sightings for good, and has the model fitted again."""
    with context.database.write() as connection:
        removals.begin(connection)
        uid = subjects.resolve(connection, subject)
        removals.erase(connection, uid)
        audit.record(connection, caller, "erase", uid)
    context.database.scrub(wait_s=0.5)


@router.post("/subjects/{subject}/merge")
def merge_subjects(
    caller: Admin, context: Shared, subject: SubjectInPath, merge: Merge, response: Response
) -> Subject:
    """Joins two records of one person. Unless `expires_at` is given, the earlier expiry holds."""
    with context.database.write() as connection:
        removals.begin(connection)
        for each in (subject, SubjectRef(merge.other, merge.other_etag)):
            subjects.resolve(connection, each)
        kept, other = subjects.get(connection, subject.id), subjects.get(connection, merge.other)
        merged = removals.merge(connection, kept, other, merge)
        audit.record(connection, caller, "merge", kept.uid, other_uid=other.uid)
    return _after_change(context, merged, response)


@router.post("/subjects/{subject}/settle")
def settle_doubt(
    caller: Admin,
    context: Shared,
    subject: SubjectInPath,
    response: Response,
    seen: Settlement | None = None,
) -> Subject:
    """Says that the subject's walks are all one person's, however unlike each other they are."""
    with context.database.write() as connection:
        state.lock(connection)
        uid = subjects.resolve(connection, subject)
        walks.settle(connection, uid, seen.walks if seen else None)
        subjects.note_changed_walks(connection, uid)
        audit.record(connection, caller, "settle", uid)
        settled = subjects.get(connection, subject.id)
    return _after_change(context, settled, response)


@router.get("/subjects/{subject}/export")
def export_subject(
    caller: Admin, context: Shared, subject: SubjectInPath, response: Response
) -> Export:
    """Returns all that is held on the subject, frames included."""
    with context.database.snapshot() as snapshot:
        uid = subjects.resolve(snapshot, subject)
        export = gather(snapshot, subjects.get(snapshot, subject.id))
    [export.subject] = assessment.assessed(context, [export.subject])
    audit.note(context.database, caller, "export", uid)
    response.headers["Content-Disposition"] = f'attachment; filename="subject-{uid}.json"'
    return export


def _after_change(context: Context, subject: Subject, response: Response) -> Subject:
    return with_etag(assessment.after_change(context, subject), response)
