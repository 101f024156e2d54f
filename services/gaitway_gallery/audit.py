"""The route that reads the audit log."""

from typing import Annotated

from fastapi import APIRouter, Depends

from gaitway.documents.base import Number, Page
from gaitway.documents.keys import AuditEntry, AuditFilter
from gaitway.runtime.service import Shared
from gaitway.store import history
from gaitway.web.access import Admin
from gaitway.web.paging import Paging

router = APIRouter(tags=["audit"])


@router.get("/audit")
def list_audit(
    _: Admin, context: Shared, paging: Paging, wanted: Annotated[AuditFilter, Depends()]
) -> Page[AuditEntry]:
    """Lists entries, the latest first. `key_id` and `subject_uid` also take the start of an id."""
    with context.database.read() as connection:
        found = history.latest(connection, wanted, paging.after(Number), paging.limit + 1)
    return paging.page(found, lambda entry: entry.id)
