"""Routes for the settings that can change while Gaitway runs."""

from fastapi import APIRouter, Response

from gaitway.documents.policy import Policy
from gaitway.runtime.service import Shared
from gaitway.store import audit, etags, policy, state
from gaitway.web.access import Admin, Viewer
from gaitway.web.preconditions import IfMatch
from gaitway_gallery import retention

router = APIRouter(tags=["settings"])


@router.get("/settings")
def get_settings(_: Viewer, context: Shared, response: Response) -> Policy:
    with context.database.read() as connection:
        current = policy.read(connection)
    response.headers["ETag"] = etags.of(current)
    return current


@router.patch("/settings")
def change_settings(
    caller: Admin, context: Shared, wanted: Policy, response: Response, if_match: IfMatch = None
) -> Policy:
    """Changes only the settings that are given. The next match on any replica follows them."""
    changes = wanted.model_dump(exclude_unset=True)
    with context.database.write() as connection:
        state.lock(connection)
        current = policy.read(connection)
        etags.require(if_match, etags.of(current), "A setting")
        changed = current.model_copy(update=changes)
        policy.write(connection, changed)
        audit.record(connection, caller, "change-settings", **changes)
    if current.has_visitors:
        retention.dissolve_visitors(context.database)
    response.headers["ETag"] = etags.of(changed)
    return changed
