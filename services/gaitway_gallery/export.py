"""Gathers all that is held on one subject."""

from base64 import b64encode
from typing import Any

import msgspec
from sqlalchemy import Connection

from gaitway.documents.export import Export, ExportedSighting, ExportedWalk
from gaitway.documents.keys import AuditFilter
from gaitway.documents.sightings import Sighting
from gaitway.documents.subjects import Subject
from gaitway.recordings import to_json
from gaitway.store import alerts, history, live_walks, sightings, snapshots, walks
from gaitway.store.schema import now
from gaitway.walk import Walk


def gather(snapshot: Connection, subject: Subject) -> Export:
    seen = sightings.by_ids(snapshot, sightings.ids_of_subject(snapshot, subject.uid))
    own = {sighting.id for sighting in seen}
    places = sightings.candidacies(snapshot, subject.uid)
    return Export(
        exported_at=now(),
        subject=subject,
        walks=[
            ExportedWalk(**vars(walk), frames=_frames(walks.frames(snapshot, subject.uid, walk.id)))
            for walk in walks.of_subject(snapshot, subject.uid)
        ],
        sightings=[_for_this_subject(snapshot, sighting, subject) for sighting in seen],
        alerts=alerts.on_subject(snapshot, subject.uid),
        candidacies=[place for place in places if place.sighting_id not in own],
        audit=history.latest(snapshot, AuditFilter(subject=subject.id), None, None),
    )


def _for_this_subject(snapshot: Connection, seen: Sighting, subject: Subject) -> ExportedSighting:
    """Adds the frames, and removes other people's names, since the subject gets the export."""
    fields = vars(seen) | {"candidates": [c for c in seen.candidates if c.subject == subject.id]}
    if seen.subject_uid != subject.uid:
        fields |= dict.fromkeys(["subject", "subject_name", "subject_uid"])
    walk = live_walks.frames(snapshot, seen.id)
    jpeg = snapshots.get(snapshot, seen.id)
    picture = b64encode(jpeg).decode() if jpeg else None
    return ExportedSighting(**fields, frames=walk and _frames(walk), snapshot=picture)


def _frames(walk: Walk) -> dict[str, Any]:
    return msgspec.json.decode(to_json(walk), type=dict[str, Any])
