"""Enrolment from an upload, from one sighting, or from a subject's confirmed sightings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from gaitway.documents.sightings import Sighting
from gaitway.documents.subjects import Enrolment, FromSighting, OfferedWalk, Refresh
from gaitway.errors import ConflictError, UnusableWalkError
from gaitway.recognition import Doubts
from gaitway.runtime.service import Context
from gaitway.store import audit, held, live_walks, reviews, sightings, state, subjects, walks
from gaitway.store.keys import Caller
from gaitway.store.subjects import SubjectRef
from gaitway.store.walks import PreparedWalk
from gaitway.walk import Walk
from gaitway.web.uploads import Passes
from gaitway_gallery import doubts


@dataclass(frozen=True)
class Offer:
    walk: PreparedWalk
    doubts: Doubts


def enroll_upload(
    context: Context,
    caller: Caller,
    subject: SubjectRef,
    body: str | None,
    passes: Passes[PreparedWalk],
) -> Enrolment:
    """With `body`, the caller has chosen the passes, and they are taken as one person's."""
    if not passes.usable:
        raise passes.refusals[0]
    if body is None:
        doubts.require_one_person_per_file(context, caller, passes)
    offers = with_doubts(context, caller, subject, passes.usable)
    with context.database.write() as connection:
        state.lock(connection)
        return store(connection, caller, subject, offers, passes.refusals)


def enroll_sighting(
    context: Context, caller: Caller, subject: SubjectRef, chosen: FromSighting
) -> Enrolment:
    with context.database.read() as connection:
        sighting, frames = _with_frames(connection, chosen.sighting)
    prepared = walks.prepare_sighted(frames, sighting.camera, sighting.id)
    [offer] = with_doubts(context, caller, subject, [prepared])
    if sighting.enrolled_walk and offer.doubts.looks_like == sighting.reviewed_subject:
        # It resembles that subject through the very walk that is about to leave them.
        offer = Offer(prepared, replace(offer.doubts, looks_like=None))
    with context.database.write() as connection:
        reviews.begin(connection)
        uid = subjects.resolve(connection, subject)
        reviews.confirm_for_enrolment(connection, caller, sighting.id, uid, chosen.sighting_etag)
        return store(connection, caller, subject, [offer])


def refresh(context: Context, caller: Caller, subject: SubjectRef, wanted: Refresh) -> Enrolment:
    with context.database.read() as connection:
        passes = _latest_confirmed(connection, subjects.resolve(connection, subject), wanted.walks)
    if not passes.usable:
        raise ConflictError(
            "This subject has no confirmed sighting that is usable and whose frames are still held."
        )
    offers = with_doubts(context, caller, subject, passes.usable)
    with context.database.write() as connection:
        reviews.begin(connection)
        uid = subjects.resolve(connection, subject)
        chosen = {walk.sighting_id for walk in passes.usable}
        if not chosen.issubset(sightings.ids_reviewed_as(connection, uid)):
            raise ConflictError("One of these sightings has just been reviewed again. Try again.")
        if wanted.replace:
            _retire_oldest(connection, caller, uid, passes.usable)
        return store(connection, caller, subject, offers, passes.refusals)


def _with_frames(connection: Connection, sighting_id: str) -> tuple[Sighting, Walk]:
    """Returns a sighting with its frames. Once those have expired, its enrolled walk has them."""
    sighting = sightings.get(connection, sighting_id)
    uid, walk_id = sighting.reviewed_subject_uid, sighting.enrolled_walk
    if uid and walk_id and held.gone(connection, [sighting_id]):
        return sighting, walks.frames(connection, uid, walk_id)
    return sightings.with_frames(connection, sighting_id)


def _latest_confirmed(connection: Connection, uid: str, count: int) -> Passes[PreparedWalk]:
    passes: Passes[PreparedWalk] = Passes([], [])
    for sighting_id in sightings.ids_reviewed_as(connection, uid):
        if len(passes.usable) < count and (found := live_walks.get(connection, sighting_id)):
            prepare = partial(walks.prepare_sighted, sighting_id=sighting_id)
            passes.attempt(prepare, found[1], found[0].camera)
    return passes


def with_doubts(
    context: Context, caller: Caller, subject: SubjectRef, prepared: Sequence[PreparedWalk]
) -> list[Offer]:
    return list(map(Offer, prepared, doubts.about_offered(context, caller, subject, prepared)))


def store(
    connection: Connection,
    caller: Caller,
    subject: SubjectRef,
    offers: Sequence[Offer],
    refusals: Sequence[UnusableWalkError] = (),
) -> Enrolment:
    """Adds the walks to the subject. The gallery must be locked."""
    uid = subjects.resolve(connection, subject)
    offered = []
    for offer in offers:
        stored, change = walks.add(connection, uid, offer.walk)
        facts = {"created": change == "created", "replaced": change == "replaced"}
        offered.append(OfferedWalk(**vars(stored), **facts, doubts=offer.doubts))
    if changed := [walk.id for walk in offered if walk.created or walk.replaced]:
        subjects.note_changed_walks(connection, uid)
        audit.record(connection, caller, "enroll", uid, walks=changed)
    advice = subjects.get(connection, subject.id).advice
    return Enrolment(
        subject=subject.id, walks=offered, skipped=list(map(str, refusals)), advice=advice
    )


def _retire_oldest(
    connection: Connection, caller: Caller, uid: str, coming: Sequence[PreparedWalk]
) -> None:
    """Deletes one old walk of the same kind for each walk that will be added."""
    copies = {walk.digest: walks.stored_copy(connection, uid, walk) for walk in coming}
    staying = {copy.id for copy in copies.values() if copy}
    old = [walk for walk in walks.of_subject(connection, uid) if walk.id not in staying]
    new = {walk.digest: walk.signature.quality.kinds for walk in coming if not copies[walk.digest]}
    for kinds in new.values():
        if oldest := next((walk for walk in old if walk.quality.kinds == kinds), None):
            old.remove(oldest)
            walks.delete(connection, uid, oldest.id)
            audit.record(connection, caller, "delete-walk", uid, walk=oldest.id)
