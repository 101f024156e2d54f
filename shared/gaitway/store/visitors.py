"""Reads visitors. A visitor has no row: it is an id that sightings share, and ends with them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, func, literal, select, tuple_

from gaitway.documents.visitors import SeenAt, Visitor, VisitorFilter, VisitorOrder, Waypoint
from gaitway.errors import NotFoundError
from gaitway.store import etags
from gaitway.store.live_walks import live_walks
from gaitway.store.schema import Instant
from gaitway.store.sightings import sightings
from gaitway.store.snapshots import snapshots

WAYPOINTS = 20

Rank = tuple[int, datetime, str]
"""A visitor's place in a list: its sightings if those count, when it was last seen, and its id."""

_all = sightings.c
_WAYPOINT = (
    _all.id.label("sighting"),
    *_all["camera", "started_at", "direction"],
    exists().where(live_walks.c.id == _all.id).label("has_frames"),
    exists().where(snapshots.c.walk_id == _all.id).label("has_snapshot"),
)


def get(connection: Connection, visitor: str, if_match: str | None = None) -> Visitor:
    for found in _described(connection, [visitor]):
        etags.require(if_match, found.etag, f"The visitor with the id {visitor!r}")
        return found
    raise NotFoundError(
        f"There is no visitor with the id {visitor!r}. "
        "It may have expired, or have been enrolled or joined to another."
    )


def ranked(
    snapshot: Connection, wanted: VisitorFilter, after: Rank | None, limit: int
) -> list[Visitor]:
    rank: list[ColumnElement[Any]] = [func.count(), func.max(_all.started_at), _all.visitor]
    # Ordering by the latest sighting leaves the count out of the sort key.
    first_key = 0 if wanted.order == VisitorOrder.SIGHTINGS else 1
    query = select(_all.visitor).where(_all.visitor.is_not(None)).group_by(_all.visitor)
    query = query.having(func.count() >= wanted.min_sightings)
    if wanted.camera is not None:
        there = select(_all.visitor).filter_by(camera=wanted.camera).correlate(None)
        query = query.where(_all.visitor.in_(there))
    if after:
        query = query.having(tuple_(*rank[first_key:]) < after[first_key:])
    query = query.order_by(*(column.desc() for column in rank[first_key:])).limit(limit)
    return _described(snapshot, snapshot.scalars(query).all())


def rank_of(visitor: Visitor) -> Rank:
    return visitor.sightings, visitor.last_seen, visitor.id


def sighting_ids(connection: Connection, visitor: str) -> Sequence[str]:
    """Returns the visitor's sightings, the latest first."""
    query = select(_all.id).filter_by(visitor=visitor).order_by(_all.started_at.desc())
    return connection.scalars(query).all()


def latest_sightings(
    of: ColumnElement[bool], count: int, *columns: Any
) -> Select[*tuple[Any, ...]]:
    """Selects the last `count` sightings, oldest first, of each visitor that `of` finds one of.

    The others are not read, as they would be by a window function. Equal times may add a few.
    """
    found = select(_all.visitor).where(of).distinct().subquery("found")
    own = sightings.alias("own")
    last = select(own.c.started_at).where(own.c.visitor == found.c.visitor)
    cutoff = last.order_by(own.c.started_at.desc()).offset(count - 1).limit(1).scalar_subquery()
    since = func.coalesce(cutoff, literal(datetime.fromtimestamp(0, UTC), Instant))
    is_recent = (_all.visitor == found.c.visitor) & (_all.started_at >= since)
    query = select(_all.visitor, *columns).join_from(found, sightings, is_recent)
    return query.order_by(_all.started_at, _all.id)


def _described(connection: Connection, ids: Sequence[str]) -> list[Visitor]:
    wanted = _all.visitor.in_(ids)
    cameras, times, ways = (
        defaultdict(list),
        defaultdict[str, list[datetime]](list),
        defaultdict(list),
    )
    span = func.min(_all.started_at), func.max(_all.started_at)
    for visitor, camera, count, *first_and_last in connection.execute(
        select(_all.visitor, _all.camera, func.count(), *span)
        .where(wanted)
        .group_by(_all.visitor, _all.camera)
        .order_by(func.count().desc(), _all.camera)
    ):
        cameras[visitor].append(SeenAt(camera=camera, sightings=count))
        times[visitor] += first_and_last
    for row in connection.execute(latest_sightings(wanted, WAYPOINTS, *_WAYPOINT)):
        ways[row.visitor].append(Waypoint.model_validate(row))
    found = [
        Visitor(
            id=visitor,
            sightings=sum(each.sightings for each in cameras[visitor]),
            first_seen=min(times[visitor]),
            last_seen=max(times[visitor]),
            cameras=cameras[visitor],
            way=ways[visitor][-WAYPOINTS:],
        )
        for visitor in ids
        if visitor in times
    ]
    for each in found:
        each.etag = etags.of(each)
    return found
