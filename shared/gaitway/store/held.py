"""Reads the signatures that are still held of sightings' walks, for searching and linking."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, false, select, tuple_

from gaitway.documents.events import EventType
from gaitway.errors import UnusableWalkError
from gaitway.linking import Seen
from gaitway.recognition import SIGNATURE_VERSION, Method, Signature, measure
from gaitway.store.events import events
from gaitway.store.live_walks import LiveWalk, frames, live_walks
from gaitway.store.schema import in_batches
from gaitway.walk import Walk

Place = tuple[datetime, str]
"""A walk's place among the held ones: when it was stored, and its id."""

_walks = live_walks.c
_IS_MATCHED = _walks.pending == false()
_SEEN = select(
    *_walks["id", "camera", "started_at", "ended_at", "signature", "signature_version"]
).where(_walks.signature.is_not(None))
_IS_WANTED = _walks.id.in_(bindparam("ids", expanding=True))
_SEEN_BY_ID = _SEEN.where(_IS_WANTED).order_by(_walks.stored_at)
_HELD_IDS = select(_walks.id).where(_IS_WANTED)


def newest(snapshot: Connection, count: int, *, oldest_first: bool = False) -> Iterator[Seen]:
    """Streams the last `count` walks that were matched."""
    latest = select(_walks.stored_at).where(_IS_MATCHED).order_by(_walks.stored_at.desc())
    query = _SEEN.where(_IS_MATCHED).execution_options(yield_per=500)
    if since := snapshot.scalar(latest.offset(count - 1).limit(1)):
        query = query.where(_walks.stored_at >= since)
    order = _walks.stored_at if oldest_first else _walks.stored_at.desc()
    return _seen(snapshot, query.order_by(order))


def by_ids(connection: Connection, ids: Sequence[str]) -> list[Seen]:
    """Returns those of the walks that are held and usable."""
    return [walk for some in in_batches(ids) for walk in _seen(connection, _SEEN_BY_ID, ids=some)]


def matched_between(connection: Connection, after_event: int, last_event: int) -> list[Seen]:
    """Returns the walks whose sightings these events made or extended."""
    is_news = (events.c.type == EventType.SIGHTING) | (_walks.revision > 1)
    query = _SEEN.join_from(live_walks, events, events.c.sighting_id == _walks.id)
    query = query.where(events.c.id > after_event, events.c.id <= last_event, is_news)
    return list(_seen(connection, query.order_by(events.c.id)))


def gone(connection: Connection, ids: Sequence[str]) -> set[str]:
    """Returns those of the walks that have expired or been erased."""
    batches = (connection.scalars(_HELD_IDS, {"ids": some}).all() for some in in_batches(ids))
    return set(ids).difference(*batches)


def places_before(connection: Connection, place: Place, limit: int) -> list[Place]:
    """Pages through the matched walks, the newest first."""
    key = _walks.stored_at, _walks.id
    query = select(*key).where(_IS_MATCHED, _walks.stored_at <= place[0], tuple_(*key) < place)
    rows = connection.execute(query.order_by(*(column.desc() for column in key)).limit(limit))
    return [(row.stored_at, row.id) for row in rows]


def signature_of(connection: Connection, walk: LiveWalk | Row[Any]) -> Signature:
    """Returns a usable walk's signature at its camera. Another release's walk is measured again."""
    assert walk.signature is not None
    if walk.signature_version == SIGNATURE_VERSION:
        return Signature.from_bytes(walk.signature).at(walk.camera)
    return measure(frames(connection, walk.id) or Walk(), [Method.FUSED]).at(walk.camera)


def _seen(connection: Connection, query: Select[Any], **parameters: object) -> Iterator[Seen]:
    with connection.execute(query, parameters) as rows:
        for row in rows:
            with suppress(UnusableWalkError):
                times_s = row.started_at.timestamp(), row.ended_at.timestamp()
                yield Seen(row.id, signature_of(connection, row), *times_s)
