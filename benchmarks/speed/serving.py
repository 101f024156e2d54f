"""Real servers over loopback HTTP: a match, an enrolment, and a replica's memory."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import httpx

from benchmarks.speed import crowds
from benchmarks.speed.rows import Row, median_ms
from benchmarks.speed.sites import STORES, store
from gaitway.recognition.search import SHORTLIST_FROM_ROWS
from gaitway.recognition.skeletons import fused, nambiar
from gaitway.recordings import to_json
from tests.servers import Gaitway, Process, free_port, http_client

KERNELS_LOAD_S = 5
SMALL = SHORTLIST_FROM_ROWS + 1


class Bare(Process):
    def __init__(self) -> None:
        port = free_port()
        self.http = http_client(f"http://127.0.0.1:{port}")
        super().__init__([sys.executable, "-m", "benchmarks.speed.bare", "--port", port], port)

    def answers(self) -> object:
        with suppress(httpx.TransportError):
            return self.http.get("/docs")


def upload(server: Gaitway | Bare, path: str, recording: bytes) -> httpx.Response:
    return server.http.post(path, files={"file": ("walk.json", recording)}).raise_for_status()


def match_rows(size: int = 10_000) -> Iterator[Row]:
    recordings = [to_json(crowds.walk_of(n, seed=1)) for n in range(400)]
    for kind in STORES:
        with store(kind, size) as place, Gaitway("up", **place) as ours, Bare() as bare:
            assert len(upload(ours, "/match", recordings[0]).json()["candidates"]) == 10
            time.sleep(KERNELS_LOAD_S)  # They load in the background, once for each process.
            ours_ms, bare_ms = median_ms(
                recordings, partial(upload, ours, "/match"), partial(upload, bare, "/match")
            )
        work = f"`POST /match`, a 2 s walk, {size:,} subjects, {kind}"
        yield Row(work, "a route that only receives it", ours_ms, bare_ms, "ms", 10)


def enrolment_rows(sizes: tuple[int, int] = (10_000, 1_000)) -> Iterator[Row]:
    people = range(crowds.SIMULATED, crowds.SIMULATED + 60)
    newcomers = [
        (f"new{n}", *(to_json(crowds.walk_of(n, seed)) for seed in (0, 1))) for n in people
    ]

    def enrol_and_match(server: Gaitway, newcomer: tuple[str, bytes, bytes]) -> None:
        subject, first, second = newcomer
        server.http.post("/subjects", json={"id": subject}).raise_for_status()
        upload(server, f"/subjects/{subject}/walks", first)
        upload(server, "/match", second)

    for kind in STORES:
        with ExitStack() as stack:
            places = [stack.enter_context(store(kind, size)) for size in sizes]
            servers = [stack.enter_context(Gaitway("up", **place)) for place in places]
            large_ms, small_ms = median_ms(
                newcomers, *(partial(enrol_and_match, s) for s in servers)
            )
        work = f"One more enrolment, then a match, {sizes[0]:,} subjects, {kind}"
        yield Row(work, f"the same at {sizes[1]:,}", large_ms, small_ms, "ms", 2)


def memory_rows(sizes: tuple[int, ...] = (100_000, 1_000_000)) -> Iterator[Row]:
    """Needs Linux, for a process's resident size."""

    def resident_mb(subjects: int) -> Iterator[float]:
        with (
            store("Postgres", subjects, with_frames=False) as place,
            closing(Gaitway("serve", "matching", **place)) as replica,
        ):
            replica.launch().wait(timeout_s=900)
            time.sleep(KERNELS_LOAD_S)
            for method in ("fused", "nambiar"):
                upload(replica, f"/match?method={method}", to_json(crowds.walk_of(0, seed=1)))
                status = Path(f"/proc/{replica.process.pid}/status").read_text()
                yield int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024 / 1e6

    numbers = len(fused.WEIGHTS) * (fused.DIRECTIONS + 1) + nambiar.COLUMNS
    # The baseline is the smallest gallery that loads Numba, whose 130 MB do not grow with it.
    beside, small_mb = f"{numbers} float32 numbers a subject", max(resident_mb(SMALL))
    for size in sizes:
        for asked, full_mb in zip(
            ("", ", once asked for `nambiar`"), resident_mb(size), strict=True
        ):
            work = f"A replica's memory over one with {SMALL:,}, {size:,} subjects{asked}"
            yield Row(work, beside, full_mb - small_mb, (size - SMALL) * numbers * 4 / 1e6, "MB", 2)
