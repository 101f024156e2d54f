"""Stores filled with a simulated crowd, and real servers on them."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from benchmarks.speed import crowds
from gaitway.recognition import SIGNATURE_VERSION
from gaitway.settings import Settings
from gaitway.store import models, state
from gaitway.store.database import Database
from gaitway.store.migrations import migrate
from gaitway.store.schema import now, random_id
from gaitway.store.subjects import subjects
from gaitway.store.walks import walks
from gaitway.walk import Walk
from tests.servers import Postgres

STORES = ("SQLite", "Postgres")


def durable_postgres() -> Postgres:
    postgres = Postgres()
    postgres.command.remove("-F")  # Tests do without fsync; a site does not.
    return postgres


@contextmanager
def store(kind: str, size: int, *, with_frames: bool = True) -> Iterator[dict[str, object]]:
    """The settings of a store with so many subjects and a fitted model."""
    with ExitStack() as stack:
        place: dict = {"data_dir": Path(stack.enter_context(tempfile.TemporaryDirectory()))}
        if kind == "Postgres":
            place["database_url"] = stack.enter_context(durable_postgres()).new_database()
        with closing(Database(Settings(**place))) as database:
            migrate(database)
            _fill(database, size, crowds.walk_of(0) if with_frames else Walk())
        yield place


def _fill(database: Database, size: int, stand_in: Walk) -> None:
    """The mixed signatures have no frames of their own; their digests keep them out of any fit."""
    simulated, frames = crowds.simulated(), stand_in.to_bytes()
    crowd = enumerate(crowds.crowd(size))
    with database.write(long=True) as connection:
        revision = state.advance(connection, walks_changed=True)
        while batch := [(random_id(), n, *each) for n, each in islice(crowd, 1000)]:
            common = {"created_at": now(), "attributes": {}, "revision": revision}
            connection.execute(
                subjects.insert(),
                [
                    {"uid": uid, "id": name, "name": f"Person {n}", "search_text": name, **common}
                    for uid, n, name, _ in batch
                ],
            )
            connection.execute(
                walks.insert(),
                [
                    {
                        "id": random_id(),
                        "subject_uid": uid,
                        "digest": simulated[n].digest if n < len(simulated) else f"mixed-{n}",
                        "source": "simulated",
                        "created_at": now(),
                        "quality": asdict(signature.quality),
                        "signature_version": SIGNATURE_VERSION,
                        "signature": signature.to_bytes(),
                        "samples": simulated[n % len(simulated)].samples if n < 1000 else None,
                        "frames": frames,
                    }
                    for uid, n, _, signature in batch
                ],
            )
        fitted = models.Fit(SIGNATURE_VERSION, now(), 0, size, crowds.model().to_bytes())
        models.publish(connection, fitted, revision)
