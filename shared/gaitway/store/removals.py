"""Erasure and merging. Each leaves only the subject's random uid behind.

The uid tells replicas to drop the subject, and a restore not to bring an erased one back.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import BigInteger, Boolean, Column, Connection, Table, Text, func, select

from gaitway.documents.events import EventType
from gaitway.documents.subjects import Merge, Subject, SubjectChange
from gaitway.errors import InvalidInputError
from gaitway.store import events, links, reviews, rules, sightings, state, subjects, visitors, walks
from gaitway.store.events import NewEvent
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import in_batches, metadata
from gaitway.store.verdicts import NEAR_MISS
from gaitway.store.who import Linking

removals = Table(
    "removals",
    metadata,
    Column("uid", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("erased", Boolean, nullable=False),
    Column("merged_into", Text, index=True),
)


def begin(connection: Connection) -> None:
    """Takes the locks that removing a subject needs. Call it before looking subjects up."""
    hold(connection, Lock.SUBJECTS)
    state.lock(connection)


def erase(connection: Connection, uid: str) -> None:
    """Erases a subject. Foreign keys delete its walks, candidacies, events and waiting webhooks."""
    if walks.qualities(connection, [uid]):
        state.note_erasure(connection)
    _delete_walks_filed_under_others(connection, uid)
    _unlink_near_misses(connection, uid)
    rules.forget_subject(connection, uid)
    remove(connection, uid, erased=True)
    # Backups know the subjects that were merged into this one under their own uids.
    reached: Sequence[str] = [uid]
    while reached:
        merged = removals.update().where(removals.c.merged_into.in_(reached), ~removals.c.erased)
        reached = connection.scalars(merged.values(erased=True).returning(removals.c.uid)).all()
    events.publish(connection, [NewEvent(EventType.ERASURE, {"subject_uid": uid})])


def merge(connection: Connection, kept: Subject, other: Subject, wanted: Merge) -> Subject:
    """The kept subject's name and attributes win, and both consent notes stay."""
    if kept.uid == other.uid:
        raise InvalidInputError("A subject cannot be merged with itself.")
    walks.move(connection, other.uid, kept.uid)
    sightings.move(connection, other.uid, kept.uid)
    reviews.move(connection, other.uid, kept.uid)
    rules.move(connection, other.uid, kept.uid)
    events.move(connection, other.uid, kept.uid)
    remove(connection, other.uid, merged_into=kept.uid)
    earlier = removals.update().filter_by(merged_into=other.uid)
    connection.execute(earlier.values(merged_into=kept.uid))
    expiry = min(filter(None, [kept.expires_at, other.expires_at]), default=None)
    both = SubjectChange.model_construct(
        name=kept.name or other.name,
        attributes=other.attributes | kept.attributes,
        consent=subjects.both_notes(kept.consent, other.consent),
        expires_at=wanted.expires_at if "expires_at" in wanted.model_fields_set else expiry,
    )
    merged = subjects.change(connection, kept.id, both)
    facts = {"subject": kept.id, "subject_uid": kept.uid, "other": other.id, "other_uid": other.uid}
    events.publish(connection, [NewEvent(EventType.MERGE, facts, subject_uid=kept.uid)])
    return merged


def remove(
    connection: Connection, uid: str, *, erased: bool = False, merged_into: str | None = None
) -> None:
    revision = state.advance(connection, walks_changed=True)
    sightings.forget_subject(connection, uid)
    connection.execute(subjects.subjects.delete().filter_by(uid=uid))
    mark = {"uid": uid, "revision": revision, "erased": erased, "merged_into": merged_into}
    connection.execute(removals.insert(), mark)


def with_merged(connection: Connection, uids: Collection[str]) -> set[str]:
    """Returns these uids and those of all records that merges have joined with them."""
    joined = select(removals.c.merged_into).where(removals.c.uid.in_(uids))
    kept = {*uids, *filter(None, connection.scalars(joined))}
    return kept.union(
        connection.scalars(select(removals.c.uid).where(removals.c.merged_into.in_(kept)))
    )


def since(connection: Connection, revision: int) -> Sequence[str]:
    return connection.scalars(select(removals.c.uid).where(removals.c.revision > revision)).all()


def _delete_walks_filed_under_others(connection: Connection, uid: str) -> None:
    """Deletes walks that were enrolled from this subject's sightings under another subject.

    Release 0.2 left them behind when such a sighting was corrected.
    """
    theirs = select(sightings.sightings.c.id).filter_by(who_uid=uid)
    misfiled = select(*walks.walks.c["id", "subject_uid"]).where(
        walks.walks.c.sighting_id.in_(theirs), walks.walks.c.subject_uid != uid
    )
    for walk_id, holder in connection.execute(misfiled).all():
        walks.delete(connection, holder, walk_id)
        walks.note_misfiled(connection, walk_id)
        subjects.note_changed_walks(connection, holder)


def _unlink_near_misses(connection: Connection, uid: str) -> None:
    """Keeps a subject who is about to be erased from living on as a visitor.

    Their missed walks stay, since nobody knows that they are theirs. But no such walk is linked
    from now on, and a visitor that consists mostly of them is dissolved.
    """
    ranked, own = sightings.candidates.c, sightings.sightings.c
    lead = own.result["evidence"].as_float() - own.result["threshold"].as_float()
    near_misses = defaultdict(list)
    for sighting_id, visitor in connection.execute(
        select(own.id, own.visitor)
        .join_from(sightings.candidates, sightings.sightings)
        .where(ranked.subject_uid == uid, ranked.rank == 1, lead >= -NEAR_MISS)
        .where(own.who_uid.is_(None), own.reviewed_at.is_(None))
    ):
        near_misses[visitor].append(sighting_id)
    barred = near_misses.pop(None, [])
    for some in in_batches(list(near_misses)):
        sizes = select(own.visitor, func.count()).where(own.visitor.in_(some))
        for visitor, size in connection.execute(sizes.group_by(own.visitor)).all():
            if 2 * len(near_misses[visitor]) > size:
                barred += visitors.sighting_ids(connection, visitor)
    links.unlink(connection, barred, Linking.BARRED)
