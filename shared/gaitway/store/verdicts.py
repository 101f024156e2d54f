"""Stores the matcher's results as sightings, with their counts and events."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from gaitway.documents.events import EventType
from gaitway.recognition.quality import Quality
from gaitway.recognition.results import Result
from gaitway.store import events, sightings, state, who
from gaitway.store.events import NewEvent
from gaitway.store.live_walks import LiveWalk
from gaitway.store.schema import now
from gaitway.store.who import UNREVIEWED, Row

LATE = timedelta(seconds=10)
"""A sighting that is made longer than this after its walk ended is marked `late`."""

_table = sightings.sightings
_NOT_IN_THE_RESULT_COLUMN = {"skipped", "verdict", "subject", "cause", "candidates"}


@dataclass(frozen=True)
class Judged:
    """A live walk with its result. `candidate_uids` follows the order of `result.candidates`."""

    walk: LiveWalk
    result: Result
    quality: Quality | None = None
    candidate_uids: Sequence[str] = ()


def record(connection: Connection, batch: Sequence[Judged], *, keep_passers_by: bool) -> None:
    """Stores a sighting for each walk. One that exists already is updated, and keeps its review."""
    walks = {judged.walk.id: judged.walk for judged in batch}
    earlier = sightings.lock(connection, list(walks))
    rows = {
        judged.walk.id: who.derive(connection, _row(judged, earlier.get(judged.walk.id)))
        for judged in batch
    }
    who.recount(connection, earlier.values(), rows.values())
    erased_at = state.read(connection).erased_at
    only_counted = [
        id_
        for id_, row in rows.items()
        if row["who_uid"] is None
        and (not keep_passers_by or _may_show_the_erased(walks[id_], row, erased_at))
    ]
    sightings.delete(connection, only_counted)
    rows = {id_: row for id_, row in rows.items() if id_ not in only_counted}
    if new := [row for id_, row in rows.items() if id_ not in earlier]:
        connection.execute(_table.insert(), new)
    for id_ in rows.keys() & earlier.keys():
        connection.execute(_table.update().filter_by(id=id_).values(rows[id_]))
        connection.execute(sightings.candidates.delete().filter_by(sighting_id=id_))
    if ranked := [row for each in batch if each.walk.id in rows for row in _candidates(each)]:
        connection.execute(sightings.candidates.insert(), ranked)
    types = {id_: EventType.UPDATE if id_ in earlier else EventType.SIGHTING for id_ in rows}
    events.publish(connection, [NewEvent(kind, sighting_id=id_) for id_, kind in types.items()])


def _may_show_the_erased(walk: LiveWalk, row: Row, erased_at: datetime | None) -> bool:
    """Whether a walk that names nobody was already arriving when a subject was last erased.

    Nothing is left to recognise that subject by, so any such walk could be theirs.
    """
    if erased_at is None or row["reviewed_at"]:
        return False
    return (walk.received_at or walk.stored_at) <= erased_at


def _row(judged: Judged, earlier: Row | None) -> Row:
    walk, result = judged.walk, judged.result
    row = {
        **(earlier or {"id": walk.id, "created_at": now(), **UNREVIEWED}),
        "updated_at": now() if earlier else None,
        "camera": walk.camera,
        "direction": walk.direction,
        "started_at": walk.started_at,
        "ended_at": walk.ended_at,
        "late": now() - walk.ended_at > LATE,
        "verdict": result.verdict,
        "cause": result.cause,
        "subject_uid": judged.candidate_uids[0] if result.subject else None,
        "result": {k: v for k, v in vars(result).items() if k not in _NOT_IN_THE_RESULT_COLUMN},
        "quality": judged.quality and asdict(judged.quality),
    }
    names = {earlier and earlier["subject_uid"], row["subject_uid"]} - {None}
    if len(names) == 2 and row["reviewed_subject_uid"] is None:
        # A bare "wrong" rejected the earlier name, and nobody has looked at the new one.
        row |= UNREVIEWED
    return row


def _candidates(judged: Judged) -> list[Row]:
    ranking = zip(judged.candidate_uids, judged.result.candidates, strict=True)
    return [
        {"sighting_id": judged.walk.id, "rank": rank, "subject_uid": uid}
        | {"distance": candidate.distance, "cues": candidate.cues}
        for rank, (uid, candidate) in enumerate(ranking, 1)
    ]
