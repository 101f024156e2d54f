"""Filters the log's entries, and reads them in the form in which they are sent out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from gaitway.documents.events import Event, EventType
from gaitway.documents.sightings import Sighting
from gaitway.recognition.results import Verdict
from gaitway.store import alerts, removals, rules, sightings, subjects, verdicts
from gaitway.store.events import Entry

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_FOR_EVERY_LISTENER = (EventType.MERGE, EventType.ERASURE)


@dataclass(frozen=True)
class Filter:
    """Which events a listener wants. None sets no condition."""

    types: Collection[str] | None
    cameras: Collection[str] | None
    subject_uids: Collection[str] | None
    rule_ids: Collection[str] | None

    def apply(self, connection: Connection, entries: Sequence[Entry]) -> list[Entry]:
        entries = [entry for entry in entries if self.types is None or entry.type in self.types]
        if not (entries and (self.cameras or self.subject_uids or self.rule_ids)):
            return entries
        table, ids = sightings.sightings, {entry.sighting_id for entry in entries}
        facts = select(*table.c["id", "camera", "who_uid"])
        seen = {
            row.id: row._asdict() for row in connection.execute(facts.where(table.c.id.in_(ids)))
        }
        uids = self.subject_uids and removals.with_merged(connection, self.subject_uids)

        def admits(entry: Entry) -> bool:
            about = entry.data | seen.get(entry.sighting_id, {})
            # A correction also concerns the subject whose name it takes away.
            earlier = about.get("earlier_uid")
            return (
                (not self.cameras or about.get("camera") in self.cameras)
                and (not self.rule_ids or entry.rule_id in self.rule_ids)
                and (not uids or about.get("who_uid") in uids or earlier in uids)
            )

        return [entry for entry in entries if entry.type in _FOR_EVERY_LISTENER or admits(entry)]


def resolve(
    connection: Connection, subject_ids: Sequence[str] | None, rule_ids: Sequence[str] | None
) -> list[str] | None:
    """Returns the uids of a filter's subjects. It refuses a subject or rule that does not exist."""
    for rule_id in set(rule_ids or ()) - rules.names(connection).keys():
        raise rules.no_such_rule(rule_id)
    return subjects.uids_of(connection, subject_ids)


def describe(connection: Connection, entries: Sequence[Entry]) -> list[Event]:
    """Nothing may delete the entries meanwhile, so read them in a snapshot or under a lock."""
    ids = list({entry.sighting_id for entry in entries if entry.sighting_id})
    shown = {sighting.id: _outgoing(sighting) for sighting in sightings.by_ids(connection, ids)}
    alerted = {entry.sighting_id: shown[entry.sighting_id] for entry in entries if entry.rule_id}
    raised = {
        (alert.rule.id, alert.sighting.id): alert.model_copy(
            update={"late": alert.late or verdicts.is_late(alert.sighting.ended_at)}
        )
        for alert in alerts.on_sightings(connection, alerted)
    }

    def data_of(entry: Entry) -> object:
        if entry.rule_id:
            return raised[entry.rule_id, entry.sighting_id]
        return shown[entry.sighting_id] if entry.sighting_id else entry.data

    return [
        _EVENT.validate_python({"id": e.id, "type": e.type, "timestamp": e.at, "data": data_of(e)})
        for e in entries
    ]


def _outgoing(sighting: Sighting) -> Sighting:
    """Removes an unmatched walk's candidates, so that no system learns whom it resembles."""
    if sighting.verdict == Verdict.MATCH:
        return sighting
    return sighting.model_copy(update={"candidates": []})
