"""Records which frame numbers have gone into walks. It holds no biometric data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import BigInteger, Column, Connection, Double, Table, Text, select

from gaitway.errors import ConflictError
from gaitway.store.schema import Instant, metadata, now, upsert

consumed = Table(
    "consumed",
    metadata,
    Column("track", Text, primary_key=True),
    Column("first_frame", BigInteger, primary_key=True, autoincrement=False),
    Column("last_frame", BigInteger, nullable=False),
    Column("walk_id", Text, nullable=False),
    Column("walk_start_s", Double, nullable=False),
    Column("at", Instant, nullable=False, index=True),
)


@dataclass(frozen=True)
class Range:
    """Consecutive frames that went into a walk, which may have been deleted since.

    track: `camera/run/track`.
    walk_start_s: on the sensor's clock.
    """

    track: str
    first_frame: int
    last_frame: int
    walk_id: str
    walk_start_s: float


def of_tracks(connection: Connection, tracks: Collection[str]) -> dict[str, list[Range]]:
    """Returns each track's ranges, in order."""
    found: dict[str, list[Range]] = {track: [] for track in tracks}
    query = select(*(consumed.c[field.name] for field in fields(Range)))
    query = query.where(consumed.c.track.in_(tracks)).order_by(consumed.c.first_frame)
    for row in connection.execute(query):
        found[row.track].append(Range(*row))
    return found


def add(connection: Connection, ranges: Sequence[Range]) -> None:
    """Stores the ranges. Raises `ConflictError` if another worker has stored one of them."""
    insert = upsert(connection, consumed).on_conflict_do_nothing().returning(consumed.c.track)
    at = now()
    added = connection.execute(insert, [vars(each) | {"at": at} for each in ranges]).all()
    if len(added) < len(ranges):
        raise ConflictError("Another worker has stored these frames meanwhile.")


def forget_before(connection: Connection, cutoff: datetime) -> None:
    connection.execute(consumed.delete().where(consumed.c.at < cutoff))
