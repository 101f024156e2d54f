"""The route that reads the audit log."""

from fastapi import APIRouter

from gaitway.documents.base import Label, Number, Page
from gaitway.documents.keys import AuditEntry
from gaitway.runtime.service import Shared
from gaitway.store import audit
from gaitway.web.access import Admin
from gaitway.web.paging import Paging
from gaitway.web.queries import STRICT_QUERY

router = APIRouter(tags=["audit"])


@router.get("/audit", dependencies=STRICT_QUERY)
def list_audit(
    _: Admin,
    context: Shared,
    paging: Paging,
    action: Label | None = None,
    key_id: Label | None = None,
    subject_uid: Label | None = None,
) -> Page[AuditEntry]:
    """The latest first."""
    wanted = {"action": action, "key_id": key_id, "subject_uid": subject_uid}
    with context.database.read() as connection:
        found = audit.latest(connection, paging.limit + 1, paging.after(Number), **wanted)
    return paging.page(found, lambda entry: entry.id)
