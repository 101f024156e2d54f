from contextlib import closing

import pytest
from prometheus_client import CollectorRegistry
from sqlalchemy import select

from gaitway.store import live_walks
from gaitway.store.database import Database
from gaitway.store.migrations import migrate
from gaitway.streams.batch import encode
from gaitway.streams.local import LocalStreams
from gaitway_features import worker
from gaitway_features.metrics import Metrics
from tests.cameras import batches_of


class Bench:
    """A real worker and store, stepped by hand."""

    def __init__(self, database):
        self.database, self.streams = database, LocalStreams()
        self.replace_worker()

    def replace_worker(self):
        self.registry = CollectorRegistry()
        self.worker = worker.Worker(self.database, self.streams, Metrics(self.registry))

    def send(self, batches, camera="door"):
        """Returns the stream's backlog once the worker has read all of it."""
        for batch in batches:
            self.streams.publish(camera, batch if isinstance(batch, bytes) else encode(batch))
        self.worker._lease_due_s = 0
        while self.worker.step():
            continue
        return len(self.streams._streams[camera].held)

    def watch(self, ticks):
        assert self.send(batches_of(ticks)) == 0
        return self.walks()

    def fall_silent(self):
        self.worker.drain()

    def walks(self):
        """[(facts, frames)], by their start on the sensor's clock."""
        with self.database.read() as connection:
            ids = connection.scalars(select(live_walks.live_walks.c.id)).all()
            found = [live_walks.get(connection, each) for each in ids]
        return sorted(found, key=lambda each: (each[1].skeletons or each[1].masks).times_s[0])

    def lengths(self):
        return [len(walk.skeletons) for _, walk in self.walks()]


@pytest.fixture(autouse=True)
def no_waiting_for_frames(monkeypatch):
    """A worker that is stepped by hand has been sent all that it will get."""
    monkeypatch.setattr(worker, "_READ_WAIT_S", 0)


@pytest.fixture
def bench(embedded_settings):
    with closing(Database(embedded_settings)) as database:
        migrate(database)
        yield Bench(database)


@pytest.fixture
def on_each_store(database):
    return Bench(database)
