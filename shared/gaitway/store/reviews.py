"""People's reviews of sightings, kept in agreement with the walks that were enrolled from them.

A transaction that uses this module calls `begin` first.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, Connection, ForeignKey, Table, Text, select

from gaitway.documents.events import EventType
from gaitway.documents.sightings import Review, ReviewState, Sighting
from gaitway.errors import InvalidInputError, WouldDeleteError
from gaitway.store import audit, etags, events, policy, sightings, state, subjects, walks, who
from gaitway.store.events import HINDSIGHT, NewEvent
from gaitway.store.keys import Caller
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import Instant, link, metadata, now, upsert
from gaitway.store.subjects import SubjectRef
from gaitway.store.who import UNREVIEWED, Row

# The review that a sighting had before its walk was enrolled, for when that walk is deleted.
replaced_reviews = Table(
    "replaced_reviews",
    metadata,
    Column("sighting_id", Text, link("sightings.id"), primary_key=True),
    Column("reviewed_at", Instant),
    Column(
        "reviewed_subject_uid", Text, ForeignKey("subjects.uid", ondelete="SET NULL"), index=True
    ),
)

_table = sightings.sightings


def begin(connection: Connection) -> None:
    """Holds off erasures, merges, enrolments and other reviews until the commit."""
    hold(connection, Lock.SUBJECTS, shared=True)
    state.lock(connection)


def review(
    connection: Connection, caller: Caller, sighting_id: str, given: Review, if_match: str | None
) -> Sighting:
    """Replaces any earlier review. A walk that was enrolled as somebody else leaves the gallery."""
    before = _lock(connection, sighting_id, if_match)
    said = UNREVIEWED
    if given.decision != ReviewState.UNREVIEWED:
        said = {"reviewed_at": now(), "reviewed_subject_uid": _named(connection, before, given)}
    after = who.derive(connection, {**before, **said})
    if not given.may_delete:
        _refuse_deletions(connection, after)
    _withdraw_walks(connection, caller, after)
    connection.execute(replaced_reviews.delete().filter_by(sighting_id=sighting_id))
    _save(connection, caller, before, after, {})
    return sightings.get(connection, sighting_id)


def confirm_for_enrolment(
    connection: Connection, caller: Caller, sighting_id: str, uid: str, if_match: str | None
) -> None:
    """Reviews the sighting as that subject's, in a way that `undo_enrolment` can take back."""
    before = _lock(connection, sighting_id, if_match)
    # After a second enrolment, the review to go back to is still the one before the first.
    replaced = {"sighting_id": sighting_id} | {name: before[name] for name in UNREVIEWED}
    connection.execute(upsert(connection, replaced_reviews).on_conflict_do_nothing(), replaced)
    after = who.derive(connection, {**before, "reviewed_at": now(), "reviewed_subject_uid": uid})
    _withdraw_walks(connection, caller, after)
    _save(connection, caller, before, after, HINDSIGHT)


def confirm_visitor(connection: Connection, visitor: str, uid: str) -> set[str]:
    """Reviews all of a visitor's sightings as that subject's, and returns their ids."""
    own = select(_table).filter_by(visitor=visitor).order_by(_table.c.id)
    before = [row._asdict() for row in connection.execute(own.with_for_update(key_share=True))]
    said = {"reviewed_at": now(), "reviewed_subject_uid": uid}
    after = [who.derive(connection, row | said) for row in before]
    _rewrite(connection, before, after)
    events.publish(connection, [NewEvent(EventType.REVIEW, HINDSIGHT, row["id"]) for row in after])
    return {row["id"] for row in after}


def undo_enrolment(connection: Connection, caller: Caller, sighting_id: str, uid: str) -> None:
    """Puts back the review that enrolling under `uid` replaced, unless a later one was given."""
    before = sightings.lock(connection, [sighting_id]).get(sighting_id)
    if before is None or before["who_uid"] != uid:
        return
    taken = replaced_reviews.delete().filter_by(sighting_id=sighting_id)
    for said in connection.execute(taken.returning(*replaced_reviews.c[*UNREVIEWED])).all():
        after = who.derive(connection, {**before, **said._asdict()})
        _save(connection, caller, before, after, HINDSIGHT)


def move(connection: Connection, from_uid: str, to_uid: str) -> None:
    """Follows `sightings.move`. A correction between the two subjects becomes a confirmation."""
    earlier = replaced_reviews.update().filter_by(reviewed_subject_uid=from_uid)
    connection.execute(earlier.values(reviewed_subject_uid=to_uid))
    agreed = select(_table).filter_by(subject_uid=to_uid, who_uid=to_uid, review=ReviewState.WRONG)
    before = [row._asdict() for row in connection.execute(agreed)]
    _rewrite(connection, before, [who.derive(connection, row) for row in before])


def _rewrite(connection: Connection, before: Sequence[Row], after: Sequence[Row]) -> None:
    for row in after:
        connection.execute(_table.update().filter_by(id=row["id"]).values(row))
    who.recount(connection, before, after)


def _lock(connection: Connection, sighting_id: str, if_match: str | None) -> Row:
    locked = sightings.lock(connection, [sighting_id])
    etags.require(if_match, sightings.get(connection, sighting_id).etag, "This sighting")
    return locked[sighting_id]


def _named(connection: Connection, sighting: Row, given: Review) -> str | None:
    """Returns the uid of the subject whom the review names, or None for a stranger."""
    if given.subject is not None:
        uid = subjects.resolve(connection, SubjectRef(given.subject, given.subject_etag))
        if given.decision == ReviewState.WRONG and uid == sighting["subject_uid"]:
            raise InvalidInputError(
                "That is the subject whom the sighting names; confirm it instead."
            )
        return uid
    if given.decision == ReviewState.WRONG:
        return None
    if (shown := sighting["who_uid"] or sighting["subject_uid"]) is None:
        raise InvalidInputError("This sighting names nobody, so say which `subject` it shows.")
    return str(shown)


def _contradicted_walks(connection: Connection, sighting: Row) -> list[walks.TiedWalk]:
    """Returns the walks enrolled from the sighting that its review does not vouch for."""
    tied = walks.tied_to(connection, sighting["id"])
    return [walk for walk in tied if walk.subject_uid != sighting["reviewed_subject_uid"]]


def _refuse_deletions(connection: Connection, sighting: Row) -> None:
    losses = []
    if _contradicted_walks(connection, sighting):
        losses.append("The walk that was enrolled from this sighting would leave the gallery.")
    oldest_kept = now() - policy.read(connection).passers_by_span
    if sighting["who_uid"] is None and sighting["created_at"] < oldest_kept:
        losses.append(
            "This sighting would be deleted within about a minute, with its frames: "
            "sightings of nobody known are not kept this long."
        )
    if losses:
        raise WouldDeleteError(" ".join(losses))


def _withdraw_walks(connection: Connection, caller: Caller, sighting: Row) -> None:
    for walk in _contradicted_walks(connection, sighting):
        walks.delete(connection, walk.subject_uid, walk.id)
        if sighting["reviewed_at"]:
            walks.note_misfiled(connection, walk.id)
        subjects.note_changed_walks(connection, walk.subject_uid)
        audit.record(connection, caller, "delete-walk", walk.subject_uid, walk=walk.id)


def _save(
    connection: Connection, caller: Caller, before: Row, after: Row, event_data: dict[str, Any]
) -> None:
    _rewrite(connection, [before], [after])
    about = after["who_uid"] or before["who_uid"] or after["subject_uid"]
    audit.record(
        connection, caller, "review", about, sighting=after["id"], decision=after["review"]
    )
    data = event_data | events.replacing(before["who_uid"])
    events.publish(connection, [NewEvent(EventType.REVIEW, data, after["id"])])
