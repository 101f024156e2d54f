"""The live path on real Redis and Postgres.

Simulated Kinects each show one walker after another, with no pause. As on a real Kinect nothing
says that a walker has left: the worker finds that out, and checks that the next is somebody else.
Everything runs on this machine, the cameras too. It needs Linux, for each process's CPU time.
"""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import psycopg
import redis

from benchmarks.speed.rows import Row
from benchmarks.speed.sites import durable_postgres
from gaitway.client import Client
from gaitway.simulation import Person, simulate_walk
from gaitway.store import cursors
from gaitway.streams.batch import Batch, Piece, encode
from gaitway.streams.redis_publisher import FIELD, STREAM_PREFIX
from gaitway_features.assembly import LONGEST_BREAK_S
from tests.live.site import metric
from tests.servers import ADMIN_KEY, Gaitway, Redis, wait_for

FPS = 30
BATCH_FRAMES = 6
BATCH_S = BATCH_FRAMES / FPS
BATCHES_PER_WALK = 12
WALK_S = BATCHES_PER_WALK * BATCH_S
BATCHES_TO_CLOSE = int(LONGEST_BREAK_S / BATCH_S) + 1
SLICES = 4
"""Cameras are not in step: a quarter of them send at a time."""

Step = tuple[int, list[bytes]]
"""How many batches are sent at one time, and their commands."""

WARM_UP_S = 8
WATCH_S = 0.05

_NIGHT = {"start": "22:00", "end": "06:00", "time_zone": "Europe/London"}
RULES = [
    {"on": "stranger"},
    {"on": "stranger", "cameras": [f"c{camera}" for camera in range(50)]},
    {"on": "stranger", "hours": _NIGHT},
    {"on": "subject", "cooldown_s": 60},
    {"on": "subject", "cameras": ["c0", "c1"]},
    {"on": "subject", "direction": "out", "hours": _NIGHT},
    *({"on": "subject", "subjects": [f"p{number}"]} for number in range(4)),
]


@dataclass
class Seen:
    """(when, seconds) of each reading of the workers' lag, and of each walk's delay.

    delays: by the type of an event, and then by its sighting, the time to the first such event.
    """

    lags: list[tuple[float, float]] = field(default_factory=list)
    delays: dict[str, dict[str, tuple[float, float]]] = field(
        default_factory=lambda: {"sighting": {}, "update": {}, "alert": {}}
    )


def batch_of(walks: list, camera: int, number: int, run: str) -> bytes:
    walk, part = divmod(number, BATCHES_PER_WALK)
    body = walks[(camera + 7 * walk) % len(walks)]
    first = part * BATCH_FRAMES
    times_s = [(number * BATCH_FRAMES + frame) / FPS for frame in range(BATCH_FRAMES)]
    piece = Piece(
        track=str(walk),
        first_frame=first,
        times_s=times_s,
        floor=body.floor,
        joints=body.joints_m[first : first + BATCH_FRAMES].tobytes(),
        states=body.states[first : first + BATCH_FRAMES].tobytes(),
    )
    return encode(Batch(version=1, run=run, sensor_s=times_s[-1], pieces=[piece], fps=FPS))


def script(cameras: int, subjects: int, duration_s: float, run: str = "run") -> list[Step]:
    """Makes the batches beforehand, since real cameras do not share the server's cores.

    A quarter of the walkers are strangers.
    """
    people = [Person.random(number % (subjects * 4 // 3)) for number in range(211)]
    walks = [simulate_walk(p, 100 + n, duration_s=WALK_S).skeletons for n, p in enumerate(people)]
    total = round(duration_s / WALK_S) * BATCHES_PER_WALK
    packer = redis.Connection()

    def commands(step: int) -> Iterator[tuple]:
        for camera in range(step % SLICES, cameras, SLICES):
            number = step // SLICES - camera // SLICES % BATCHES_PER_WALK
            if 0 <= number < total:
                data = batch_of(walks, camera, number, run)
                yield "XADD", f"{STREAM_PREFIX}c{camera}", "*", FIELD, data

    steps = (list(commands(step)) for step in range((total + BATCHES_PER_WALK) * SLICES))
    return [(len(step), [b"".join(packer.pack_commands(step))]) for step in steps]


def send(url: str, steps: list[Step]) -> int:
    """Returns how many walks were sent."""
    with redis.Redis.from_url(url, single_connection_client=True) as client:
        started_s = time.monotonic()
        for number, (batches, packed) in enumerate(steps):
            time.sleep(max(0, started_s + number * BATCH_S / SLICES - time.monotonic()))
            client.connection.send_packed_command(packed)
            for _ in range(batches):
                client.connection.read_response()
    return sum(batches for batches, _ in steps) // BATCHES_PER_WALK


def watch(url: str, worker: Gaitway, seen: Seen, stop: threading.Event) -> None:
    """A sighting counts from when another connection can read its event."""
    query = (
        "SELECT events.id, type, sighting_id, extract(epoch FROM ended_at)::float FROM events"
        " JOIN sightings ON sightings.id = sighting_id WHERE events.id > %s ORDER BY events.id"
    )
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection:
        [cursor] = connection.execute("SELECT latest FROM event_counter").fetchone()
        for turn in count():
            if stop.wait(WATCH_S):
                return
            rows = connection.execute(query, [cursor]).fetchall()
            cursor, now_s = rows[-1][0] if rows else cursor, time.time()
            for _, kind, sighting, ended_s in rows:
                closed_s = ended_s + BATCHES_TO_CLOSE * BATCH_S
                seen.delays.get(kind, {}).setdefault(sighting, (closed_s, now_s - closed_s))
            if turn % 20 == 0:
                seen.lags.append((now_s, metric(worker, "gaitway_stream_lag")))


def cpu_s(pid: int) -> float:
    """Of a process and its children, living or ended."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(") ")[2].split()
        except OSError:
            continue
        if pid in (int(stat.parent.name), int(fields[1])):
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def enrol(gallery: Gaitway, subjects: int) -> None:
    with Client(gallery.url, ADMIN_KEY) as client:
        for number in range(subjects):
            client.create_subject(f"p{number}")
            for seed in range(3):
                client.enroll(f"p{number}", simulate_walk(Person.random(number), seed))
        wait_for(lambda: not client.model().pending, "the model", timeout_s=600)


def is_idle(server: Gaitway) -> bool:
    before_s = cpu_s(server.process.pid)
    time.sleep(3)
    return cpu_s(server.process.pid) - before_s < 0.5


def wait_for_visitors_and_alerts(url: str) -> None:
    """Otherwise the slowest would be missing from the delays."""
    behind = (
        "SELECT EXISTS (SELECT FROM sightings WHERE linking = 'new')"
        " OR (SELECT event_id FROM cursors WHERE reader = %s) < (SELECT latest FROM event_counter)"
    )
    with psycopg.connect(url, autocommit=True) as connection:
        wait_for(
            lambda: not connection.execute(behind, [cursors.RULES]).fetchone()[0], "links", 600
        )
    time.sleep(2 * WATCH_S)


def judged(
    seen: Seen, start_s: float, end_s: float, work: str, events: Iterable[str]
) -> Iterator[Row]:
    def between(readings: Iterable, low: float, high: float) -> list[float]:
        low_s, high_s = np.interp([low, high], [0, 1], [start_s + WARM_UP_S, end_s])
        return [seconds for when_s, seconds in readings if low_s <= when_s < high_s] or [np.nan]

    early_s, late_s = (np.median(between(seen.lags, low, low + 1 / 3)) for low in (0, 2 / 3))
    beside = "that in the first third, plus one batch"
    yield Row(f"{work}: lag in the last third", beside, late_s, early_s + BATCH_S, "s", 1)
    p95_s = {
        kind: np.percentile(between(delays.values(), 0, 1), 95)
        for kind, delays in seen.delays.items()
    }
    yield Row(f"{work}: walk closed to sighting, p95", "one second", p95_s["sighting"], 1, "s", 1)
    # The linker's `update` is a walk's only one, since no walk is closed early here.
    for kind in events:
        name = "visitor" if kind == "update" else kind
        yield Row(f"{work}: walk closed to {name}, p95", "two seconds", p95_s[kind], 2, "s", 1)


def rows(
    cameras: int = 500,
    seconds: int = 60,
    subjects: int = 100,
    *,
    rules: bool = False,
    visitors: bool = False,
) -> Iterator[Row]:
    with ExitStack() as stack:
        postgres = stack.enter_context(durable_postgres())
        database_url, broker = postgres.new_database(), stack.enter_context(Redis())
        gallery, matching, worker = [
            stack.enter_context(
                Gaitway("serve", name, database_url=database_url, redis_url=broker.url)
            )
            for name in ("gallery", "matching", "features")
        ]
        enrol(gallery, subjects)
        for number, rule in enumerate(RULES if rules else []):
            matching.http.post("/rules", json={"name": f"rule {number}", **rule}).raise_for_status()
        if visitors:
            gallery.http.patch("/settings", json={"link_visitors": True}).raise_for_status()
            # A site fits its linking model while its first 400 walks pass, and seldom afterwards.
            send(broker.url, script(250, subjects, 5, "warm-up"))
            time.sleep(LONGEST_BREAK_S)
            wait_for(partial(is_idle, matching), "the linking model", timeout_s=600)

        steps = script(cameras, subjects, seconds)
        parts = {"features": worker, "matching": matching, "Postgres": postgres, "Redis": broker}
        before_s = {name: cpu_s(part.process.pid) for name, part in parts.items()}
        seen, stop, start_s = Seen(), threading.Event(), time.time()
        watcher = threading.Thread(target=watch, args=(database_url, worker, seen, stop))
        watcher.start()
        stack.callback(watcher.join)
        stack.callback(stop.set)
        walks = send(broker.url, steps)
        wait_for(lambda: len(seen.delays["sighting"]) >= walks, "every sighting", timeout_s=600)
        assert len(seen.delays["sighting"]) == walks
        if rules:
            wait_for_visitors_and_alerts(database_url)

        work = f"{cameras} live cameras" + ", visitors" * visitors + ", ten rules" * rules
        events = ["update"] * visitors + ["alert"] * rules
        yield from judged(seen, start_s, start_s + seconds, work, events)
        for name, part in parts.items():
            used_s = cpu_s(part.process.pid) - before_s[name]
            yield Row(f"{work}: processor time of {name}", "real time", used_s, seconds, "s", 1)
