"""The gallery's revision: one counter row, which every change locks first.

A sequence would not do, since its numbers commit out of order. Here, whoever sees revision 41 can
also see every change up to 41.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import JSON, BigInteger, Column, Connection, Integer, Table, select

from gaitway.store.schema import Instant, metadata, now

gallery_state = Table(
    "gallery_state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
    Column("walks_revision", BigInteger, nullable=False),
    Column("walks_changed_at", Instant, nullable=False),
    Column("fitted_revision", BigInteger, nullable=False),
    Column("model_version", BigInteger, nullable=False),
    Column("policy", JSON, nullable=False),
    Column("erased_at", Instant),
)


@dataclass(frozen=True)
class State:
    """The counters in the row.

    walks_revision: the last change to what a fit reads.
    fitted_revision: the `walks_revision` that the current model was fitted on.
    erased_at: when a subject who had walks, or a visitor, was last erased.
    """

    revision: int
    walks_revision: int
    walks_changed_at: datetime
    fitted_revision: int
    model_version: int
    erased_at: datetime | None

    @property
    def is_fit_due(self) -> bool:
        return self.fitted_revision < self.walks_revision


_STATE = select(*gallery_state.c[*State.__annotations__])


def read(connection: Connection) -> State:
    return State(*connection.execute(_STATE).one())


def lock(connection: Connection) -> None:
    """Waits for other changes to the gallery, and holds off later ones until the commit."""
    connection.execute(select(gallery_state.c.id).with_for_update())


def note_erasure(connection: Connection) -> None:
    connection.execute(gallery_state.update().values(erased_at=now()))


def advance(connection: Connection, *, walks_changed: bool = False) -> int:
    """Locks the gallery and returns the revision of this change."""
    revision = gallery_state.c.revision + 1
    change = gallery_state.update().values(revision=revision)
    if walks_changed:
        change = change.values(walks_revision=revision, walks_changed_at=now())
    return int(connection.execute(change.returning(gallery_state.c.revision)).scalar_one())
