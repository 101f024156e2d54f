"""Keeps a process's index of held walks in step with the store.

The index and its model are made of passers-by, so they live in memory only, and only while visitors
are linked or somebody searches. A walk that is deleted leaves both.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from math import inf

from prometheus_client import Gauge
from sqlalchemy import Connection

from gaitway import linking
from gaitway.errors import UnavailableError
from gaitway.linking import LinkIndex, LinkModel
from gaitway.measured import Pass
from gaitway.recognition import measure_enrolled
from gaitway.runtime.service import Context, Job
from gaitway.store import events, held, live_walks, policy, state

log = logging.getLogger(__name__)

KEPT_AFTER_A_SEARCH_S = 600
BUILD_WAIT_S = 30
CHECKED_AT_A_TIME, MOST_PARTS = 500, 20
"""A large index is checked for deleted walks in larger parts, so that a round takes no longer."""
LEAST_FITTED_WALKS = 16
RESTS_PER_BUILD = 10
"""Building takes a tenth of the time at most, except after an erasure and on a new site."""
REST_AFTER_A_FAILURE_S = 10


@dataclass
class _Build:
    """An index with its model.

    last_event: the walks of all events up to this one have been put.
    erased_at: the last erasure before the model was fitted.
    has_lost_walks: a walk that shaped the model has been deleted.
    """

    model: LinkModel
    index: LinkIndex
    last_event: int
    erased_at: datetime | None
    has_lost_walks: bool = False

    def catch_up(self, connection: Connection) -> None:
        if (latest := events.latest_id(connection)) > self.last_event:
            self.index.put(held.matched_between(connection, self.last_event, latest))
            self.last_event = latest

    @property
    def is_outgrown(self) -> bool:
        return self.model.is_outgrown(self.index)

    @property
    def is_ready(self) -> bool:
        """A model that the index has outgrown is used only if it was fitted on enough walks."""
        if not self.is_outgrown:
            return True
        knows_all_kinds = self.model.fitted.keys() >= self.index.counts().keys()
        enough = LEAST_FITTED_WALKS if knows_all_kinds else linking.MOST_FITTED
        return len(self.model.seen) >= enough


class HeldIndex:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._build: _Build | None = None
        self._turn = threading.Condition()
        self._searched_at_s = self._failed_at_s = self._rest_until_s = -inf
        self._unchecked: list[list[str]] = []
        self.jobs = [
            Job("index held walks", self._renew, 0.25),
            Job("drop deleted walks from the index", self._drop_deleted, 0.5),
        ]
        walks = Gauge("gaitway_held_walks", "Walks indexed for search.", registry=context.registry)
        walks.set_function(lambda: len(build.index) if (build := self._build) else 0)

    def fitted_walks(self) -> int | None:
        """Returns how many walks shaped the model, or None while there is none fit for use."""
        with self._turn:
            return len(self._build.model.seen) if self._build and self._build.is_ready else None

    @contextmanager
    def current(self, connection: Connection) -> Iterator[LinkIndex | None]:
        """Lends the index, with every walk that the connection sees. It is None until ready."""
        with self._turn:
            if self._build:
                self._build.catch_up(connection)
            yield self._build.index if self._build and self._build.is_ready else None

    @contextmanager
    def awaited(self) -> Iterator[tuple[Connection, LinkIndex]]:
        """Lends the index to a search, with a connection. The first search has it built."""
        self._searched_at_s = time.monotonic()
        deadline_s = self._searched_at_s + BUILD_WAIT_S
        while True:
            with self._database.read() as connection, self.current(connection) as index:
                if index is not None:
                    yield connection, index
                    return
            with self._turn:
                if not self._turn.wait_for(self._is_ready, deadline_s - time.monotonic()):
                    raise UnavailableError("The held walks are being indexed. Try again shortly.")

    def _is_ready(self) -> bool:
        return self._build is not None and self._build.is_ready

    def _renew(self) -> None:
        now_s = time.monotonic()
        with self._database.read() as connection:
            was_searched = now_s < self._searched_at_s + KEPT_AFTER_A_SEARCH_S
            if not (was_searched or policy.read(connection).is_linking):
                self._forget()
                return
            with self._turn:
                is_due = self._is_due(connection, now_s)
        if is_due and now_s > self._failed_at_s + REST_AFTER_A_FAILURE_S:
            try:
                self._replace()
            except Exception:
                self._failed_at_s = time.monotonic()
                # A model must not outlive its walks merely because its successor cannot be made.
                if self._build and self._build.has_lost_walks:
                    self._forget()
                raise

    def _forget(self) -> None:
        with self._turn:
            self._build, self._unchecked = None, []

    def _is_due(self, connection: Connection, now_s: float) -> bool:
        if (build := self._build) is None:
            return True
        build.catch_up(connection)
        is_rested = now_s > self._rest_until_s
        if build.has_lost_walks and (
            is_rested or state.read(connection).erased_at != build.erased_at
        ):
            return True
        is_new = len(build.model.seen) < linking.MOST_FITTED
        return build.is_outgrown and (is_rested or is_new)

    def _replace(self) -> None:
        """Builds a new index while the old one goes on answering."""
        started_s = time.monotonic()
        with self._database.snapshot(long=True) as snapshot:
            build = _built(snapshot)
        with self._database.read() as connection:
            build.catch_up(connection)
        with self._turn:
            self._build, self._unchecked = build, []
            self._turn.notify_all()
        took_s = time.monotonic() - started_s
        self._rest_until_s = started_s + RESTS_PER_BUILD * took_s
        facts = {"walks": len(build.index), "seconds": round(took_s, 1)}
        log.info("Indexed the held walks.", extra=facts)

    def _drop_deleted(self) -> None:
        """Deletions leave no trace to follow, so the index is checked, a part at a time."""
        with self._turn:
            if (build := self._build) is None:
                return
            if not self._unchecked:
                ids = list(build.index)
                parts = min(len(ids) // CHECKED_AT_A_TIME + 1, MOST_PARTS)
                self._unchecked = [ids[first::parts] for first in range(parts)]
            part = self._unchecked.pop()
        with self._database.read() as connection:
            gone = held.gone(connection, list(build.model.seen.union(part)))
        with self._turn:
            build.index.remove(gone)
            build.has_lost_walks |= not gone.isdisjoint(build.model.seen)


def _built(snapshot: Connection) -> _Build:
    """The model is fitted on the newest walks, which are the last to expire."""
    last_event, erased_at = events.latest_id(snapshot), state.read(snapshot).erased_at
    model = linking.fit(
        Pass(walk.id, walk.signature, partial(_samples, snapshot, walk.id))
        for walk in held.newest(snapshot, linking.MOST_HELD)
    )
    index = LinkIndex(model)
    index.put(held.newest(snapshot, linking.MOST_HELD, oldest_first=True))
    return _Build(model, index, last_event, erased_at)


def _samples(snapshot: Connection, walk_id: str) -> bytes:
    frames = live_walks.frames(snapshot, walk_id)
    assert frames is not None
    return measure_enrolled(frames)[1]
