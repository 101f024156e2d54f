"""Routes for the settings that can change while Gaitway runs."""

from fastapi import APIRouter

from gaitway.documents.policy import Policy
from gaitway.runtime.service import Shared
from gaitway.store import audit, policy, state
from gaitway.web.access import Admin, Viewer

router = APIRouter(tags=["settings"])


@router.get("/settings")
def get_settings(_: Viewer, context: Shared) -> Policy:
    with context.database.read() as connection:
        return policy.read(connection)


@router.patch("/settings")
def change_settings(caller: Admin, context: Shared, wanted: Policy) -> Policy:
    """What is left out stays as it is. The next match, on any replica, follows the change."""
    changes = wanted.model_dump(exclude_unset=True)
    with context.database.write() as connection:
        state.lock(connection)
        changed = policy.read(connection).model_copy(update=changes)
        policy.write(connection, changed)
        audit.record(connection, caller, "change-settings", **changes)
    return changed
