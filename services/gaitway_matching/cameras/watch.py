"""Notices cameras that go offline, so that one is not mistaken for an empty corridor."""

import time
from collections.abc import Mapping
from datetime import timedelta

from prometheus_client import Gauge

from gaitway.documents.events import EventType
from gaitway.runtime.service import Context
from gaitway.store import cameras, events
from gaitway.store.cameras import Health
from gaitway.store.events import NewEvent
from gaitway.store.schema import now


def problem_of(health: Health, offline_s: float) -> str | None:
    if now() - health.heard_at > timedelta(seconds=offline_s):
        return "Nothing comes from it: its agent, the network or every feature worker is down."
    return health.problem or None


class Watch:
    """Raises an event when a camera goes offline or comes online: once, among all replicas."""

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._offline_s = context.settings.camera_offline_s
        self._watching_since_s: float | None = None
        self._names: set[str] = set()
        self._online = Gauge(
            "gaitway_camera_online", "1 or 0.", ["camera"], registry=context.registry
        )

    def step(self) -> None:
        since_s, self._watching_since_s = self._watching_since_s or time.monotonic(), None
        with self._database.read() as connection:
            heard = cameras.every(connection)
        self._watching_since_s = since_s
        # After a start or an outage of the database, cameras get time to be heard again.
        grace_is_over = time.monotonic() - since_s > self._offline_s
        names = {health.name for health, _ in heard}
        for forgotten in self._names - names:
            self._online.remove(forgotten)
        self._names, changes = names, {}
        for health, announced_online in heard:
            problem = problem_of(health, self._offline_s)
            self._online.labels(health.name).set(problem is None)
            is_sure = grace_is_over or problem in (None, health.problem)
            if is_sure and announced_online != (problem is None):
                changes[health.name] = problem
        if changes:
            self._announce(changes)

    def _announce(self, problems: Mapping[str, str | None]) -> None:
        with self._database.write() as connection:
            online = [name for name, problem in problems.items() if problem is None]
            back = cameras.announce(connection, online, online=True)
            gone = cameras.announce(connection, problems.keys() - online, online=False)
            changes = [NewEvent(EventType.CAMERA_ONLINE, {"camera": name}) for name in back] + [
                NewEvent(EventType.CAMERA_OFFLINE, {"camera": name, "problem": problems[name]})
                for name in gone
            ]
            events.publish(connection, changes)
