"""Alerts: at most one for a rule and a sighting. Each is deleted with either of the two."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Index,
    Row,
    Select,
    Table,
    Text,
    UniqueConstraint,
    func,
    or_,
    select,
    tuple_,
)

from gaitway.documents.base import Label
from gaitway.documents.events import EventType
from gaitway.documents.rules import Alert, ExportedAlert, RuleRef
from gaitway.documents.sightings import Sighting
from gaitway.errors import NotFoundError
from gaitway.recognition.results import Cause
from gaitway.store import sightings
from gaitway.store.events import NewEvent, replacing
from gaitway.store.rules import Conditions, rules
from gaitway.store.schema import Instant, link, metadata, now, random_id
from gaitway.store.subjects import uid_subquery
from gaitway.store.verdicts import is_late

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("rule_id", Text, link("rules.id"), nullable=False),
    Column("sighting_id", Text, link("sightings.id"), nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("late", Boolean, nullable=False),
    Column("corrected_at", Instant),
    Column("withdrawn", Boolean, nullable=False),
    # What the sighting said when listeners were last told of it.
    Column("who_uid", Text),
    Column("cause", Text),
    Column("direction", Text),
    UniqueConstraint("sighting_id", "rule_id"),
    Index(None, "created_at", "id"),
    Index(None, "rule_id", "created_at"),
)


class SightingFacts(NamedTuple):
    """The facts of a sighting that rules look at."""

    id: str
    camera: str
    direction: str | None
    started_at: datetime
    ended_at: datetime
    created_at: datetime
    who_uid: str | None
    cause: str | None
    visitor: str | None
    linking: str | None

    @property
    def told(self) -> dict[str, str | None]:
        """The facts that an alert remembers, so that it can tell a correction."""
        return {"who_uid": self.who_uid, "cause": self.cause, "direction": self.direction}


@dataclass(frozen=True)
class AlertFilter:
    """Which alerts to list. `subject` is the id of the sighting's `who`."""

    rule: Label | None = None
    camera: Label | None = None
    subject: Label | None = None


_sightings = sightings.sightings
_FACTS = select(*_sightings.c[*SightingFacts._fields])
_WITH_RULES = select(alerts, rules.c.name, rules.c.on).join_from(alerts, rules)


def seen(connection: Connection, ids: Collection[str]) -> list[SightingFacts]:
    """Returns these sightings in the order of their walks."""
    return _in_order(connection, _FACTS.where(_sightings.c.id.in_(ids)))


def newest_span(connection: Connection, limit: int) -> tuple[int, datetime | None]:
    """Returns the number of the newest sightings, up to `limit`, and when the first started."""
    started_at = _sightings.c.started_at
    newest = select(started_at).order_by(started_at.desc()).limit(limit).subquery()
    count, since = connection.execute(select(func.count(), func.min(newest.c.started_at))).one()
    return count, since


def seen_since(connection: Connection, since: datetime, rule: Conditions) -> list[SightingFacts]:
    """Returns sightings in the order of their walks: all that fit the rule, and maybe others.

    It leaves out what an index can tell not to fit, so that most rules need few rows.
    """
    query = _FACTS.where(_sightings.c.started_at >= since)
    if rule.on == "stranger":
        query = query.filter_by(cause=Cause.STRANGER)
    if rule.subject_uids is not None:
        query = query.where(_sightings.c.who_uid.in_(rule.subject_uids))
    if rule.cameras is not None:
        query = query.where(_sightings.c.camera.in_(rule.cameras))
    return _in_order(connection, query)


def standing(
    connection: Connection, rule_id: str, near: Sequence[SightingFacts], span: timedelta
) -> list[SightingFacts]:
    """Returns the sightings of the rule's standing alerts that may show the walkers of `near`.

    Those are all of the same visitors, and others that started within `span` of these.
    """
    wanted: list[ColumnElement[bool]] = []
    if visitors := {each.visitor for each in near if each.visitor}:
        wanted.append(_sightings.c.visitor.in_(visitors))
    if span and (others := [each for each in near if not each.visitor]):
        uids, times = {each.who_uid for each in others}, [each.started_at for each in others]
        who = _sightings.c.who_uid.is_(None) if None in uids else _sightings.c.who_uid.in_(uids)
        wanted.append(who & _sightings.c.started_at.between(min(times) - span, max(times) + span))
    if not wanted:
        return []
    # Given a join, SQLite would read all of the rule's alerts instead of these few sightings.
    own = select(alerts.c.withdrawn).filter_by(sighting_id=_sightings.c.id, rule_id=rule_id)
    return _in_order(connection, _FACTS.where(or_(*wanted), ~own.scalar_subquery()))


def rows_on(connection: Connection, sighting_ids: Collection[str]) -> Sequence[Row[Any]]:
    return connection.execute(select(alerts).where(alerts.c.sighting_id.in_(sighting_ids))).all()


def add(connection: Connection, fired: Sequence[tuple[str, SightingFacts]]) -> list[NewEvent]:
    """Stores an alert for each rule's id and sighting, and returns the events to publish."""
    rows = [
        {"id": random_id(), "rule_id": rule_id, "sighting_id": walk.id, "created_at": now()}
        | {"late": is_late(walk.ended_at), "withdrawn": False, **walk.told}
        for rule_id, walk in fired
    ]
    if rows:
        connection.execute(alerts.insert(), rows)
    return [NewEvent(EventType.ALERT, sighting_id=walk.id, rule_id=id_) for id_, walk in fired]


def correct(
    connection: Connection, alert: Row[Any], walk: SightingFacts, *, withdrawn: bool
) -> NewEvent:
    """Notes that an alert's sighting was corrected, and returns the event to publish."""
    # The event's foreign key needs this lock, which must not be waited for once the log is locked.
    held = select(_sightings.c.id).filter_by(id=walk.id).with_for_update(read=True, key_share=True)
    connection.execute(held)
    changes = walk.told | {"corrected_at": now(), "withdrawn": withdrawn}
    connection.execute(alerts.update().filter_by(id=alert.id).values(changes))
    earlier = replacing(alert.who_uid)
    return NewEvent(EventType.ALERT_UPDATE, earlier, sighting_id=walk.id, rule_id=alert.rule_id)


def get(snapshot: Connection, alert_id: str) -> Alert:
    for alert in _with_sightings(snapshot, _WITH_RULES.where(alerts.c.id == alert_id)):
        return alert
    raise NotFoundError(f"There is no alert with the id {alert_id!r}; it may have expired.")


def latest(
    snapshot: Connection, wanted: AlertFilter, before: tuple[datetime, str] | None, limit: int
) -> list[Alert]:
    query = _WITH_RULES.join(_sightings).order_by(alerts.c.created_at.desc(), alerts.c.id.desc())
    if wanted.rule is not None:
        query = query.where(alerts.c.rule_id == wanted.rule)
    if wanted.camera is not None:
        query = query.where(_sightings.c.camera == wanted.camera)
    if wanted.subject is not None:
        query = query.where(_sightings.c.who_uid == uid_subquery(wanted.subject))
    if before:
        query = query.where(tuple_(alerts.c.created_at, alerts.c.id) < before)
    return _with_sightings(snapshot, query.limit(limit))


def on_sightings(connection: Connection, shown: Mapping[str, Sighting]) -> list[Alert]:
    if not shown:
        return []
    rows = connection.execute(_WITH_RULES.where(alerts.c.sighting_id.in_(shown)))
    return [_described(row, shown[row.sighting_id]) for row in rows]


def on_subject(connection: Connection, uid: str) -> list[ExportedAlert]:
    query = select(alerts).join(_sightings).where(_sightings.c.who_uid == uid)
    rows = connection.execute(query.order_by(alerts.c.created_at))
    return [ExportedAlert.model_validate(row) for row in rows]


def last_raised_at(connection: Connection, rule_id: str) -> datetime | None:
    query = select(func.max(alerts.c.created_at)).filter_by(rule_id=rule_id)
    raised_at: datetime | None = connection.scalar(query)
    return raised_at


def _in_order(connection: Connection, query: Select[Any]) -> list[SightingFacts]:
    rows = connection.execute(query.order_by(*_sightings.c["started_at", "id"])).all()
    return list(map(SightingFacts._make, rows))


def _with_sightings(snapshot: Connection, query: Select[Any]) -> list[Alert]:
    rows = snapshot.execute(query).all()
    shown = {each.id: each for each in sightings.by_ids(snapshot, [r.sighting_id for r in rows])}
    return [_described(row, shown[row.sighting_id]) for row in rows]


def _described(row: Row[Any], sighting: Sighting) -> Alert:
    rule = RuleRef(id=row.rule_id, name=row.name, on=row.on)
    return Alert(**row._asdict(), rule=rule, sighting=sighting)
