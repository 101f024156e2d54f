"""Routes for rules and alerts. The audit log never holds a rule's name, which may be a person's."""

from typing import Annotated

from fastapi import APIRouter, Depends
from sqlalchemy import Connection

from gaitway.documents.base import Label, Moment, Page
from gaitway.documents.rules import Alert, DraftRule, NewRule, Preview, Rule, RuleChange
from gaitway.runtime.service import Shared
from gaitway.store import alerts, audit, rules
from gaitway.store.alerts import AlertFilter
from gaitway.web.access import Admin, Viewer
from gaitway.web.paging import Paging
from gaitway_matching.rules.advice import Site, preview

router = APIRouter(tags=["alerts"])


@router.post("/rules", status_code=201)
def create_rule(caller: Admin, context: Shared, new: NewRule) -> Rule:
    """From now on, a sighting that meets all its conditions raises an `alert` event."""
    with context.database.write() as connection:
        rules.begin(connection)
        rule = rules.create(connection, new)
        audit.record(connection, caller, "create-rule", rule=rule.id, on=rule.on)
        return _with_status(connection, rule)[0]


@router.get("/rules")
def list_rules(_: Admin, context: Shared, paging: Paging) -> Page[Rule]:
    """The oldest first."""
    with context.database.snapshot() as snapshot:
        found = _with_status(snapshot, *rules.every(snapshot))
    return paging.page_of_all(found, lambda rule: (rule.created_at, rule.id), tuple[Moment, Label])


@router.post("/rules/preview")
def preview_draft_rule(_: Admin, context: Shared, draft: DraftRule) -> Preview:
    """How often this rule would have fired on the held sightings. Nothing is saved or sent."""
    with context.database.snapshot() as snapshot:
        return preview(snapshot, draft)


@router.get("/rules/{rule}")
def get_rule(_: Admin, context: Shared, rule: Label) -> Rule:
    with context.database.snapshot() as snapshot:
        return _with_status(snapshot, rules.get(snapshot, rule))[0]


@router.get("/rules/{rule}/preview")
def preview_rule(_: Admin, context: Shared, rule: Label) -> Preview:
    """How often the rule, as it is now, would have fired on the held sightings."""
    with context.database.snapshot() as snapshot:
        return preview(snapshot, rules.get(snapshot, rule))


@router.patch("/rules/{rule}")
def change_rule(caller: Admin, context: Shared, rule: Label, wanted: RuleChange) -> Rule:
    with context.database.write() as connection:
        rules.begin(connection)
        changed = rules.change(connection, rule, wanted)
        facts = {"fields": sorted(wanted.model_fields_set), "enabled": changed.enabled}
        audit.record(connection, caller, "change-rule", None, rule=rule, **facts)
        return _with_status(connection, changed)[0]


@router.delete("/rules/{rule}", status_code=204)
def delete_rule(caller: Admin, context: Shared, rule: Label) -> None:
    """Deletes the rule with its alerts. To keep those, set `enabled` to false instead."""
    with context.database.write() as connection:
        rules.begin(connection)
        rules.delete(connection, rule)
        audit.record(connection, caller, "delete-rule", rule=rule)


@router.get("/alerts")
def list_alerts(
    _: Viewer, context: Shared, paging: Paging, wanted: Annotated[AlertFilter, Depends()]
) -> Page[Alert]:
    """The newest first. An alert is held for as long as its sighting is."""
    before = paging.after(tuple[Moment, Label])
    with context.database.snapshot() as snapshot:
        found = alerts.latest(snapshot, wanted, before, paging.limit + 1)
    return paging.page(found, lambda alert: (alert.created_at, alert.id))


@router.get("/alerts/{alert}")
def get_alert(_: Viewer, context: Shared, alert: Label) -> Alert:
    with context.database.snapshot() as snapshot:
        return alerts.get(snapshot, alert)


def _with_status(connection: Connection, *found: Rule) -> tuple[Rule, ...]:
    site = Site(connection)
    for rule in found:
        rule.problem = site.problem_of(rule)
        rule.last_alert_at = alerts.last_raised_at(connection, rule.id)
    return found
