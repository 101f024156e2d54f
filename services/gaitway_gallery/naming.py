"""Enrolment by naming a visitor."""

from typing import Any

from sqlalchemy import Connection

from gaitway import linking
from gaitway.documents.subjects import Enrolment, NewSubject, SubjectChange
from gaitway.documents.visitors import Naming
from gaitway.errors import ConflictError
from gaitway.runtime.service import Context
from gaitway.store import audit, held, links, live_walks, reviews, subjects, visitors, walks
from gaitway.store.keys import Caller
from gaitway.store.subjects import SubjectRef
from gaitway.store.walks import PreparedWalk
from gaitway_gallery import enrolment

MOST_CONSIDERED = 500
"""The best walks are chosen among so many of the latest."""
MOST_ENROLLED = 100


def enroll_visitor(
    context: Context, caller: Caller, visitor: str, wanted: Naming, if_match: str | None
) -> Enrolment:
    subject = SubjectRef(wanted.subject)
    with context.database.snapshot() as snapshot:
        visitors.get(snapshot, visitor, if_match)
        best = _best_walks(snapshot, visitor)
    offers = enrolment.with_doubts(context, caller, subject, best)
    with context.database.write() as connection:
        reviews.begin(connection)
        links.begin(connection)
        visitors.get(connection, visitor, if_match)
        uid = _record_subject(connection, caller, wanted)
        reply = enrolment.store(connection, caller, subject, offers)
        confirmed = reviews.confirm_visitor(connection, visitor, uid)
        if not confirmed.issuperset(walk.sighting_id for walk in best):
            raise ConflictError("One of this visitor's sightings has just left it. Try again.")
        audit.record(
            connection, caller, "enroll-visitor", uid, visitor=visitor, sightings=len(confirmed)
        )
    return reply


def _best_walks(snapshot: Connection, visitor: str) -> list[PreparedWalk]:
    latest = visitors.sighting_ids(snapshot, visitor)[:MOST_CONSIDERED]
    best = linking.best_walks(held.by_ids(snapshot, latest))[:MOST_ENROLLED]
    stored = filter(None, (live_walks.get(snapshot, walk_id) for walk_id in best))
    prepared = [walks.prepare_sighted(frames, walk.camera, walk.id) for walk, frames in stored]
    if not prepared:
        raise ConflictError("None of this visitor's walks is still held, so none can be enrolled.")
    return prepared


def _record_subject(connection: Connection, caller: Caller, wanted: Naming) -> str:
    """Creates the subject, or adds what was given to its record. Returns its uid."""
    given = wanted.model_dump(exclude_unset=True, exclude={"subject", "new", "subject_etag"})
    is_free = subjects.find_uid(connection, wanted.subject) is None
    if wanted.new or (is_free and wanted.subject_etag is None):
        uid = subjects.create(connection, NewSubject(id=wanted.subject, **given)).uid
        audit.record(connection, caller, "create-subject", uid)
        return uid
    uid = subjects.resolve(connection, SubjectRef(wanted.subject, wanted.subject_etag))
    if given := {name: value for name, value in given.items() if value}:
        before = subjects.get(connection, wanted.subject)
        both: dict[str, Any] = {
            "consent": subjects.both_notes(before.consent, wanted.consent),
            "attributes": before.attributes | wanted.attributes,
        }
        subjects.change(connection, wanted.subject, SubjectChange.model_construct(**given | both))
        audit.record(connection, caller, "change-subject", uid, fields=sorted(given))
    return uid
