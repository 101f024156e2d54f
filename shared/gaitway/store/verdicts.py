"""Stores the matcher's results as sightings, with their counts and events."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from gaitway.documents.events import EventType
from gaitway.recognition.quality import Quality
from gaitway.recognition.results import Result
from gaitway.store import events, policy, sightings, state, who
from gaitway.store.events import HINDSIGHT, NewEvent
from gaitway.store.live_walks import LiveWalk
from gaitway.store.schema import now
from gaitway.store.who import UNREVIEWED, Linking, Row

LATE = timedelta(seconds=10)
"""A sighting or an alert that comes longer than this after its walk ended is marked `late`."""
NEAR_MISS = 1.0
"""A walk whose evidence is this close to the threshold may well show its first candidate."""

_table = sightings.sightings
_NOT_IN_THE_RESULT_COLUMN = {"skipped", "verdict", "subject", "cause", "candidates"}


@dataclass(frozen=True)
class Ruling:
    """A match result with the uids of its candidates, in the same order."""

    result: Result
    candidate_uids: Sequence[str] = ()

    @property
    def subject_uid(self) -> str | None:
        return self.candidate_uids[0] if self.result.subject else None

    @property
    def is_near_miss(self) -> bool:
        evidence, threshold = self.result.evidence, self.result.threshold
        if self.result.subject or evidence is None or threshold is None:
            return False
        return evidence >= threshold - NEAR_MISS


@dataclass(frozen=True)
class Judged:
    """A live walk with the matcher's ruling on it. An unusable walk has no `quality`."""

    walk: LiveWalk
    ruling: Ruling
    quality: Quality | None = None


def is_late(ended_at: datetime) -> bool:
    return now() - ended_at > LATE


def record(connection: Connection, batch: Sequence[Judged]) -> None:
    """Stores a sighting for each walk. One that exists already is updated, and keeps its review."""
    walks = {judged.walk.id: judged.walk for judged in batch}
    earlier = sightings.lock(connection, list(walks))
    site = policy.read(connection)
    unlinked = Linking.NEW if site.is_linking else Linking.WAITING
    rows = {
        judged.walk.id: who.derive(connection, _row(judged, earlier.get(judged.walk.id), unlinked))
        for judged in batch
    }
    who.recount(connection, earlier.values(), rows.values())
    erased_at = state.read(connection).erased_at
    # A sighting that was announced is kept so that its update goes out. Retention deletes it later.
    unwanted = set() if site.keeps_passers_by else rows.keys() - earlier.keys()
    only_counted = [
        id_
        for id_, row in rows.items()
        if row["who_uid"] is None
        and (id_ in unwanted or _may_show_the_erased(walks[id_], row, erased_at))
    ]
    sightings.delete(connection, only_counted)
    rows = {id_: row for id_, row in rows.items() if id_ not in only_counted}
    _write(connection, earlier, rows, {judged.walk.id: judged.ruling for judged in batch}, {})


def revise(
    connection: Connection,
    ids: Sequence[str],
    rule: Callable[[Sequence[str]], Mapping[str, Ruling]],
) -> None:
    """Locks these sightings, and stores the new results that `rule` returns for some of them."""
    earlier = sightings.lock(connection, ids)
    rulings = rule(list(earlier))
    rows = {
        id_: who.derive(
            connection, earlier[id_] | _columns(ruling) | {"named_later": bool(ruling.subject_uid)}
        )
        for id_, ruling in rulings.items()
    }
    who.recount(connection, [earlier[id_] for id_ in rows], rows.values())
    _write(connection, earlier, rows, rulings, HINDSIGHT)


def _write(
    connection: Connection,
    earlier: Mapping[str, Row],
    rows: Mapping[str, Row],
    rulings: Mapping[str, Ruling],
    event_data: dict[str, Any],
) -> None:
    if new := [row for id_, row in rows.items() if id_ not in earlier]:
        connection.execute(_table.insert(), new)
    for id_ in rows.keys() & earlier.keys():
        connection.execute(_table.update().filter_by(id=id_).values(rows[id_]))
        connection.execute(sightings.candidates.delete().filter_by(sighting_id=id_))
    if ranked := [row for id_ in rows for row in _candidates(id_, rulings[id_])]:
        connection.execute(sightings.candidates.insert(), ranked)
    events.publish(connection, [_event(id_, earlier.get(id_), event_data) for id_ in rows])


def _event(sighting_id: str, earlier: Row | None, data: dict[str, Any]) -> NewEvent:
    if earlier is None:
        return NewEvent(EventType.SIGHTING, data, sighting_id)
    return NewEvent(EventType.UPDATE, data | events.replacing(earlier["who_uid"]), sighting_id)


def _may_show_the_erased(walk: LiveWalk, row: Row, erased_at: datetime | None) -> bool:
    """Returns whether an unnamed walk was arriving when a subject or a visitor was last erased.

    Nothing is left to recognise that person by, so any such walk could be theirs.
    """
    if erased_at is None or row["reviewed_at"]:
        return False
    return (walk.received_at or walk.stored_at) <= erased_at


def _row(judged: Judged, earlier: Row | None, unlinked: Linking) -> Row:
    walk, linking = judged.walk, earlier and earlier["linking"]
    row = {
        **(earlier or {"id": walk.id, "created_at": now(), **UNREVIEWED}),
        "updated_at": now() if earlier else None,
        "camera": walk.camera,
        "direction": walk.direction,
        "started_at": walk.started_at,
        "ended_at": walk.ended_at,
        "late": is_late(walk.ended_at),
        **_columns(judged.ruling),
        "named_later": False,
        # A walk that has grown keeps its visitor, and the linker looks at it again.
        "linking": Linking.WAITING if linking == Linking.LINKED else linking or unlinked,
        "quality": judged.quality and asdict(judged.quality),
    }
    names = {earlier and earlier["subject_uid"], row["subject_uid"]} - {None}
    if len(names) == 2 and row["reviewed_subject_uid"] is None:
        # A bare "wrong" rejected the earlier name, and nobody has looked at the new one.
        row |= UNREVIEWED
    return row


def _columns(ruling: Ruling) -> dict[str, Any]:
    result = ruling.result
    return {
        "verdict": result.verdict,
        "cause": result.cause,
        "subject_uid": ruling.subject_uid,
        "result": {k: v for k, v in vars(result).items() if k not in _NOT_IN_THE_RESULT_COLUMN},
    }


def _candidates(sighting_id: str, ruling: Ruling) -> list[Row]:
    ranking = zip(ruling.candidate_uids, ruling.result.candidates, strict=True)
    return [
        {"sighting_id": sighting_id, "rank": rank, "subject_uid": uid}
        | {"distance": candidate.distance, "cues": candidate.cues}
        for rank, (uid, candidate) in enumerate(ranking, 1)
    ]
