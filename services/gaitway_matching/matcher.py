"""Gives each live walk its one sighting."""

import logging
from functools import partial

from prometheus_client import Counter, Histogram
from sqlalchemy import Connection

from gaitway.errors import WALK_FAULTS, UnusableWalkError
from gaitway.recognition import Method, Signature, refused
from gaitway.runtime.replica import GalleryReplica, ReplicaSync
from gaitway.runtime.service import Context
from gaitway.store import held, live_walks, state, verdicts
from gaitway.store.live_walks import LiveWalk
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import now
from gaitway.store.verdicts import Judged, Ruling

log = logging.getLogger(__name__)

WALKS_AT_A_TIME = 64
CANDIDATES_KEPT = 5


class Matcher:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._sync = context.shared(ReplicaSync)
        self._sightings = Counter(
            "gaitway_sightings",
            "Live walks that were matched, by verdict and cause.",
            ["verdict", "cause"],
            registry=context.registry,
        )
        self._delay = Histogram(
            "gaitway_sighting_delay_seconds",
            "Time from a walk being closed to its sighting.",
            registry=context.registry,
        )

    def step(self) -> bool:
        with self._database.read() as connection:
            if not live_walks.any_pending(connection):
                return False
        # The walks that nodes kept during an upgrade would otherwise all stay `unknown`.
        if self._sync.ask(0, lambda replica: replica.awaits_refit):
            return False
        with self._database.write() as connection:
            # No subject can be erased from here to the commit, so no sighting outlives its subject.
            hold(connection, Lock.SUBJECTS, shared=True)
            walks = live_walks.claim(connection, WALKS_AT_A_TIME)
            revision = state.read(connection).revision
            batch = [self._judge(connection, revision, walk) for walk in walks]
            verdicts.record(connection, batch)
        for judged in batch:
            result = judged.ruling.result
            self._sightings.labels(result.verdict, result.cause or "").inc()
            self._delay.observe((now() - judged.walk.stored_at).total_seconds())
        return len(batch) == WALKS_AT_A_TIME

    def _judge(self, connection: Connection, revision: int, walk: LiveWalk) -> Judged:
        try:
            if walk.signature is None:
                raise UnusableWalkError(walk.reason or "", walk.cause or "other")
            signature = held.signature_of(connection, walk)
            ruling = self._sync.ask(revision, partial(ruling_on, signature))
            return Judged(walk, ruling, signature.quality)
        except UnusableWalkError as refusal:
            unusable = refused(refusal)
        except WALK_FAULTS:
            log.exception("A walk could not be matched.", extra={"walk": walk.id})
            reason = "Gaitway met a fault of its own on this walk; the server's log has it."
            unusable = refused(UnusableWalkError(reason, "fault"))
        stamped = self._sync.ask(revision, lambda replica: replica.stamp(unusable))
        return Judged(walk, Ruling(stamped))


def ruling_on(signature: Signature, replica: GalleryReplica) -> Ruling:
    result = replica.match([signature], Method.FUSED, CANDIDATES_KEPT)
    return Ruling(result, [replica.members[each.subject].uid for each in result.candidates])
