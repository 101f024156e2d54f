"""A real server that holds 100,000 walks of simulated strangers, and searches among them."""

import time
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from functools import partial
from itertools import islice

import httpx

from benchmarks.speed import crowds
from benchmarks.speed.rows import Row, median_ms
from benchmarks.speed.serving import KERNELS_LOAD_S, Bare
from benchmarks.speed.sites import STORES, store
from gaitway.linking import MOST_HELD
from gaitway.recognition import SIGNATURE_VERSION, Cause, Result, Verdict
from gaitway.settings import Settings
from gaitway.store import live_walks, verdicts
from gaitway.store.database import Database
from gaitway.store.live_walks import LiveWalk
from gaitway.store.schema import now
from gaitway.store.verdicts import Judged, Ruling
from tests.servers import Gaitway, wait_for

CAMERAS = 20


def hold_walks(database: Database, size: int) -> None:
    """The newest walks, which the fit sees, are the simulated ones. The mixed have no frames."""
    result = Result(Verdict.UNKNOWN, reason="Nobody is enrolled.", cause=Cause.NO_GALLERY)
    crowd, latest = enumerate(crowds.crowd(size)), now()
    while batch := list(islice(crowd, 1000)):
        walks, judged = [], []
        for number, (name, signature) in batch:
            ended_at = latest - timedelta(seconds=number / 2)
            times = ended_at - timedelta(seconds=2), ended_at, ended_at
            measured = SIGNATURE_VERSION, signature.to_bytes(), None, None
            walk = LiveWalk(name, 1, f"c{number % CAMERAS}", *times, *measured)
            is_simulated = number < crowds.SIMULATED
            walks.append((walk, crowds.walk_of(number).to_bytes() if is_simulated else b""))
            judged.append(Judged(walk, Ruling(result), signature.quality))
        with database.write(long=True) as connection:
            live_walks.put(connection, walks)
            live_walks.claim(connection, len(walks))
            verdicts.record(connection, judged)


def ask(server: Gaitway | Bare, number: int) -> httpx.Response:
    return server.http.get(f"/sightings/p{number}/similar")


def request_rows(size: int = MOST_HELD) -> Iterator[Row]:
    for kind in STORES:
        with store(kind, 0) as place:
            with closing(Database(Settings(**place))) as database:
                hold_walks(database, size)
            with Gaitway("up", **place) as ours, Bare() as bare:
                wait_for(lambda: ask(ours, 0).is_success, "the index", timeout_s=600)
                time.sleep(KERNELS_LOAD_S)
                assert len(ask(ours, 1).json()["items"]) == 10
                ours_ms, bare_ms = median_ms(range(400), partial(ask, ours), partial(ask, bare))
        work = f"`GET /sightings/{{id}}/similar`, {size:,} held walks, {kind}"
        yield Row(work, "a route that does nothing", ours_ms, bare_ms, "ms", 10)
