"""Enrolment from an upload, from one sighting, or from a subject's confirmed sightings."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from gaitway.documents.sightings import Review
from gaitway.documents.subjects import Enrolment, OfferedWalk, Refresh
from gaitway.errors import ConflictError, UnusableWalkError
from gaitway.recognition import Doubts
from gaitway.runtime.replica import ReplicaSync
from gaitway.runtime.service import Context
from gaitway.store import audit, live_walks, sightings, state, subjects, verdicts, walks
from gaitway.store.keys import Caller
from gaitway.store.locks import Lock, hold
from gaitway.store.walks import PreparedWalk
from gaitway.web.uploads import Passes


@dataclass(frozen=True)
class _Offer:
    walk: PreparedWalk
    doubts: Doubts


def enroll_upload(
    context: Context, caller: Caller, subject: str, passes: Passes[PreparedWalk]
) -> Enrolment:
    if not passes.usable:
        raise passes.refusals[0]
    offers = _weigh(context, caller, subject, passes.usable)
    with context.database.write() as connection:
        return _store(connection, caller, subject, offers, passes.refusals)


def enroll_sighting(context: Context, caller: Caller, subject: str, sighting_id: str) -> Enrolment:
    with context.database.read() as connection:
        sighting, frames = sightings.with_frames(connection, sighting_id)
    offers = _weigh(context, caller, subject, [walks.prepare(frames, f"camera {sighting.camera}")])
    with context.database.write() as connection:
        hold(connection, Lock.SUBJECTS, shared=True)
        reply = _store(connection, caller, subject, offers)
        review = Review(decision="confirmed", subject=subject)
        verdicts.review(connection, caller, sighting_id, review)
    return reply


def refresh(context: Context, caller: Caller, subject: str, wanted: Refresh) -> Enrolment:
    with context.database.read() as connection:
        passes = _latest_confirmed(connection, subjects.uid_of(connection, subject), wanted.walks)
    if not passes.usable:
        raise ConflictError(
            "This subject has no confirmed sighting that is usable and whose frames are still held."
        )
    offers = _weigh(context, caller, subject, passes.usable)
    with context.database.write() as connection:
        if wanted.replace:
            _retire_oldest(connection, caller, subject, passes.usable)
        return _store(connection, caller, subject, offers, passes.refusals)


def _latest_confirmed(connection: Connection, uid: str, count: int) -> Passes[PreparedWalk]:
    passes: Passes[PreparedWalk] = Passes([], [])
    for sighting_id in sightings.ids_reviewed_as(connection, uid):
        if len(passes.usable) < count and (held := live_walks.get(connection, sighting_id)):
            passes.attempt(walks.prepare, held[1], f"camera {held[0].camera}")
    return passes


def _weigh(
    context: Context, caller: Caller, subject: str, prepared: Sequence[PreparedWalk]
) -> list[_Offer]:
    return context.shared(ReplicaSync).ask(
        caller.gallery_revision,
        lambda replica: [_Offer(w, replica.index.doubts(subject, w.signature)) for w in prepared],
    )


def _store(
    connection: Connection,
    caller: Caller,
    subject: str,
    offers: Sequence[_Offer],
    refusals: Sequence[UnusableWalkError] = (),
) -> Enrolment:
    state.lock(connection)
    uid = subjects.uid_of(connection, subject)
    offered = []
    for offer in offers:
        stored, created = walks.add(connection, uid, offer.walk)
        offered.append(OfferedWalk(**vars(stored), created=created, doubts=offer.doubts))
    if new := [walk.id for walk in offered if walk.created]:
        subjects.note_changed_walks(connection, uid)
        audit.record(connection, caller, "enroll", uid, walks=new)
    advice = subjects.get(connection, subject).advice
    return Enrolment(
        subject=subject, walks=offered, skipped=list(map(str, refusals)), advice=advice
    )


def _retire_oldest(
    connection: Connection, caller: Caller, subject: str, coming: Sequence[PreparedWalk]
) -> None:
    state.lock(connection)
    uid = subjects.uid_of(connection, subject)
    stored = walks.ids_by_digest(connection, uid)
    staying = {stored.get(walk.digest) for walk in coming}
    old = [walk for walk in walks.of_subject(connection, uid) if walk.id not in staying]
    new = {
        walk.digest: walk.signature.quality.kinds for walk in coming if walk.digest not in stored
    }
    for kinds in new.values():
        if oldest := next((walk for walk in old if walk.quality.kinds == kinds), None):
            old.remove(oldest)
            walks.delete(connection, uid, oldest.id)
            audit.record(connection, caller, "delete-walk", uid, walk=oldest.id)
