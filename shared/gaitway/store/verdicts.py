"""Writes what the matcher and reviewers make of a live walk, with its counts and its event."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, select

from gaitway.documents.events import EventType
from gaitway.documents.sightings import Review, ReviewState, Sighting
from gaitway.errors import InvalidInputError
from gaitway.recognition.quality import Quality
from gaitway.recognition.results import Result
from gaitway.store import audit, counts, events, sightings, subjects
from gaitway.store.events import NewEvent
from gaitway.store.keys import Caller
from gaitway.store.live_walks import LiveWalk
from gaitway.store.schema import now

LATE = timedelta(seconds=10)
"""A sighting made longer than this after its walk ended is no news, whatever held it up."""

Row = Mapping[str, Any]

_table = sightings.sightings
_NOT_IN_THE_RESULT_COLUMN = {"verdict", "subject", "candidates"}


@dataclass(frozen=True)
class Judged:
    """`candidate_uids` follows the order of `result.candidates`."""

    walk: LiveWalk
    result: Result
    quality: Quality | None = None
    candidate_uids: Sequence[str] = ()


def record(connection: Connection, batch: Sequence[Judged], *, keep_passers_by: bool) -> None:
    """A walk that already has a sighting updates it, and keeps who a reviewer said it shows."""
    earlier = _lock(connection, [judged.walk.id for judged in batch])
    rows = {judged.walk.id: _row(judged, earlier.get(judged.walk.id)) for judged in batch}
    _count(connection, list(earlier.values()), list(rows.values()))
    if not keep_passers_by:
        sightings.delete(connection, [id_ for id_, row in rows.items() if row["passer_by"]])
        rows = {id_: row for id_, row in rows.items() if not row["passer_by"]}
    if new := [row for id_, row in rows.items() if id_ not in earlier]:
        connection.execute(_table.insert(), new)
    for id_ in rows.keys() & earlier.keys():
        connection.execute(_table.update().filter_by(id=id_).values(rows[id_]))
        connection.execute(sightings.candidates.delete().filter_by(sighting_id=id_))
    if ranked := [row for each in batch if each.walk.id in rows for row in _candidates(each)]:
        connection.execute(sightings.candidates.insert(), ranked)
    types = {id_: EventType.UPDATE if id_ in earlier else EventType.SIGHTING for id_ in rows}
    events.publish(connection, [NewEvent(kind, sighting_id=id_) for id_, kind in types.items()])


def review(connection: Connection, caller: Caller, sighting_id: str, given: Review) -> Sighting:
    """A later review replaces an earlier one. The transaction must share `Lock.SUBJECTS`."""
    earlier = _lock(connection, [sighting_id])
    matched_uid = sightings.get(connection, sighting_id).subject_uid
    walker_uid = None if given.subject is None else subjects.uid_of(connection, given.subject)
    if given.decision == "confirmed":
        walker_uid = walker_uid or matched_uid
        if walker_uid is None:
            raise InvalidInputError("This sighting names nobody, so say which `subject` it shows.")
    elif walker_uid is not None and walker_uid == matched_uid:
        raise InvalidInputError("That is the subject whom the sighting names; confirm it instead.")
    agrees = given.decision == "confirmed" and matched_uid in (None, walker_uid)
    change = {
        "review": ReviewState.CONFIRMED if agrees else ReviewState.WRONG,
        "reviewed_subject_uid": walker_uid,
        "reviewed_at": now(),
        "passer_by": walker_uid is None,
    }
    connection.execute(_table.update().filter_by(id=sighting_id).values(change))
    _count(connection, [earlier[sighting_id]], [{**earlier[sighting_id], **change}])
    facts = {"sighting": sighting_id, "decision": change["review"]}
    audit.record(connection, caller, "review", walker_uid or matched_uid, **facts)
    events.publish(connection, [NewEvent(EventType.REVIEW, sighting_id=sighting_id)])
    return sightings.get(connection, sighting_id)


def _lock(connection: Connection, ids: Sequence[str]) -> dict[str, Row]:
    query = select(_table).where(_table.c.id.in_(ids)).with_for_update()
    return {row.id: row._asdict() for row in connection.execute(query)}


def _row(judged: Judged, earlier: Row | None) -> Row:
    walk, result = judged.walk, judged.result
    unreviewed = {"review": ReviewState.UNREVIEWED, "reviewed_subject_uid": None}
    row = {
        **(earlier or {"id": walk.id, "created_at": now(), **unreviewed}),
        "updated_at": now() if earlier else None,
        "camera": walk.camera,
        "started_at": walk.started_at,
        "ended_at": walk.ended_at,
        "late": now() - walk.ended_at > LATE,
        "verdict": result.verdict,
        "subject_uid": judged.candidate_uids[0] if result.subject else None,
        "result": {k: v for k, v in vars(result).items() if k not in _NOT_IN_THE_RESULT_COLUMN},
        "quality": judged.quality and asdict(judged.quality),
    }
    if row["subject_uid"] and row["reviewed_subject_uid"]:
        # The reviewer said who walked, and may have been looking at another name than this one.
        agrees = row["subject_uid"] == row["reviewed_subject_uid"]
        row["review"] = ReviewState.CONFIRMED if agrees else ReviewState.WRONG
    elif earlier and len({earlier["subject_uid"], row["subject_uid"]} - {None}) == 2:
        # A bare "wrong" was said of the other name, and nobody has looked at this one.
        row |= unreviewed | {"reviewed_at": None}
    reviewed = row["review"] != ReviewState.UNREVIEWED
    return row | {"passer_by": row["reviewed_subject_uid" if reviewed else "subject_uid"] is None}


def _candidates(judged: Judged) -> list[Row]:
    ranking = zip(judged.candidate_uids, judged.result.candidates, strict=True)
    return [
        {"sighting_id": judged.walk.id, "rank": rank, "subject_uid": uid}
        | {"distance": candidate.distance, "cues": candidate.cues}
        for rank, (uid, candidate) in enumerate(ranking, 1)
    ]


def _count(connection: Connection, before: Sequence[Row], after: Sequence[Row]) -> None:
    changes: Counter[counts.CountKey] = Counter()
    for sign, rows in ((-1, before), (1, after)):
        for row in rows:
            for outcome in filter(None, (row["verdict"], _finding(row))):
                changes[counts.key(row["started_at"], row["camera"], outcome)] += sign
    counts.add(connection, changes)


def _finding(row: Row) -> str | None:
    if row["review"] == ReviewState.UNREVIEWED:
        return None
    if row["subject_uid"] is None:
        return "missed" if row["reviewed_subject_uid"] else None
    return str(row["review"])
