"""Deletes what has been kept for long enough."""

from datetime import timedelta

from gaitway.store import audit, events, links, live_walks, policy, removals, sightings, subjects
from gaitway.store.database import Database
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import now

ROWS_AT_A_TIME = 500


def erase_expired(database: Database) -> bool:
    """Erases one expired subject, and returns whether there was one."""
    with database.read() as connection:
        if subjects.first_expired(connection) is None:
            return False
    with database.write() as connection:
        removals.begin(connection)
        if uid := subjects.first_expired(connection):
            removals.erase(connection, uid)
            audit.record(connection, None, "erase", uid, cause="expired")
    database.scrub()
    return True


def dissolve_visitors(database: Database) -> None:
    """Removes every link, unless linking is on. After a crash or a restore, `sweep` does."""
    while True:
        with database.write() as connection:
            links.begin(connection)
            is_on = policy.read(connection).has_visitors
            if is_on or links.dissolve(connection, ROWS_AT_A_TIME) < ROWS_AT_A_TIME:
                return


def sweep(database: Database) -> bool:
    """Deletes one batch of expired rows, and returns whether more may be waiting."""
    with database.write() as connection:
        links.begin(connection)
        hold(connection, Lock.RETENTION)
        kept = policy.read(connection)
        oldest = now() - timedelta(days=kept.sightings_days)
        oldest_passer_by = now() - kept.passers_by_span
        oldest_frames = now() - timedelta(hours=kept.frames_hours)
        tidy_links = links.give_up_waiting if kept.has_visitors else links.dissolve
        deleted = [
            live_walks.delete_before(connection, oldest_frames, ROWS_AT_A_TIME),
            sightings.expire(connection, oldest_passer_by, ROWS_AT_A_TIME, only_passers_by=True),
            sightings.expire(connection, oldest, ROWS_AT_A_TIME, only_passers_by=False),
            events.expire(connection, oldest, ROWS_AT_A_TIME),
            tidy_links(connection, ROWS_AT_A_TIME),
        ]
    if ROWS_AT_A_TIME in deleted:
        return True
    database.scrub()
    return False
