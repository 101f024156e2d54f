"""The live path on real Redis and Postgres: `python -m benchmarks.speed.live`.

Simulated Kinects each show one walker after another, with no pause. As on a real Kinect nothing
says that a walker has left: the worker finds that out, and checks that the next is somebody else.
Everything runs on this machine, the cameras too. It needs Linux, for each process's CPU time.
"""

import argparse
import os
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
import psycopg
import redis

from gaitway.client import Client
from gaitway.simulation import Person, simulate_walk
from gaitway.streams.batch import Batch, Piece, encode
from gaitway.streams.redis_publisher import FIELD, STREAM_PREFIX
from gaitway_features.continuity import LONGEST_BREAK_S
from tests.live.site import metric
from tests.servers import ADMIN_KEY, Gaitway, Postgres, Redis, wait_for

FPS = 30
BATCH_FRAMES = 6
BATCH_S = BATCH_FRAMES / FPS
BATCHES_PER_WALK = 12
BATCHES_TO_CLOSE = int(LONGEST_BREAK_S / BATCH_S) + 1
SLICES = 4
"""Cameras are not in step: a quarter of them send at a time."""

WARM_UP_S = 8


@dataclass
class Seen:
    """(when, seconds) of each sighting's delay and of each reading of the workers' lag."""

    delays: list[tuple[float, float]] = field(default_factory=list)
    lags: list[tuple[float, float]] = field(default_factory=list)


def batch_of(walks: list, camera: int, number: int) -> bytes:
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
    return encode(Batch(version=1, run="run", sensor_s=times_s[-1], pieces=[piece], fps=FPS))


def send(url: str, cameras: int, subjects: int, duration_s: float) -> int:
    """Returns how many walks were begun. A quarter of the walkers are strangers."""
    walk_s = BATCHES_PER_WALK * BATCH_S
    people = [Person.random(number % (subjects * 4 // 3)) for number in range(211)]
    walks = [simulate_walk(p, 100 + n, duration_s=walk_s).skeletons for n, p in enumerate(people)]
    total = round(duration_s / walk_s) * BATCHES_PER_WALK
    with redis.Redis.from_url(url) as client:
        started_s = time.monotonic()
        for step in range((total + BATCHES_PER_WALK) * SLICES):
            time.sleep(max(0, started_s + step * BATCH_S / SLICES - time.monotonic()))
            pipeline = client.pipeline(transaction=False)
            for camera in range(step % SLICES, cameras, SLICES):
                number = step // SLICES - camera // SLICES % BATCHES_PER_WALK
                if 0 <= number < total:
                    data = batch_of(walks, camera, number)
                    pipeline.execute_command("XADD", f"{STREAM_PREFIX}c{camera}", "*", FIELD, data)
            pipeline.execute()
    return cameras * total // BATCHES_PER_WALK


def watch(url: str, workers: list[Gaitway], seen: Seen, stop: threading.Event) -> None:
    """A sighting counts from when another connection can read its event."""
    query = (
        "SELECT events.id, extract(epoch FROM ended_at)::float FROM events"
        " JOIN sightings ON sightings.id = sighting_id WHERE events.id > %s ORDER BY events.id"
    )
    cursor = 0
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection:
        for turn in count():
            if stop.wait(0.05):
                return
            rows = connection.execute(query, [cursor]).fetchall()
            cursor, now_s = rows[-1][0] if rows else cursor, time.time()
            closed_s = [ended_s + BATCHES_TO_CLOSE * BATCH_S for _, ended_s in rows]
            seen.delays += [(each, now_s - each) for each in closed_s]
            if turn % 20 == 0:
                seen.lags.append((now_s, max(metric(w, "gaitway_stream_lag") for w in workers)))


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


def report(seen: Seen, start_s: float, end_s: float) -> None:
    def between(readings: list, low: float, high: float) -> list[float]:
        low_s, high_s = np.interp([low, high], [0, 1], [start_s + WARM_UP_S, end_s])
        return [seconds for when_s, seconds in readings if low_s <= when_s < high_s] or [np.nan]

    early_s, late_s = (np.median(between(seen.lags, low, low + 1 / 3)) for low in (0, 2 / 3))
    median_s, p95_s = np.percentile(between(seen.delays, 0, 1), [50, 95])
    print(f"lag, first and last third   {early_s:.2f} s, {late_s:.2f} s   (target: not growing)")
    print(f"walk closed to sighting     {median_s:.2f} s median, {p95_s:.2f} s p95   (target: 1 s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"cameras": 500, "seconds": 60, "subjects": 100, "workers": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with ExitStack() as stack:
        postgres = Postgres()
        postgres.command.remove("-F")  # Tests do without fsync; a site does not.
        database_url = stack.enter_context(postgres).new_database()
        broker = stack.enter_context(Redis())
        gallery, matching, *workers = [
            stack.enter_context(
                Gaitway("serve", name, database_url=database_url, redis_url=broker.url)
            )
            for name in ("gallery", "matching", *options.workers * ["features"])
        ]
        enrol(gallery, options.subjects)

        parts = {"features": workers, "matching": [matching], "Postgres": [postgres]}
        parts |= {"Redis": [broker], "gallery": [gallery]}
        before = {name: sum(cpu_s(p.process.pid) for p in part) for name, part in parts.items()}
        seen, stop, own_s, start_s = Seen(), threading.Event(), time.process_time(), time.time()
        watcher = threading.Thread(target=watch, args=(database_url, workers, seen, stop))
        watcher.start()
        stack.callback(watcher.join)
        stack.callback(stop.set)
        walks = send(broker.url, options.cameras, options.subjects, options.seconds)
        wait_for(lambda: len(seen.delays) >= walks, "every sighting", timeout_s=600)

        print(
            f"{options.cameras} cameras, {options.cameras * FPS:,} frames/s, {os.cpu_count()} cores"
        )
        print(f"walks sent, sightings       {walks:,}, {len(seen.delays):,}")
        report(seen, start_s, start_s + options.seconds)
        used_s = {
            n: sum(cpu_s(p.process.pid) for p in part) - before[n] for n, part in parts.items()
        }
        used_s["the cameras"] = time.process_time() - own_s
        for name, seconds in (*used_s.items(), ("all", sum(used_s.values()))):
            per_frame_s = seconds / (walks * BATCHES_PER_WALK * BATCH_FRAMES)
            cores = per_frame_s * options.cameras * FPS
            print(f"CPU of {name:<20} {per_frame_s * 1e6:5.1f} µs a frame, {cores:.2f} cores")


if __name__ == "__main__":
    main()
