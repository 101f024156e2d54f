"""Gives sightings their visitor, and takes it away. A transaction first calls `begin`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, exists, select, true

from gaitway import limits
from gaitway.documents.events import EventType
from gaitway.store import events, visitors
from gaitway.store.events import HINDSIGHT, NewEvent
from gaitway.store.live_walks import live_walks
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import in_batches, now
from gaitway.store.sightings import sightings
from gaitway.store.who import Linking

GROUP_SIZE = 50
"""The linker compares a walk with this many of a visitor's latest sightings."""
LONGEST_WAIT = timedelta(seconds=30)
"""A stranger's alert waits no longer than this for their visitor."""

_LONGER_THAN_ANY_WALK = timedelta(seconds=2 * limits.LIVE_WALK_S)


class Stay(NamedTuple):
    """When a walker was in a camera's picture."""

    id: str
    camera: str
    started_at: datetime
    ended_at: datetime


@dataclass
class Group:
    """A visitor as the linker sees it. `walks` has the latest last."""

    walks: list[str] = field(default_factory=list)
    is_decided: bool = False


_all = sightings.c
_IS_WANTED = _all.id.in_(bindparam("ids", expanding=True))
_GROUPS = visitors.latest_sightings(_IS_WANTED, GROUP_SIZE, _all.id, _all.linking)
_STAYS = select(*_all[*Stay._fields]).where(_all.visitor == bindparam("visitor"))
_STAYS_BETWEEN = _STAYS.where(_all.started_at.between(bindparam("since"), bindparam("until")))
_NEW = select(_all.id).filter_by(linking=Linking.NEW)
_SET = sightings.update().where(_all.id == bindparam("sighting"))


def begin(connection: Connection) -> None:
    """Holds off erasures, retention, the linker and other changes to visitors until the commit."""
    hold(connection, Lock.SUBJECTS, shared=True)
    hold(connection, Lock.LINKS)


def any_waiting(connection: Connection) -> bool:
    waiting = select(_all.id).where(_all.linking.in_([Linking.NEW, Linking.WAITING]))
    return connection.scalar(waiting.order_by(_all.linking).limit(1)) is not None


def claim(connection: Connection, limit: int) -> list[Row[Any]]:
    """Locks sightings that await the linker: new ones in order, and then the latest of the rest.

    One whose walk has grown is left until it has been matched again.
    """
    has_grown = exists().where(live_walks.c.id == _all.id, live_walks.c.pending == true())
    query = select(*_all[*Stay._fields, "created_at", "visitor", "linking"]).where(~has_grown)
    query = query.with_for_update(skip_locked=True, key_share=True, of=sightings)
    new = query.filter_by(linking=Linking.NEW).order_by(_all.created_at, _all.started_at)
    rows = [*connection.execute(new.limit(limit))]
    rest = query.filter_by(linking=Linking.WAITING).order_by(_all.created_at.desc())
    return [*rows, *connection.execute(rest.limit(limit - len(rows)))]


def reopen(connection: Connection, count: int) -> None:
    """Has the linker look at the latest linked sightings again."""
    latest = select(_all.id).filter_by(linking=Linking.LINKED).order_by(_all.created_at.desc())
    change = sightings.update().where(_all.id.in_(latest.limit(count)))
    connection.execute(change.filter_by(linking=Linking.LINKED).values(linking=Linking.WAITING))


def groups_of(connection: Connection, ids: Sequence[str]) -> dict[str, Group]:
    """Returns the visitors that have any of these sightings."""
    groups: dict[str, Group] = {}
    for visitor, sighting_id, linking in connection.execute(_GROUPS, {"ids": ids}).all():
        group = groups.setdefault(visitor, Group())
        group.walks.append(sighting_id)
        group.is_decided |= linking == Linking.DECIDED
    return groups


def visitor_of(connection: Connection, sighting_id: str) -> str | None:
    visitor: str | None = connection.scalar(select(_all.visitor).filter_by(id=sighting_id))
    return visitor


def stays_of(connection: Connection, visitor: str) -> list[Stay]:
    return [Stay(*row) for row in connection.execute(_STAYS, {"visitor": visitor})]


def seen_beside(connection: Connection, stays: Collection[Stay], visitor: str) -> Stay | None:
    """Returns one of the stays during which the same camera also saw the visitor, if any."""
    since = min(stay.started_at for stay in stays) - _LONGER_THAN_ANY_WALK
    period = {"visitor": visitor, "since": since, "until": max(stay.ended_at for stay in stays)}
    theirs = {Stay(*row) for row in connection.execute(_STAYS_BETWEEN, period)}.difference(stays)
    # A sweep through time, which remembers on each side the stay that lasts the longest.
    last: dict[tuple[str, bool], Stay] = {}
    for stay in sorted([*stays, *theirs], key=lambda each: (each.started_at, each.ended_at)):
        is_theirs = stay in theirs
        if (other := last.get((stay.camera, not is_theirs))) and other.ended_at > stay.started_at:
            return other if is_theirs else stay
        side = stay.camera, is_theirs
        last[side] = max(stay, last.get(side, stay), key=lambda each: each.ended_at)
    return None


def assign(connection: Connection, sighting_id: str, visitor: str | None, state: Linking) -> None:
    connection.execute(_SET, {"sighting": sighting_id, "visitor": visitor, "linking": state})


def move(connection: Connection, visitor: str, to: str, state: Linking) -> Sequence[str]:
    """Gives all of a visitor's sightings to another, and returns their ids."""
    return _change(connection, _all.visitor == visitor, to, state)


def move_some(connection: Connection, ids: Sequence[str], to: str | None, state: Linking) -> None:
    for some in in_batches(ids):
        _change(connection, _all.id.in_(some), to, state)


def announce(connection: Connection, ids: Iterable[str], new: Collection[str] = ()) -> None:
    """Tells clients that sightings have another visitor. Only the `new` ones may raise alerts."""
    batch = [NewEvent(EventType.UPDATE, HINDSIGHT, each) for each in sorted(set(ids) - set(new))]
    events.publish(connection, batch + [NewEvent(EventType.UPDATE, {}, each) for each in new])


def unlink(connection: Connection, ids: Sequence[str], state: Linking) -> None:
    """Leaves sightings with no visitor. Alerts that were waiting for one go ahead."""
    for some in in_batches(ids):
        new = connection.scalars(_NEW.where(_all.id.in_(some))).all()
        move_some(connection, some, None, state)
        announce(connection, (), new)


def give_up_waiting(connection: Connection, limit: int) -> int:
    """Releases the alerts of sightings that have waited too long for a visitor, and counts them."""
    overdue = _NEW.where(_all.created_at < now() - LONGEST_WAIT).limit(limit)
    unlink(connection, ids := connection.scalars(overdue).all(), Linking.WAITING)
    return len(ids)


def dissolve(connection: Connection, limit: int) -> int:
    """Unlinks some sightings once linking is off, and returns how many."""
    new = connection.scalars(_NEW.limit(limit)).all()
    linked = select(_all.id).where(_all.visitor.is_not(None)).limit(limit - len(new))
    ids = [*new, *connection.scalars(linked)]
    unlink(connection, ids, Linking.WAITING)
    return len(ids)


def _change(
    connection: Connection, which: ColumnElement[bool], visitor: str | None, state: Linking
) -> Sequence[str]:
    # A review or a match may have named the sighting since the caller read it.
    change = sightings.update().where(which, _all.linking.is_not(None))
    change = change.values(visitor=visitor, linking=state)
    return connection.scalars(change.returning(_all.id)).all()
