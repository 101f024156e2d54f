"""Routes for webhooks."""

from contextlib import suppress

from fastapi import APIRouter

from gaitway.documents.base import Label, Moment, Page
from gaitway.documents.events import IssuedWebhook, NewWebhook, Webhook
from gaitway.errors import UnavailableError
from gaitway.runtime.service import Shared
from gaitway.store import audit, webhooks
from gaitway.web.access import Admin
from gaitway.web.paging import Paging
from gaitway_matching.webhooks.addresses import allowed_addresses

router = APIRouter(tags=["webhooks"])


@router.post("/webhooks", status_code=201)
def create_webhook(caller: Admin, context: Shared, new: NewWebhook) -> IssuedWebhook:
    """Has later events posted to `url`, signed as Standard Webhooks describes.

    The body of each post is an event, with the schema that `GET /events` gives.
    """
    # A name that does not resolve yet is checked, as all are, before each delivery.
    with suppress(UnavailableError):
        allowed_addresses(new.url)
    with context.database.write() as connection:
        webhook = webhooks.create(connection, new)
        audit.record(connection, caller, "create-webhook", webhook=webhook.id, name=webhook.name)
    return webhook


@router.get("/webhooks")
def list_webhooks(_: Admin, context: Shared, paging: Paging) -> Page[Webhook]:
    """Lists webhooks, each with how many events are waiting and its last error."""
    with context.database.snapshot() as snapshot:
        found = webhooks.every(snapshot)
    return paging.page_of_all(found, lambda hook: (hook.created_at, hook.id), tuple[Moment, Label])


@router.delete("/webhooks/{webhook}", status_code=204)
def delete_webhook(caller: Admin, context: Shared, webhook: Label) -> None:
    with context.database.write() as connection:
        deleted = webhooks.delete(connection, webhook)
        audit.record(connection, caller, "delete-webhook", webhook=webhook, name=deleted.name)
