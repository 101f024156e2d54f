"""Times what has no peer, through each interface, small and large.

python -m benchmarks.speed.wide
"""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.data import unpacked
from benchmarks.speed import crowds, live, sites
from benchmarks.speed.rows import seconds
from benchmarks.speed.serving import upload
from gaitway import Method, Walk, read_walks
from gaitway.measured import fit_passes, measure_passes
from gaitway.recognition import measure
from gaitway.recordings import to_json
from gaitway.settings import Settings
from gaitway.simulation.masks import with_masks
from gaitway.store.database import Database
from gaitway.streams.batch import encode
from gaitway_capture.replay import ticks_of
from tests.cameras import batches_of, push
from tests.servers import ADMIN_KEY, Gaitway, Redis, run_gaitway, wait_for
from tests.site import settled_model

Timings = Iterator[tuple[str, float]]


def command(*arguments: object, turns: int = 1, **settings: object) -> float:
    return seconds(lambda: run_gaitway(*arguments, **settings).check_returncode(), turns)


def manifest(path: Path, files: list[Path], subject: Callable[[Path], str]) -> Path:
    path.write_text("path,subject\n" + "".join(f"{file},{subject(file)}\n" for file in files))
    return path


def library() -> Timings:
    short, long = crowds.walk_of(0), read_walks(unpacked("kgbd") / "Person001" / "1.txt")[0]
    [masks] = read_walks(unpacked("casia-b") / "001" / "001-nm-01-090.npy")
    for name, walk in (("2 s of skeletons", short), ("20 s of skeletons", long), ("masks", masks)):
        yield f"Library: measure {name}", seconds(partial(measure, walk), 30)
    walks = [(f"p{n // 3}", crowds.walk_of(n // 3, n % 3)) for n in range(1_200)]
    passes = [(subject, measure_passes([walk]).passes[0]) for subject, walk in walks]
    for count in (30, 1_200):
        fitting = partial(fit_passes, passes[:count], list(Method))
        yield f"Library: fit and calibrate, {count:,} walks of 2 s", seconds(fitting, 3)
    yield from _large_gallery_with_masks()
    importing = partial(subprocess.run, [sys.executable, "-c", "import gaitway"], check=True)
    yield "Library: start Python and `import gaitway`", seconds(importing, 5)


def _large_gallery_with_masks(size: int = 100_000) -> Timings:
    seeds = measure_passes(with_masks(crowds.walk_of(n)) for n in range(200)).passes
    model = fit_passes([(f"p{n}", each) for n, each in enumerate(seeds)], list(Method))
    index = crowds.index_of(model, crowds.crowd(size, seeds))
    both = with_masks(crowds.walk_of(0, seed=1))
    for what, walk, method in (
        ("masks", Walk(masks=both.masks), Method.FUSED),
        ("skeletons with masks", both, Method.FUSED),
        ("masks by `aei-ami`", both, Method.AEI_AMI),
    ):
        matching = partial(index.match, [measure(walk)], method)
        yield f"Library: match {what}, {size:,} subjects", seconds(matching, 9)
    yield "Library: remove one of those subjects", seconds(partial(index.remove, "p0"))


def commands(folder: Path) -> Timings:
    def kgbd(walks: str) -> Path:
        files = sorted(unpacked("kgbd").glob(f"*/[{walks}].txt"))
        return manifest(folder / f"{walks}.csv", files, lambda file: file.parent.name)

    gist = sorted(unpacked("gist").glob("*normal[123]/*Data3.csv"))
    small = manifest(folder / "small.csv", gist, lambda file: file.name.partition("_")[0])
    yield "`gaitway --help`", command("--help", turns=5)
    yield "`identify`, 30 walks enrolled, 1 probe", command("identify", "--gallery", small, gist[0])
    large = "identify", "--gallery", kgbd("123"), "--probes", kgbd("456")
    yield "`identify`, 300 walks of 20 s enrolled, 203 probes", command(*large)
    pattern = unpacked("gist") / "human{subject}_normal{event}" / "*Data{view}.csv"
    yield "`evaluate`, 600 walks, 6 views", command("evaluate", pattern, "--out", folder / "report")
    yield "`inspect`", command("inspect", gist[0], "--out", folder / "walk.png")

    with closing(Gaitway("up", data_dir=folder / "site")) as server:
        yield "`up`, until ready", seconds(server.start)
        client = {"url": server.url, "key": ADMIN_KEY}
        enrolling = "enroll", "--manifest", kgbd("123")
        yield "`enroll`, 300 walks of 20 s, with the fit", command(*enrolling, **client)
        yield (
            "`match`",
            command("match", unpacked("kgbd") / "Person001" / "4.txt", turns=5, **client),
        )
        replaying = "capture", "--camera", "a", "--fast", "--replay", *gist
        yield "`capture --replay --fast`, 30 walks", command(*replaying, **client)


def large_sites(folder: Path) -> Timings:
    with sites.store("Postgres", 100_000) as place, closing(Gaitway("up", **place)) as server:
        yield "`up` with 100,000 subjects, until ready", seconds(server.start)
        yield "`GET /subjects?q=`, 100,000 subjects", _get(server, "/subjects?q=p9999")
    with sites.store("Postgres", 10_000) as place, Redis() as broker:
        yield "`backup`, 10,000 subjects", command("backup", folder / "backup", **place)
        restoring = "restore", folder / "backup", "--yes", "--data-dir", folder / "restored"
        yield "`restore` of that into SQLite", command(*restoring)
        with Gaitway("up", redis_url=broker.url, **place) as server:
            yield from _matches_beside_cameras(server, broker.url)
            add_sightings(place, 1_000_000)
            for query in ("", "?camera=c7", "?subject=p3", "?verdict=unusable"):
                yield f"`GET /sightings{query}`, a million rows", _get(server, f"/sightings{query}")


def cameras_over_http(cameras: int = 20, walks_each: int = 10) -> Timings:
    """The server's processor time. Each request is one batch, as from a camera in real time."""
    plain = [crowds.walk_of(n, seed=1) for n in range(cameras)]
    masked = [with_masks(walk) for walk in plain]
    kinds = {"skeletons": plain, "masks": [Walk(masks=w.masks) for w in masked], "both": masked}
    for what, walks in kinds.items():
        with sites.store("SQLite", 0) as place, Gaitway("up", **place) as server:
            for number, walk in enumerate(walks):
                server.http.post("/subjects", json={"id": f"p{number}"}).raise_for_status()
                upload(server, f"/subjects/p{number}/walks", to_json(walk))
            settled_model(server.http)
            before_s = live.cpu_s(server.process.pid)
            for number, walk in enumerate(walks * walks_each):
                for batch in batches_of(ticks_of(walk, "walker", 0)):
                    push(server.http, f"c{number % cameras}", encode(batch)).raise_for_status()
            total = cameras * walks_each
            wait_for(partial(_has_sightings, server, total), "every sighting")
            used_s = live.cpu_s(server.process.pid) - before_s
        yield f"One second of a walker, over HTTP: {what}", used_s / (2 * total)


def _has_sightings(server: Gaitway, count: int) -> bool:
    return sum(server.http.get("/model").json()["traffic"].values()) >= count


def _get(server: Gaitway, path: str) -> float:
    return seconds(lambda: server.http.get(path).raise_for_status(), 5)


def _matches_beside_cameras(server: Gaitway, redis_url: str) -> Timings:
    cameras = threading.Thread(target=live.send, args=(redis_url, live.script(50, 100, 12)))
    cameras.start()
    match = partial(upload, server, "/match", to_json(crowds.walk_of(0, seed=1)))
    with ThreadPoolExecutor(32) as callers:
        times_s = list(callers.map(seconds, [match] * 2_000))
    cameras.join()
    for name, share in (("median", 50), ("p95", 95)):
        work = f"`POST /match`, 32 callers, 50 live cameras, 10,000 subjects, one process: {name}"
        yield work, float(np.percentile(times_s, share))


def add_sightings(place: dict, count: int) -> None:
    """Copies of those that the cameras made, at earlier times."""
    columns = "camera, late, verdict, subject_uid, who_uid, outcome, result, quality, review"
    with closing(Database(Settings(**place))) as database, database.write(long=True) as connection:
        connection.exec_driver_sql(
            f"INSERT INTO sightings (id, started_at, ended_at, created_at, {columns})"
            f" SELECT id || n, at, at, now(), {columns}"
            " FROM generate_series(1, 100000) n, sightings,"
            f" LATERAL (SELECT started_at - n * interval '1 minute' AS at) earlier LIMIT {count}"
        )
        connection.exec_driver_sql("ANALYZE")


def main() -> None:
    print("| Work | Time |\n| --- | ---: |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for timings in (library(), commands(folder), large_sites(folder), cameras_over_http()):
            for work, time_s in timings:
                took = f"{time_s:.1f} s" if time_s >= 1 else f"{1000 * time_s:.3g} ms"
                print(f"| {work} | {took} |", flush=True)


if __name__ == "__main__":
    main()
