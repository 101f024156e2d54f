"""Counts of sightings by hour, camera and outcome. They are kept after the sightings expire."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import BigInteger, Column, Connection, Table, Text, func, select, tuple_

from gaitway.documents.model import Traffic
from gaitway.documents.sightings import Count, Outcome
from gaitway.store.schema import Instant, metadata, upsert

counts = Table(
    "counts",
    metadata,
    Column("hour", Instant, primary_key=True),
    Column("camera", Text, primary_key=True),
    Column("outcome", Text, primary_key=True),
    Column("sightings", BigInteger, nullable=False),
)

CountKey = tuple[datetime, str, str]
_KEY = counts.c["hour", "camera", "outcome"]


def key(moment: datetime, camera: str, outcome: str) -> CountKey:
    return _hour_of(moment), camera, outcome


def add(connection: Connection, changes: Mapping[CountKey, int]) -> None:
    # The rows are locked in sorted order, so that two replicas cannot deadlock.
    rows = [
        {"hour": hour, "camera": camera, "outcome": outcome, "sightings": change}
        for (hour, camera, outcome), change in sorted(changes.items())
        if change
    ]
    if rows:
        insert = upsert(connection, counts)
        total = {"sightings": counts.c.sightings + insert.excluded.sightings}
        connection.execute(insert.on_conflict_do_update(index_elements=_KEY, set_=total), rows)


def by_camera(connection: Connection, since: datetime) -> dict[str, Counter[str]]:
    columns = counts.c["camera", "outcome"]
    query = select(*columns, func.sum(counts.c.sightings).label("total")).where(
        counts.c.hour >= _hour_of(since)
    )
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for row in connection.execute(query.group_by(*columns)):
        found[row.camera][row.outcome] = int(row.total)
    return found


def traffic(outcomes: Counter[str]) -> Traffic:
    return Traffic(
        match=outcomes[Outcome.MATCH] + outcomes[Outcome.CONFIRMED] + outcomes[Outcome.WRONG],
        unknown=outcomes[Outcome.UNKNOWN],
        named=outcomes[Outcome.MISSED] + outcomes[Outcome.NEWCOMER],
        unusable=outcomes[Outcome.UNUSABLE],
    )


def latest(
    connection: Connection, camera: str | None, before: CountKey | None, limit: int
) -> list[Count]:
    query = select(counts).where(counts.c.sightings > 0).limit(limit)
    if camera is not None:
        query = query.filter_by(camera=camera)
    if before is not None:
        query = query.where(tuple_(*_KEY) < before)
    rows = connection.execute(query.order_by(*(column.desc() for column in _KEY)))
    return [Count.model_validate(row) for row in rows.mappings()]


def _hour_of(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)
