"""The one fitted model."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Integer,
    LargeBinary,
    Table,
    select,
)

from gaitway.recognition import SIGNATURE_VERSION, Enrolled, Model, Signature, fit, measure_enrolled
from gaitway.store import replicas, state
from gaitway.store.remeasuring import outdated
from gaitway.store.schema import Instant, metadata, now
from gaitway.store.state import gallery_state
from gaitway.store.subjects import subjects
from gaitway.store.walks import IS_CURRENT, walks
from gaitway.walk import Walk

models = Table(
    "models",
    metadata,
    Column("version", BigInteger, primary_key=True, autoincrement=False),
    Column("signature_version", Integer, nullable=False),
    Column("fitted_at", Instant, nullable=False),
    Column("fit_s", Double, nullable=False),
    Column("walks", Integer, nullable=False),
    Column("data", LargeBinary),
)


@dataclass(frozen=True)
class Fit:
    """A stored model. `data` is None for an empty gallery."""

    signature_version: int
    fitted_at: datetime
    fit_s: float
    walks: int
    data: bytes | None = None


def fit_gallery(snapshot: Connection, keep_samples: Callable[[str, bytes], object]) -> Fit:
    """Fits a model to the enrolled walks.

    A walk with no stored samples is measured again, and `keep_samples` gets its id and the samples.
    """
    started = now()
    query = select(subjects.c.id, walks.c.digest, walks.c.quality, walks.c.id)
    query = query.join_from(walks, subjects).where(IS_CURRENT, walks.c.signature.is_not(None))
    ids = {
        Enrolled(subject, digest, tuple(quality["kinds"])): walk_id
        for subject, digest, quality, walk_id in snapshot.execute(query)
    }

    def load(walk: Enrolled) -> tuple[Signature, bytes]:
        wanted = select(*walks.c["signature", "samples", "camera"]).filter_by(id=ids[walk])
        signature, samples, camera = snapshot.execute(wanted).one()
        if samples is None:
            frames = snapshot.execute(select(walks.c.frames).filter_by(id=ids[walk])).scalar_one()
            _, samples = measure_enrolled(Walk.from_bytes(frames))
            keep_samples(ids[walk], samples)
        return Signature.from_bytes(signature).at(camera), samples

    data = fit(list(ids), load).to_bytes() if ids else None
    return Fit(SIGNATURE_VERSION, now(), (now() - started).total_seconds(), len(ids), data)


def publish(connection: Connection, fitted: Fit | None, fitted_revision: int) -> None:
    """Replaces the model. With None, replicas fall back on the built-in priors."""
    state.advance(connection)
    next_version = gallery_state.c.model_version + 1
    change = gallery_state.update().values(
        model_version=next_version, fitted_revision=fitted_revision
    )
    version = connection.scalar(change.returning(gallery_state.c.model_version))
    connection.execute(models.delete())
    if fitted:
        connection.execute(models.insert(), {"version": version, **vars(fitted)})


def renew(connection: Connection, fitted: Fit, fitted_revision: int) -> bool:
    """Keeps the model and its version if the fit came out the same, and says whether it did.

    That is usual in a large gallery, of which a fit sees a part, and spares replicas a new index.
    """
    same = models.update().filter_by(signature_version=fitted.signature_version, data=fitted.data)
    facts = {"fitted_at": fitted.fitted_at, "fit_s": fitted.fit_s, "walks": fitted.walks}
    if not connection.execute(same.values(facts)).rowcount:
        return False
    connection.execute(gallery_state.update().values(fitted_revision=fitted_revision))
    return True


def load(connection: Connection) -> Model | None:
    data = connection.scalar(select(models.c.data).filter_by(signature_version=SIGNATURE_VERSION))
    return Model.from_bytes(data) if data else None


def is_outdated(connection: Connection) -> bool:
    """Returns whether the gallery is an earlier release's, which this one has yet to fit."""
    fitted = select(models.c.signature_version).where(models.c.data.is_not(None))
    if (version := connection.scalar(fitted)) is None:
        return bool(outdated(connection, 1))
    return bool(version < SIGNATURE_VERSION)


def last_fit(connection: Connection) -> Fit | None:
    """Returns the facts of the last fit, without its `data`."""
    columns = models.c["signature_version", "fitted_at", "fit_s", "walks"]
    row = connection.execute(select(*columns)).first()
    return Fit(*row) if row else None


def is_pending(connection: Connection) -> bool:
    current = state.read(connection)
    is_due = current.is_fit_due or bool(outdated(connection, 1))
    return is_due or replicas.any_behind(connection, current.model_version)
