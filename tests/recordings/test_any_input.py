"""Whatever the bytes, the readers give a sound walk or one of Gaitway's errors."""

import gzip
from contextlib import suppress
from functools import cache

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitway.errors import GaitwayError
from gaitway.recordings import read_manifest, read_walks, to_json
from gaitway.simulation import Person, simulate_walk
from gaitway.walk import Masks, Walk
from tests.recordings import writers
from tests.recordings.writers import V2, text

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=600)

PIECES = st.sampled_from(
    [b"", b"\n", b"\r", b",", b";", b"\t", b" ", b'"', b"\0", b"\xff", b"-", b"0", b"nan", b"1e999",
     b"2e267", b"1e-320", b"9" * 30, b"null", b"[", b"]", b"{}", b"\\", b"12:00", b"Head", b"time"]
)  # fmt: skip
CELLS = st.one_of(
    PIECES.map(lambda piece: piece.decode("latin-1")), st.floats(), st.integers(-2, 26)
)


@cache
def short_walk():
    return simulate_walk(Person.random(1), seed=1).skeletons[:10]


def tables():
    joints, times_s = short_walk().joints_m, short_walk().times_s
    return [
        writers.named_rows(joints, time=times_s, body=[1] * 10),
        writers.plain_rows(joints, [f"00:{time_s:05.2f}" for time_s in times_s]),
        writers.grouped_rows(joints, lambda _, point: (2, *point), range(10)),
        writers.joint_rows(joints, V2),
        [["frame", "joint", "x", "y", "z"], *writers.joint_rows(joints, range(25), range(10))],
    ]


@cache
def files():
    joints, times_s = short_walk().joints_m, short_walk().times_s
    masks = Masks(times_s[:1], np.zeros((1, 64, 64), np.uint8), np.ones((1, 4), np.float32))
    return [
        *map(text, tables()),
        gzip.compress(text(tables()[0]), mtime=0),
        writers.ntu([{7: frame} for frame in joints]),
        writers.kinectron(joints, times_s, in_frames=True),
        writers.offline_processor(writers.as_azure(joints[:3]), times_s[:3]),
        writers.npy(joints),
        writers.npy(joints, np.savez_compressed),
        to_json(Walk(short_walk(), masks)),
    ]


def check(data):
    try:
        walks = read_walks(data)
    except GaitwayError as error:
        assert error.status in (413, 422)  # noqa: PT017
        return
    for skeletons in (walk.skeletons for walk in walks if walk.skeletons is not None):
        assert skeletons.joints_m.shape == (len(skeletons), 25, 3)
        assert skeletons.joints_m.dtype == np.float32
        assert not np.isinf(skeletons.joints_m).any()
        assert skeletons.states.shape == (len(skeletons), 25)
        assert skeletons.states.max() <= 2
        assert np.isfinite(skeletons.times_s).all()
        assert (np.diff(skeletons.times_s) >= 0).all()


def spliced(data, draw):
    for _ in range(draw(st.integers(1, 4))):
        places = st.integers(0, len(data))
        start = draw(st.one_of(places, places.map(len(data).__sub__)))
        length = draw(st.sampled_from([0, 1, 2, 9, 500, len(data)]))
        data = data[:start] + draw(PIECES) + data[start + length :]
    return data


@seeded
@given(st.data())
def test_damaged_files(data):
    check(spliced(data.draw(st.sampled_from(files())), data.draw))


@settings(seeded, max_examples=300)
@given(st.data())
def test_tables_with_odd_cells_and_columns(data):
    rows = tables()[data.draw(st.integers(0, 4))]
    for _ in range(data.draw(st.integers(1, 3))):
        column, value = data.draw(st.integers(0, 4)) % len(rows[0]), data.draw(CELLS)
        for row in rows[data.draw(st.slices(len(rows)))]:
            row[column] = value
    check(text(rows, data.draw(st.sampled_from(",;\t "))))


@settings(seeded, max_examples=200)
@given(st.one_of(st.binary(), st.lists(PIECES, max_size=60).map(b"".join)))
def test_noise(data):
    check(data)


@settings(seeded, max_examples=200)
@given(data=st.data())
def test_damaged_manifests(data, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes(spliced('path,subject\né.csv,007\n"b.csv",ada\n'.encode(), data.draw))
    with suppress(GaitwayError):
        assert all(row.given and row.subject for row in read_manifest(path).rows)
