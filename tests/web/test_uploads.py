"""An upload is weighed by what it unpacks to, and waits its turn accordingly."""

import gzip
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gaitway import limits
from gaitway.recordings import to_json
from gaitway.recordings.sizes import unpacked_size
from gaitway.web import uploads
from tests.site import ok, walk_of

LIMIT = 100_000


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda content: gzip.compress(content) + gzip.compress(b"the last member is small"),
        lambda content: zipped("a.npy", content),
        lambda content: gzip.compress(zipped("a.npy", content)),
    ],
)
def test_the_size_is_that_of_the_content(pack):
    assert LIMIT / 2 <= unpacked_size(pack(b"0" * (LIMIT // 2)), LIMIT) <= LIMIT
    assert unpacked_size(pack(b"0" * LIMIT * 50), LIMIT) > LIMIT


def test_a_video_is_always_heavy_and_a_damaged_file_is_left_to_its_reader():
    assert unpacked_size(b"RIFF\0\0\0\0AVI LIST", LIMIT) > LIMIT
    random = np.random.default_rng(1)
    for whole in (gzip.compress(b"0123" * 500), zipped("a.png", b"0123" * 500)):
        for _ in range(300):
            damaged = bytearray(whole[: random.integers(10, 2 * len(whole))])
            damaged[random.integers(len(damaged))] = random.integers(256)
            assert unpacked_size(bytes(damaged), LIMIT) >= 0


def test_small_files_that_unpack_large_take_turns_while_others_pass(embedded_site, monkeypatch):
    """With no turn to be had, whatever needs one times out."""
    monkeypatch.setattr(limits, "HEAVY_UPLOADS", 0)
    monkeypatch.setattr(limits, "READING_S", 0.3)
    bomb = gzip.compress(b"0," * uploads.HEAVY_BYTES)
    with ThreadPoolExecutor(3) as threads:
        waiting = threads.map(lambda _: embedded_site.post("/match", content=bomb), range(3))
        ok(embedded_site.post("/match", content=gzip.compress(to_json(walk_of(1)))))
    assert all("was not read within" in ok(answer, 503)["detail"] for answer in waiting)
