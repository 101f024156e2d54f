"""Follows the event log, raises the rules' alerts, and follows up those that are corrected."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any

from prometheus_client import Counter
from sqlalchemy import Connection, Row

from gaitway.documents.events import EventType
from gaitway.runtime.service import Context
from gaitway.store import alerts, cursors, events, policy, removals, rules
from gaitway.store.alerts import SightingFacts
from gaitway.store.events import Entry, NewEvent
from gaitway.store.rules import Conditions, StoredRule
from gaitway.store.who import Linking
from gaitway_matching.rules.firing import fits, without_repeats

STILL_NEWS = timedelta(hours=1)
"""For this long after a sighting was made, a review of it can raise an alert."""


class Alerting:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._events = Counter(
            "gaitway_alerts", "Alerts and follow-ups.", ["type"], registry=context.registry
        )

    def step(self) -> bool:
        return cursors.follow(self._database, cursors.RULES, self._handle)

    def _handle(self, connection: Connection, entries: Sequence[Entry]) -> None:
        entries = [entry for entry in entries if entry.sighting_id and not entry.rule_id]
        if not (entries and (every := {rule.id: rule for rule in rules.stored(connection)})):
            return
        ids = {entry.sighting_id for entry in entries}
        walks = {walk.id: walk for walk in alerts.seen(connection, ids)}
        raised = alerts.rows_on(connection, walks)
        outgoing = [
            follow_up
            for alert in raised
            for follow_up in _follow_up(
                connection, alert, every[alert.rule_id].conditions, walks[alert.sighting_id]
            )
        ]
        news = _news(entries, walks)
        if not policy.read(connection).keeps_passers_by:
            # One that has lost its name is still stored, but only for its follow-ups.
            news = [walk for walk in news if walk.who_uid]
        done = {(alert.rule_id, alert.sighting_id) for alert in raised}
        fired = [
            (rule.id, walk)
            for rule in every.values()
            for walk in _firing(connection, rule, news, done)
        ]
        outgoing += alerts.add(connection, sorted(fired, key=lambda pair: pair[1].started_at))
        events.publish(connection, outgoing)
        for event in outgoing:
            self._events.labels(event.type).inc()


def _news(entries: Sequence[Entry], walks: Mapping[str, SightingFacts]) -> list[SightingFacts]:
    """Returns the walks that may raise alerts. Looking back over held sightings raises none."""
    fresh = {
        entry.sighting_id
        for entry in entries
        if (walk := walks.get(entry.sighting_id))
        and not events.is_hindsight(entry)
        and (entry.type != EventType.REVIEW or entry.at - walk.created_at < STILL_NEWS)
    }
    # A walk that awaits its visitor gets another event once it is linked.
    return [walk for walk in walks.values() if walk.id in fresh and walk.linking != Linking.NEW]


def _firing(
    connection: Connection,
    rule: StoredRule,
    news: list[SightingFacts],
    done: Collection[tuple[str, str]],
) -> list[SightingFacts]:
    if rule.enabled_at is None:
        return []
    fitting = [
        walk
        for walk in news
        if fits(rule.conditions, walk)
        and walk.created_at >= rule.enabled_at
        and (rule.id, walk.id) not in done
    ]
    cooldown = timedelta(seconds=rule.conditions.cooldown_s)
    earlier = alerts.standing(connection, rule.id, fitting, cooldown)
    return without_repeats(rule.conditions, fitting, earlier)


def _follow_up(
    connection: Connection, alert: Row[Any], rule: Conditions, walk: SightingFacts
) -> list[NewEvent]:
    """Returns an event if the sighting now shows somebody else, or its fit to the rule changed."""
    told = {name: getattr(alert, name) for name in walk.told}
    is_other = alert.who_uid and alert.who_uid != walk.who_uid
    if is_other and walk.who_uid in removals.with_merged(connection, [alert.who_uid]):
        told["who_uid"] = walk.who_uid  # A merge gave the same person another uid.
    withdrawn = not fits(rule, walk)
    if told == walk.told or (told["who_uid"], alert.withdrawn) == (walk.who_uid, withdrawn):
        return []
    return [alerts.correct(connection, alert, walk, withdrawn=withdrawn)]
