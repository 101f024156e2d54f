"""Simulated strangers who pass the cameras of a running site."""

from datetime import timedelta
from itertools import count

from sqlalchemy import select

from gaitway.store.schema import now
from gaitway.store.sightings import sightings
from tests.servers import wait_for
from tests.site import hand_over, items, live_walk, ok, walk_of

_STARTED = now() - timedelta(hours=6)
_turns = count()


def moment():
    """A walk's times, later than all before."""
    start = _STARTED + timedelta(seconds=10 * next(_turns))
    return {"started_at": start, "ended_at": start + timedelta(seconds=3)}


def walk_past(http, *people, takes=(0, 1, 2), **facts):
    """Each person's sightings, once all are made. Their takes pass `door` and `hall` in turn."""
    walks = {person: [] for person in people}
    for take in takes:
        for person in people:
            usual = moment() | {"camera": ("door", "hall")[take % 2]}
            walks[person].append(live_walk(walk_of(person, take), **usual | facts))
    hand_over(http, *(walk for own in walks.values() for walk in own))
    ids = [[walk.id for walk, _ in own] for own in walks.values()]
    wait_for(lambda: _stored(http).keys() >= {id_ for own in ids for id_ in own}, "the sightings")
    return ids


def seen(http):
    return {each["id"]: each for each in items(http, "/sightings", limit=1000)}


def switch(http, is_on=True):
    ok(http.patch("/settings", json={"link_visitors": is_on}))


def visitors_of(http, ids):
    """These sightings' visitors, once each has one."""
    wait_for(lambda: all(map(_stored(http).get, ids)), "the visitors")
    now_seen = seen(http)
    return [now_seen[id_]["visitor"] for id_ in ids]


def visitor_of(http, ids):
    [visitor] = set(visitors_of(http, ids))
    return visitor


def linked(http, *people, **options):
    """Each person's visitor and sightings. Linking is turned on last, so there is one fit."""
    walks = walk_past(http, *people, **options)
    switch(http)
    return [(visitor_of(http, ids), ids) for ids in walks]


def _stored(http):
    """Each sighting's visitor. Polling the store costs far less than polling the API."""
    with http.context.database.read() as connection:
        return dict(connection.execute(select(sightings.c.id, sightings.c.visitor)).all())
