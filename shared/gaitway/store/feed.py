"""Reads events in the form in which they are sent out."""

from sqlalchemy import Connection, select

from gaitway.documents.events import Event
from gaitway.documents.sightings import Sighting
from gaitway.recognition.results import Verdict
from gaitway.store import sightings
from gaitway.store.events import events


def after(snapshot: Connection, event_id: int, limit: int) -> list[Event]:
    query = select(events).where(events.c.id > event_id).order_by(events.c.id).limit(limit)
    rows = snapshot.execute(query).all()
    shown = sightings.by_ids(snapshot, [row.sighting_id for row in rows if row.sighting_id])
    data = {sighting.id: _outgoing(sighting).model_dump(mode="json") for sighting in shown}
    return [
        Event(id=row.id, type=row.type, timestamp=row.at, data=data.get(row.sighting_id, row.data))
        for row in rows
    ]


def _outgoing(sighting: Sighting) -> Sighting:
    """Removes an unmatched walk's candidates, so that no system learns whom it resembles."""
    if sighting.verdict == Verdict.MATCH:
        return sighting
    return sighting.model_copy(update={"candidates": []})
