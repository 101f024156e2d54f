"""Routes for the health of cameras."""

from collections import Counter
from collections.abc import Mapping
from datetime import timedelta

from fastapi import APIRouter

from gaitway.documents.base import CameraName, Page
from gaitway.documents.cameras import Camera, RejectedEntry
from gaitway.errors import NotFoundError
from gaitway.runtime.replica import ReplicaSync
from gaitway.runtime.service import Shared
from gaitway.store import audit, cameras, counts, keys
from gaitway.store.cameras import Health
from gaitway.store.schema import now
from gaitway.web.access import Admin, Operator, Viewer
from gaitway.web.paging import Paging
from gaitway_matching.cameras.watch import problem_of

router = APIRouter(tags=["cameras"])

NEVER_HEARD = "It has a key, and has never sent anything."


@router.get("/cameras")
def list_cameras(_: Viewer, context: Shared, paging: Paging) -> Page[Camera]:
    """Each camera that has been heard or has a key, by name."""
    with context.database.read() as connection:
        heard = cameras.every(connection)
        outcomes = counts.by_camera(connection, now() - timedelta(hours=24))
        keyed = {name for key in keys.in_use(connection) for name in keys.cameras_of(key)}
    subjects = context.shared(ReplicaSync).subjects_by_kind()
    found = {name: Camera(name=name, online=False, problem=NEVER_HEARD) for name in keyed}
    for health, _announced in heard:
        problem = problem_of(health, context.settings.camera_offline_s)
        found[health.name] = _describe(health, problem, outcomes[health.name], subjects)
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


def _describe(
    health: Health, problem: str | None, outcomes: Counter[str], subjects: Mapping[str, int]
) -> Camera:
    traffic = counts.traffic(outcomes)
    return Camera(
        **vars(health) | {"problem": problem, "fps": None if problem else health.fps},
        online=problem is None,
        recognisable_subjects=max((subjects.get(kind, 0) for kind in health.kinds), default=0),
        walks=traffic.total,
        unusable_share=traffic.unusable / traffic.total if traffic.total else None,
    )
