"""The feature service: camera frames in, walks with their signatures out."""

from datetime import timedelta

from gaitway.runtime.service import Context, Job, Service
from gaitway.runtime.streams import streams_of
from gaitway.store import cameras, consumed
from gaitway.store.database import Database
from gaitway.store.schema import now
from gaitway_features.metrics import Metrics
from gaitway_features.worker import Worker

CONSUMED_KEPT = timedelta(days=7)
"""Far longer than a node keeps a batch that it might send again."""

REJECTIONS_KEPT = timedelta(days=1)

# Long enough for one read and one commit to serve many cameras.
_PAUSE_S = 0.1


def service(context: Context) -> Service:
    streams = context.shared(streams_of)
    worker = Worker(context.database, streams, Metrics(context.registry))
    context.checks["broker"] = streams.ping
    return Service(
        jobs=[
            Job("turn frames into walks", worker.step, _PAUSE_S, finish=worker.drain),
            Job("forget old frame numbers", lambda: _forget(context.database), 600),
        ],
    )


def _forget(database: Database) -> None:
    with database.write() as connection:
        consumed.forget_before(connection, now() - CONSUMED_KEPT)
        cameras.forget_rejections_before(connection, now() - REJECTIONS_KEPT)
