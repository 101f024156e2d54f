"""A dead camera must not look like an empty corridor."""

import time
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta

from fastapi import APIRouter
from prometheus_client import Gauge

from gaitway.documents.base import CameraName, Page
from gaitway.documents.cameras import Camera, RejectedEntry
from gaitway.documents.events import EventType
from gaitway.errors import NotFoundError
from gaitway.recognition.results import Verdict
from gaitway.store import audit, cameras, counts, events, keys
from gaitway.store.cameras import Health
from gaitway.store.events import NewEvent
from gaitway.store.schema import now
from gaitway.web.access import Admin, Operator, Viewer
from gaitway.web.follower import Follower
from gaitway.web.paging import Paging
from gaitway.web.service import Context, Shared

router = APIRouter(tags=["cameras"])

NEVER_HEARD = "It has a key, and has never sent anything."


@router.get("/cameras")
def list_cameras(_: Viewer, context: Shared, paging: Paging) -> Page[Camera]:
    """Each camera that has been heard or has a key, by name."""
    with context.database.read() as connection:
        heard = cameras.every(connection)
        outcomes = counts.by_camera(connection, now() - timedelta(hours=24))
        keyed = {key.camera for key in keys.in_use(connection) if key.camera}
    subjects = context.shared(Follower).subjects_by_kind()
    found = {name: Camera(name=name, online=False, problem=NEVER_HEARD) for name in keyed}
    for health, _announced in heard:
        problem = problem_of(health, context.settings.camera_offline_s)
        found[health.name] = _described(health, problem, outcomes[health.name], subjects)
    return paging.page_of_all([found[name] for name in sorted(found)], lambda c: c.name, str)


@router.delete("/cameras/{name}", status_code=204)
def forget_camera(caller: Admin, context: Shared, name: CameraName) -> None:
    """Takes a retired camera off the list. Its sightings stay, and its key must be revoked too."""
    with context.database.write() as connection:
        if not cameras.forget(connection, name):
            raise NotFoundError(f"No camera named {name} has been heard.")
        audit.record(connection, caller, "forget-camera", camera=name)


@router.get("/cameras/{name}/rejected")
def list_rejected_entries(_: Operator, context: Shared, name: CameraName) -> Page[RejectedEntry]:
    """The last day's malformed entries in the camera's Redis stream: the newest 100."""
    with context.database.read() as connection:
        found = cameras.rejections_of(connection, name)
    return Page(items=[RejectedEntry(**vars(each), head_hex=each.head.hex()) for each in found])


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
        self._online = Gauge(
            "gaitway_camera_online", "1 or 0.", ["camera"], registry=context.registry
        )

    def step(self) -> None:
        since_s, self._watching_since_s = self._watching_since_s or time.monotonic(), None
        with self._database.read() as connection:
            heard = cameras.every(connection)
        self._watching_since_s = since_s
        # After a start or an outage of the database, cameras get time to be heard again.
        may_blame = time.monotonic() - since_s > self._offline_s
        self._online.clear()
        news = {}
        for health, announced_online in heard:
            problem = problem_of(health, self._offline_s)
            self._online.labels(health.name).set(problem is None)
            is_sure = may_blame or problem in (None, health.problem)
            if is_sure and announced_online != (problem is None):
                news[health.name] = problem
        if news:
            self._announce(news)

    def _announce(self, problems: Mapping[str, str | None]) -> None:
        with self._database.write() as connection:
            well = [name for name, problem in problems.items() if problem is None]
            back = cameras.announce(connection, well, online=True)
            gone = cameras.announce(connection, problems.keys() - well, online=False)
            news = [NewEvent(EventType.CAMERA_ONLINE, {"camera": name}) for name in back] + [
                NewEvent(EventType.CAMERA_OFFLINE, {"camera": name, "problem": problems[name]})
                for name in gone
            ]
            events.publish(connection, news)


def _described(
    health: Health, problem: str | None, outcomes: Counter[str], subjects: Mapping[str, int]
) -> Camera:
    walks = sum(outcomes[verdict] for verdict in Verdict)
    return Camera(
        **vars(health) | {"problem": problem, "fps": None if problem else health.fps},
        online=problem is None,
        recognisable_subjects=max((subjects.get(kind, 0) for kind in health.kinds), default=0),
        walks=walks,
        unusable_share=outcomes[Verdict.UNUSABLE] / walks if walks else None,
    )
