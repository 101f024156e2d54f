"""What people decide about visitors: splitting, joining and erasing them."""

from collections import defaultdict

from sqlalchemy import Connection, func, select

from gaitway.documents.events import EventType
from gaitway.documents.visitors import Join, Split, Visitor
from gaitway.errors import ConflictError, InvalidInputError
from gaitway.store import events, links, sightings, state, visitors
from gaitway.store.events import NewEvent
from gaitway.store.schema import in_batches, random_id
from gaitway.store.verdicts import NEAR_MISS
from gaitway.store.who import Linking

_all = sightings.sightings.c


def split(connection: Connection, visitor: Visitor, wanted: Split) -> Visitor:
    """Returns the new visitor. The linker never joins the two again."""
    own, leaving = visitors.sighting_ids(connection, visitor.id), sorted(set(wanted.sightings))
    if strays := set(leaving).difference(own):
        raise ConflictError(f"The sighting {min(strays)!r} is not one of this visitor's.")
    if len(leaving) == len(own):
        raise InvalidInputError("At least one sighting must stay with the visitor.")
    links.move_some(connection, leaving, other := random_id(), Linking.DECIDED)
    links.move(connection, visitor.id, visitor.id, Linking.DECIDED)
    links.announce(connection, leaving)
    return visitors.get(connection, other)


def join(connection: Connection, visitor: Visitor, wanted: Join) -> Visitor:
    if wanted.other == visitor.id:
        raise InvalidInputError("A visitor cannot be joined with itself.")
    other = visitors.get(connection, wanted.other, wanted.other_etag)
    if stay := links.seen_beside(connection, links.stays_of(connection, other.id), visitor.id):
        raise ConflictError(
            f"These are two people: the camera {stay.camera!r} saw both at once, "
            f"in the sighting {stay.id!r}. If that sighting is somebody else's, split it off first."
        )
    links.move(connection, visitor.id, visitor.id, Linking.DECIDED)
    links.announce(connection, links.move(connection, other.id, visitor.id, Linking.DECIDED))
    return visitors.get(connection, visitor.id)


def erase(connection: Connection, visitor: Visitor) -> None:
    """Deletes the visitor's sightings. The transaction must have called `removals.begin`."""
    state.note_erasure(connection)
    sightings.delete(connection, visitors.sighting_ids(connection, visitor.id))
    facts = {"subject_uid": None, "visitor": visitor.id}
    events.publish(connection, [NewEvent(EventType.ERASURE, facts)])


def unlink_near_misses(connection: Connection, uid: str) -> None:
    """Keeps a subject who is about to be erased from living on as a visitor.

    Their missed walks stay, since nobody knows that they are theirs. But no such walk is linked
    from now on, and a visitor that consists mostly of them is dissolved.
    """
    ranked = sightings.candidates.c
    lead = _all.result["evidence"].as_float() - _all.result["threshold"].as_float()
    near_misses = defaultdict(list)
    for sighting_id, visitor in connection.execute(
        select(_all.id, _all.visitor)
        .join_from(sightings.candidates, sightings.sightings)
        .where(ranked.subject_uid == uid, ranked.rank == 1, lead >= -NEAR_MISS)
        .where(_all.who_uid.is_(None), _all.reviewed_at.is_(None))
    ):
        near_misses[visitor].append(sighting_id)
    barred = near_misses.pop(None, [])
    for some in in_batches(list(near_misses)):
        sizes = select(_all.visitor, func.count()).where(_all.visitor.in_(some))
        for visitor, size in connection.execute(sizes.group_by(_all.visitor)).all():
            if 2 * len(near_misses[visitor]) > size:
                barred += visitors.sighting_ids(connection, visitor)
    links.unlink(connection, barred, Linking.BARRED)
