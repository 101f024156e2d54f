"""Brings enrolled walks that an earlier release measured up to this one."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, func, select

from gaitway.errors import WALK_FAULTS, UnusableWalkError
from gaitway.recognition import SIGNATURE_VERSION, is_current, measure
from gaitway.store.walks import IS_CURRENT, derived, walks
from gaitway.walk import Walk

log = logging.getLogger(__name__)

_IS_OUTDATED = walks.c.signature_version < SIGNATURE_VERSION
_UNUSABLE = {"signature_version": SIGNATURE_VERSION, "signature": None, "samples": None}


class Remeasured(NamedTuple):
    id: str
    subject_uid: str
    columns: dict[str, Any]


def outdated(connection: Connection, limit: int) -> Sequence[str]:
    oldest_first = select(walks.c.id).where(_IS_OUTDATED).order_by(walks.c.signature_version)
    return connection.scalars(oldest_first.limit(limit)).all()


def count_outdated(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_IS_OUTDATED)).scalar_one()


def measured_again(connection: Connection, walk_id: str) -> Remeasured | None:
    """Returns None if the walk is gone."""
    columns = walks.c["subject_uid", "digest", "signature_version", "quality", "frames"]
    row = connection.execute(select(*columns).filter_by(id=walk_id)).first()
    if row is None:
        return None
    try:
        changes = changes_due(row._asdict())
    except WALK_FAULTS:
        # Left outdated, one such walk would keep the whole site from naming anybody.
        log.exception("An enrolled walk could not be measured again.", extra={"walk": walk_id})
        changes = {"digest": row.digest, **_UNUSABLE}
    return Remeasured(walk_id, row.subject_uid, changes)


def changes_due(row: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the columns that bring another release's walk up to date.

    Samples cost most and a fit uses few walks, so they are left until a fit asks for them. A walk
    that this release finds unusable keeps its frames.
    """
    if is_current(row["signature_version"], row["quality"]["kinds"]):
        return {"digest": row["digest"], "signature_version": SIGNATURE_VERSION}
    walk = Walk.from_bytes(row["frames"])
    try:
        return {"digest": walk.digest(), **derived(measure(walk), None)}
    except UnusableWalkError:
        return {"digest": walk.digest(), **_UNUSABLE}


def keep_samples(connection: Connection, walk_id: str, samples: bytes) -> None:
    """Stores the samples that a fit took, unless an enrolment has replaced the walk meanwhile."""
    connection.execute(walks.update().filter_by(id=walk_id, samples=None).values(samples=samples))


def update(connection: Connection, walk: Remeasured) -> None:
    """Stores the new measurements, unless an enrolment has replaced the walk meanwhile.

    If another walk of the subject has the new digest, this one keeps its old one, and both stay.
    """
    twin, new = walks.alias("twin"), walk.columns["digest"]
    taken = select(1).where(twin.c.subject_uid == walks.c.subject_uid, twin.c.digest == new)
    digest = case((taken.exists(), walks.c.digest), else_=new)
    still_outdated = walks.update().where(walks.c.id == walk.id, ~IS_CURRENT)
    connection.execute(still_outdated.values(walk.columns | {"digest": digest}))
