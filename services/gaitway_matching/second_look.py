"""Matches held `unknown` sightings again after an enrolment, off the request path.

A name that an earlier round gave is decided afresh too. Otherwise each enrolment would be one more
try for a stranger, and wrong names would pile up beyond the false-alarm rate.
"""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row

from gaitway.errors import WALK_FAULTS
from gaitway.linking import Seen
from gaitway.runtime.replica import ReplicaSync
from gaitway.runtime.service import Context
from gaitway.store import held, links, models, second_look, state, verdicts
from gaitway.store.locks import Lock, hold, try_to_hold
from gaitway.store.verdicts import Ruling
from gaitway_matching.matcher import ruling_on

log = logging.getLogger(__name__)

WALKS_AT_A_TIME = 200


class SecondLook:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._sync = context.shared(ReplicaSync)

    def step(self) -> None:
        """Does one batch, so that the job's pauses leave time for live walks."""
        with self._database.read() as connection:
            # Read before the check for a pending fit, so the model covers every change up to it.
            revision = state.read(connection).revision
            current = second_look.read(connection)
            is_due = second_look.is_due(connection, current)
            if not (is_due or current.place) or models.is_pending(connection):
                return
        if is_due:
            with self._database.write() as connection:
                # This waits for walks that are being matched, perhaps still by the old model.
                hold(connection, Lock.SUBJECTS)
                second_look.start(connection, revision)
        with self._database.snapshot() as snapshot:
            if try_to_hold(snapshot, Lock.SECOND_LOOK):
                self._carry_on(snapshot)

    def _carry_on(self, snapshot: Connection) -> None:
        current = second_look.read(snapshot)
        if current.place is None:
            return
        places = held.places_before(snapshot, current.place, WALKS_AT_A_TIME)
        # Nearly all stay as they are, which is found out before anything is locked.
        changing = self._changes(snapshot, [walk_id for _, walk_id in places])
        with self._database.write() as connection:
            links.begin(connection)
            verdicts.revise(connection, list(changing), partial(self._changes, connection))
            is_done = len(places) < WALKS_AT_A_TIME
            second_look.advance(connection, current, None if is_done else places[-1])

    def _changes(self, connection: Connection, ids: Sequence[str]) -> dict[str, Ruling]:
        revision = state.read(connection).revision
        before = second_look.open_questions(connection, ids)
        rulings = {
            walk.id: self._ruling(revision, walk) for walk in held.by_ids(connection, list(before))
        }
        return {id_: new for id_, new in rulings.items() if new and _is_news(before[id_], new)}

    def _ruling(self, revision: int, walk: Seen) -> Ruling | None:
        try:
            return self._sync.ask(revision, partial(ruling_on, walk.signature))
        except WALK_FAULTS:
            log.exception("A walk could not be matched again.", extra={"walk": walk.id})
            return None


def _is_news(before: Row[Any], ruling: Ruling) -> bool:
    """A stranger's new candidates are no news, or each enrolment would rewrite every sighting."""
    if ruling.subject_uid != before.subject_uid:
        return True
    return ruling.is_near_miss and ruling.candidate_uids[0] != before.first_uid
