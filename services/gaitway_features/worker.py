"""Reads its share of the cameras, stores their walks, and only then acknowledges the frames."""

import logging
import secrets
import socket
import time
from contextlib import suppress

from gaitway.errors import UnavailableError
from gaitway.store import cameras
from gaitway.store.database import Database
from gaitway.streams.transport import Streams
from gaitway_features.assembly import SILENCE_S
from gaitway_features.camera import Camera
from gaitway_features.metrics import Metrics
from gaitway_features.storing import store

log = logging.getLogger(__name__)

LEASE_EVERY_S = 0.5
REPORT_EVERY_S = 2.0

_READ_WAIT_S = 0.2
_WALKS_PER_COMMIT = 100
_BEHIND_ENTRIES = 4
"""A read that gives fewer of a camera's entries has reached the end of its stream."""
_BUSY_ENTRIES = 250
"""While so many entries are handled, enough arrive for another step, so no pause is needed."""


class Worker:
    """Any step may fail while Redis or the database is down. The next one takes up its work."""

    def __init__(self, database: Database, streams: Streams, metrics: Metrics) -> None:
        self._database, self._metrics = database, metrics
        self._is_durable = streams.is_durable
        self._reader = streams.reader(f"{socket.gethostname()}-{secrets.token_hex(4)}")
        self._cameras: dict[str, Camera] = {}
        self._lease_due_s = self._report_due_s = self._read_s = self._listening_since_s = 0.0
        self._read_up_to_s = time.time()
        metrics.lag.set_function(lambda: max(0, time.time() - self._read_up_to_s))

    def step(self) -> bool:
        """Reads, stores and acknowledges once. Returns whether more is waiting."""
        # Nothing more is read, and no lease renewed, while the database refuses what is in hand.
        self._store()
        is_lease_due = time.monotonic() >= self._lease_due_s
        if is_lease_due:
            self._lease()
        read = self._read(_READ_WAIT_S)
        behind = {name for name, entries in read.items() if entries >= _BEHIND_ENTRIES}
        now_s = time.monotonic()
        if now_s - self._read_s > SILENCE_S:
            self._listening_since_s = now_s
        self._read_s = now_s
        # After an outage, cameras get time to send again before their silence counts.
        if is_lease_due and now_s - self._listening_since_s > SILENCE_S:
            for name in self._cameras.keys() - behind:
                self._cameras[name].closed += self._cameras[name].assembler.close_silent(now_s)
        self._store()
        self._acknowledge()
        if time.monotonic() >= self._report_due_s:
            self._report()
        return bool(behind) or sum(read.values()) >= _BUSY_ENTRIES

    def drain(self) -> None:
        """Leaves open walks to the next worker, or stores them if the streams are in memory."""
        try:
            if not self._is_durable:
                self._lease()
                while self._read(0):
                    self._store()
                for camera in self._cameras.values():
                    camera.closed += camera.assembler.close_silent(time.monotonic(), 0)
            self._store()
            self._acknowledge()
        finally:
            with suppress(UnavailableError):
                self._reader.leave()

    def _lease(self) -> None:
        names = self._reader.lease()
        self._lease_due_s = time.monotonic() + LEASE_EVERY_S
        if names != self._cameras.keys():
            log.debug("The worker's cameras have changed.", extra={"cameras": len(names)})
            self._cameras = {name: self._cameras.get(name) or Camera(name) for name in names}
            # Reporting at once lists a new camera no later than its first sighting.
            self._report_due_s = 0
        self._metrics.cameras.set(len(names))

    def _read(self, wait_s: float) -> dict[str, int]:
        """Returns how many entries each camera gave, of those that gave any."""
        read = {name: entries for name, entries in self._reader.read(wait_s).items() if entries}
        now_s = time.monotonic()
        for name, entries in read.items():
            self._metrics.frames.labels(name).inc(self._cameras[name].take(entries, now_s))
        oldest_s = (entries[0].received_s for entries in read.values())
        self._read_up_to_s = min(oldest_s, default=time.time())
        return {name: len(entries) for name, entries in read.items()}

    def _store(self) -> None:
        while waiting := [camera for camera in self._cameras.values() if camera.closed]:
            turn = waiting[:_WALKS_PER_COMMIT]
            outcomes = store(self._database, [camera.closed[0] for camera in turn])
            for camera, outcome in zip(turn, outcomes, strict=True):
                self._metrics.passages.labels(camera.closed.popleft().closing, outcome.name).inc()
                for walk, _ in outcome.walks:
                    self._metrics.walks.labels(walk.cause or "none").inc()
        for camera in self._cameras.values():
            if camera.rejections:
                self._store_rejections(camera)

    def _store_rejections(self, camera: Camera) -> None:
        with self._database.write() as connection:
            cameras.set_aside(connection, camera.rejections)
        facts = {"camera": camera.name, "entries": len(camera.rejections)}
        log.warning("Set aside: %s", camera.rejections[-1].reason, extra=facts)
        self._metrics.rejected.labels(camera.name).inc(len(camera.rejections))
        camera.rejections.clear()

    def _acknowledge(self) -> None:
        """If this fails the reader returns those entries again, and they are found to be stored."""
        settled = {name: ids for name, camera in self._cameras.items() if (ids := camera.settled())}
        if settled:
            self._reader.acknowledge(settled)

    def _report(self) -> None:
        self._report_due_s = time.monotonic() + REPORT_EVERY_S
        held = self._cameras.values()
        self._metrics.tracks.set(sum(len(camera.assembler.tracks) for camera in held))
        if healths := [health for camera in held if (health := camera.new_health())]:
            with self._database.write() as connection:
                cameras.report(connection, healths)
