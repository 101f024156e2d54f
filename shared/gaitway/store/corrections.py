"""What people decide about visitors: splitting, joining and erasing them."""

from sqlalchemy import Connection

from gaitway.documents.events import EventType
from gaitway.documents.visitors import Join, Split, Visitor
from gaitway.errors import ConflictError, InvalidInputError
from gaitway.store import events, links, sightings, state, visitors
from gaitway.store.events import NewEvent
from gaitway.store.schema import random_id
from gaitway.store.who import Linking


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
