"""Rules, and sightings whose facts a test chooses, for the tests of alerts."""

import uuid
from datetime import timedelta

from gaitway.documents.events import EventType
from gaitway.recognition import Candidate, Result, Verdict
from gaitway.store import cursors, events, sightings, subjects, verdicts
from gaitway.store.live_walks import LiveWalk
from gaitway.store.schema import now
from tests.servers import wait_for
from tests.site import items, ok


def add_subjects(http, *ids):
    """Returns their uids."""
    return [ok(http.post("/subjects", json={"id": each}), 201)["uid"] for each in ids]


def add_rule(http, on="subject", name="the rule", **fields):
    return ok(http.post("/rules", json={"name": name, "on": on, **fields}), 201)["id"]


def passes(
    http,
    subject=None,
    cause="stranger",
    at=None,
    id=None,
    camera="lobby",
    direction=None,
    **columns,
):
    """Stores a sighting, or matches one again, and returns its id. `columns` are the linker's."""
    # Ahead of the clock, so that a slow machine makes no alert late.
    at = at or now() + timedelta(minutes=5)
    times = at, at + timedelta(seconds=1), now()
    id = id or uuid.uuid4().hex
    walk = LiveWalk(id, 1, camera, *times, 0, None, None, None, direction=direction)
    result = Result(Verdict.UNKNOWN, None, cause=cause)
    with http.context.database.write() as connection:
        uids = [subjects.uid_of(connection, subject)] if subject else []
        if subject:
            result = Result(Verdict.MATCH, subject, candidates=(Candidate(subject, None, 0, {}),))
        verdicts.record(connection, [verdicts.Judged(walk, verdicts.Ruling(result, uids))])
        _set(connection, id, {"linking": None} | columns)
    return id


def revise(http, sighting, data=None, **columns):
    """Changes a sighting's row with an `update` event, as the linker and a second look do."""
    with http.context.database.write() as connection:
        _set(connection, sighting, columns)
        event = events.NewEvent(EventType.UPDATE, data or {}, sighting_id=sighting)
        events.publish(connection, [event])


def caught_up(http, reader=cursors.RULES):
    def is_done():
        with http.context.database.read() as connection:
            return not cursors.is_behind(connection, reader)

    wait_for(is_done, f"the reader {reader}")


def alerts_of(http, **query):
    """The alerts, oldest first, once the rules have seen every event."""
    caught_up(http)
    found = items(http, "/alerts", limit=1000, **query)
    return sorted(found, key=lambda alert: alert["sighting"]["created_at"])


def alerted(http, rule):
    return [alert["sighting"]["id"] for alert in alerts_of(http, rule=rule)]


def logged(http, *types):
    """The entries of these types in the event log."""
    caught_up(http)
    with http.context.database.read() as connection:
        return [entry for entry in events.after(connection, 0)[0] if entry.type in types]


def _set(connection, sighting, columns):
    connection.execute(sightings.sightings.update().filter_by(id=sighting).values(columns))
