"""Fits the model again after the gallery has changed, off the request path."""

import logging
import time

from prometheus_client import Histogram

from gaitway.runtime.replica import ReplicaSync
from gaitway.runtime.service import Context
from gaitway.store import models, remeasuring, state, subjects
from gaitway.store.locks import Lock, try_to_hold
from gaitway.store.schema import now
from gaitway.store.state import State

log = logging.getLogger(__name__)

# A fit waits for a pause in the changes, so that a bulk enrolment is fitted once. The pause grows
# with the gallery: each new model has every replica build its index anew, and matters less.
QUIET_S = 0.4
QUIET_S_PER_SUBJECT = 0.001
LONGEST_QUIET_S = 60
QUIETS_TO_WAIT_AT_MOST = 20
REST_AFTER_A_FAILURE_S = 10

MEASURED_AT_A_TIME = 50
WALKS_BETWEEN_LOG_LINES = 500


class Fitter:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._sync = context.shared(ReplicaSync)
        self._settled_at_s = self._not_before_s = time.monotonic()
        self._seconds = Histogram(
            "gaitway_fit_seconds", "Time that a fit took.", registry=context.registry
        )

    def step(self) -> bool:
        if self._measure_outdated_walks():
            return True
        with self._database.read() as connection:
            current = state.read(connection)
        if not current.is_fit_due:
            self._settled_at_s = time.monotonic()
        elif time.monotonic() >= self._not_before_s and self._has_waited_enough(current):
            # A fit that fails is costly, and is likely to fail again.
            self._not_before_s = time.monotonic() + REST_AFTER_A_FAILURE_S
            self._fit()
            self._settled_at_s = self._not_before_s = time.monotonic()
        return False

    def _has_waited_enough(self, current: State) -> bool:
        subjects = self._sync.ask(0, lambda replica: len(replica.members))
        quiet_s = min(QUIET_S + subjects * QUIET_S_PER_SUBJECT, LONGEST_QUIET_S)
        is_quiet = (now() - current.walks_changed_at).total_seconds() >= quiet_s
        return is_quiet or time.monotonic() - self._settled_at_s >= quiet_s * QUIETS_TO_WAIT_AT_MOST

    def _fit(self) -> None:
        with self._database.snapshot(long=True) as snapshot:
            if not try_to_hold(snapshot, Lock.FIT):
                return
            fitted_on = state.read(snapshot)
            fitted = models.fit_gallery(snapshot, self._keep_samples)
            with self._database.write() as connection:
                state.lock(connection)
                # Another replica, or a restore, may have published since the snapshot was taken.
                if state.read(connection).fitted_revision >= fitted_on.walks_revision:
                    return
                if not models.renew(connection, fitted, fitted_on.walks_revision):
                    models.publish(connection, fitted, fitted_on.walks_revision)
        self._database.scrub()
        self._seconds.observe(fitted.fit_s)
        log.info("Fitted the model.", extra={"walks": fitted.walks, "seconds": fitted.fit_s})

    def _keep_samples(self, walk_id: str, samples: bytes) -> None:
        with self._database.write() as connection:
            remeasuring.keep_samples(connection, walk_id, samples)

    def _measure_outdated_walks(self) -> bool:
        """Measures some walks that an earlier release stored, and returns whether it found any."""
        with self._database.read() as connection:
            ids = remeasuring.outdated(connection, MEASURED_AT_A_TIME)
            measured = [remeasuring.measured_again(connection, walk_id) for walk_id in ids]
        if not measured:
            return False
        with self._database.write() as connection:
            state.advance(connection, walks_changed=True)
            for walk in filter(None, measured):
                remeasuring.update(connection, walk)
                if "signature" in walk.columns:
                    subjects.note_changed_walks(connection, walk.subject_uid)
            left = remeasuring.count_outdated(connection)
        if left % WALKS_BETWEEN_LOG_LINES < MEASURED_AT_A_TIME:
            log.info("Measuring an earlier release's walks again.", extra={"walks_left": left})
        return True
