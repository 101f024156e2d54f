import io
import json
import zlib

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from gaitway import limits
from gaitway.errors import InvalidInputError, TooLargeError
from gaitway.streams.batch import decode, encode
from gaitway.streams.batch import walk_of as joined
from gaitway.streams.snapshots import to_jpeg
from gaitway_capture.replay import Replay
from gaitway_features.assembly import Assembler
from tests.cameras import batches_of, seen, ticks_with, walk_of, with_noise_masks

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
POSE = [[0.1, 0.2, 3.0]] * 25


def document(piece=(), **fields):
    one = {"track": "7", "first_frame": 0, "times_s": [1.0], "joints": [POSE], **dict(piece)}
    return {"version": 1, "run": "a", "sensor_s": 1.0, "pieces": [one], **fields}


def test_skeletons_and_grey_masks_arrive_exactly():
    walk = with_noise_masks(walk_of())
    pieces = [p for batch in batches_of(Replay([walk])) for p in decode(encode(batch)).pieces]
    arrived = joined(pieces)
    assert np.array_equal(arrived.skeletons.joints_m, walk.skeletons.joints_m)
    assert np.array_equal(arrived.skeletons.states, walk.skeletons.states)
    assert np.array_equal(arrived.masks.images, walk.masks.images)


def with_snapshot(jpeg, time_s=1.0):
    return msgspec.msgpack.encode(document({"snapshot": {"time_s": time_s, "jpeg": jpeg}}))


def test_a_snapshot_must_be_a_small_and_whole_jpeg_of_one_of_the_frames():
    noise = np.random.default_rng(0).integers(0, 2, (256, 256, 3), np.uint8) * np.uint8(255)
    worst, large = to_jpeg(noise), to_jpeg(np.tile(noise, (4, 2, 1)))
    Image.new("L", (257, 8)).save(wide := io.BytesIO(), "JPEG")
    Image.new("L", (8, 8)).save(png := io.BytesIO(), "PNG")

    for jpeg in (worst, large):
        assert decode(with_snapshot(jpeg)).pieces[0].snapshot.jpeg == jpeg
    for jpeg in (wide.getvalue(), worst + bytes(limits.SNAPSHOT_BYTES)):
        with pytest.raises(TooLargeError, match="snapshot"):
            decode(with_snapshot(jpeg))
    for jpeg in (b"", b"<svg/>", png.getvalue(), *(worst[:end] for end in (3, 100, 300, 5000))):
        with pytest.raises(InvalidInputError, match="JPEG"):
            decode(with_snapshot(jpeg))
    with pytest.raises(InvalidInputError, match="time_s"):
        decode(with_snapshot(worst, time_s=0.5))


def test_a_damaged_snapshot_is_refused_or_taken_and_raises_nothing_else():
    random, jpeg = np.random.default_rng(0), to_jpeg(np.zeros((16, 16, 3), np.uint8))
    refused = 0
    for _ in range(500):
        damaged = np.frombuffer(jpeg, np.uint8).copy()
        damaged[random.integers(len(jpeg), size=3)] = random.integers(256, size=3)
        try:
            decode(with_snapshot(damaged.tobytes()))
        except (InvalidInputError, TooLargeError):
            refused += 1
    assert 50 < refused < 500


def test_a_skeleton_takes_under_400_bytes():
    batches = batches_of(ticks_with(seen(walk_of(), "a"), after=0))
    assert sum(len(encode(batch)) for batch in batches) / 75 < 400


def test_json_takes_plain_lists_with_null_for_a_missing_joint():
    text = json.dumps(document({"joints": [[[None] * 3, *POSE[1:]]]})).encode()
    skeletons = joined(decode(encode(decode(text, json=True))).pieces).skeletons
    assert np.isnan(skeletons.joints_m[0, 0]).all()
    assert skeletons.joints_m[0, 1] == pytest.approx(POSE[0])
    assert (skeletons.states == 2).all()


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (document(version=2), "version"),
        (document(camera="other"), "unknown field `camera`"),
        (document(run="a/b"), "run"),
        (document(sensor_s=float("nan")), "sensor_s"),
        (document(waited_s=1e6), "waited_s"),
        (document(problem="a\0b"), "problem"),
        (document({"times_s": [0.5, 1.0]}), "for each of 2 times"),
        (document({"times_s": [1000.0]}), "not after it"),
        (document({"first_frame": -1}), "first_frame"),
        (document({"joints": [POSE[:20]]}), "joints"),
        (document({"joints": b""}), "needs `joints` or `masks`"),
        (document({"states": b"\3" * 25}), "0, 1 or 2"),
        (document({"masks": zlib.compress(bytes(4096))}), "one box for each mask"),
        (document({"masks": b"junk", "boxes_px": [[0] * 4]}), "not zlib"),
        (document({"masks": zlib.compress(bytes(10**7)), "boxes_px": [[0] * 4]}), "4096 bytes"),
    ],
)
def test_a_fault_is_named(bad, words):
    with pytest.raises(InvalidInputError, match=words):
        decode(msgspec.msgpack.encode(bad))


def test_limits():
    with pytest.raises(TooLargeError, match="bytes"):
        decode(bytes(limits.BATCH_BYTES + 1))
    crowded = document({"times_s": [1.0] * 600, "joints": bytes(600 * 300)})
    with pytest.raises(TooLargeError, match="frames"):
        decode(msgspec.msgpack.encode(crowded | {"pieces": crowded["pieces"] * 2}))


def is_refused_or_usable(data, **options):
    try:
        batch = decode(data, **options)
    except InvalidInputError as error:
        return bool(str(error).encode())
    assembler = Assembler("door")
    passages = assembler.add(batch, 1e9, 1, 0) + assembler.close_silent(0, 0)
    made = sum(len(track.fresh([])[0]) for passage in passages for track in passage.tracks)
    return made <= batch.frames and encode(decode(encode(batch))) == encode(batch)


@seeded
@given(st.binary(max_size=200), st.booleans())
def test_any_bytes(data, as_json):
    assert is_refused_or_usable(data, json=as_json)


@seeded
@given(st.lists(st.tuples(st.integers(0, 450), st.integers(0, 255)), max_size=3), st.integers(0, 9))
def test_a_damaged_batch(changes, cut):
    masks = {"masks": zlib.compress(b"\1" * 4096), "boxes_px": [[0, 0, 9, 9]]}
    data = bytearray(encode(decode(msgspec.msgpack.encode(document(masks)))))
    for place, value in changes:
        data[place % len(data)] = value
    assert is_refused_or_usable(bytes(data[: len(data) - cut // 9]))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=6,
)


@seeded
@given(st.sampled_from([*document(), "fps", "kinds", "wall_s"]), VALUES)
def test_any_value_in_a_batch(name, value):
    assert is_refused_or_usable(msgspec.msgpack.encode(document() | {name: value}))


@seeded
@given(st.sampled_from([*document()["pieces"][0], "floor", "states", "ended"]), VALUES)
def test_any_value_in_a_piece(name, value):
    assert is_refused_or_usable(msgspec.msgpack.encode(document({name: value})))
