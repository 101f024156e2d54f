"""MediaPipe, ZED, COCO and Azure Kinect skeletons, as programs save them. The walk is simulated."""

import json
import pickle
import random
import zipfile
from contextlib import suppress
from io import BytesIO

import msgspec
import numpy as np
import pytest

from gaitway import GaitwayError, Joint, limits, read_walks
from gaitway.errors import (
    InvalidInputError,
    SeveralPeopleError,
    TooLargeError,
    UnreadableRecordingError,
    UnusableWalkError,
)
from gaitway.recognition import measure
from gaitway.recordings import to_json
from gaitway.simulation import Person, simulate_walk
from gaitway.skeleton.trackers import ORDERS, SkeletonModel
from gaitway.streams.batch import decode, encode, walk_of
from tests.recordings.trackers import COCO, MEDIAPIPE, NAMES, ZED_18, ZED_34, as_tracker
from tests.recordings.writers import (
    AZURE,
    frames_json,
    grouped_rows,
    joint_rows,
    named_rows,
    npy,
    plain_rows,
    text,
)

TRUE_M = simulate_walk(Person(), 0, duration_s=2).skeletons.joints_m
TIMES_S = np.arange(len(TRUE_M)) / 30
LIMBS = [4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18]


def dumps(document, **options):
    return json.dumps(document, **options).encode()


def xyz(frame, **more):
    return [dict(zip("xyz", point, strict=True), **more) for point in frame.tolist()]


def in_picture(joints):
    return joints * 0.4 + [0.45, 0.5, 0]


def with_column(joints, *values):
    return np.concatenate([joints, np.broadcast_to(values, (*joints.shape[:2], len(values)))], 2)


def zed_export(joints, _):
    frames = {}
    for number, frame in enumerate(joints.tolist()):
        body = {"id": 7, "keypoint_2d": [[5, 5]] * len(frame), "keypoint": frame, "confidence": 80}
        body |= {"local_position_per_joint": [[0, 0, 1]] * len(frame), "position": frame[0]}
        ns = 1_700_000_000 * 10**9 + round(number / 30 * 1e9)
        frames[str(ns // 10**6)] = {"is_new": True, "timestamp": ns, "body_list": [body]}
    return dumps({"1699999999000": {"is_new": True, "timestamp": 1699999999 * 10**9}} | frames)


def azure_bodies(joints, joint):
    return [{"id": 1, "skeleton": {"joints": list(map(joint, xyz(1000 * j)))}} for j in joints]


def sent_as(kind, joints, **more):
    piece = {"track": "1", "first_frame": 0, "times_s": TIMES_S.tolist(), "skeleton": kind}
    batch = {"version": 1, "run": "a", "sensor_s": 9, "kinds": [kind]}
    return decode(msgspec.msgpack.encode(batch | {"pieces": [piece | {"joints": joints} | more]}))


def by_name(joints, names):
    return [dict(zip(names, xyz(frame), strict=True)) for frame in joints]


LAYOUTS = {
    "named columns": lambda j, names: text(named_rows(j, names, time=TIMES_S)),
    "named columns, in millimetres and sorted": lambda j, names: text(
        named_rows(1000 * j[:, np.argsort(names)], sorted(names), "{axis} {joint}"), ";"
    ),
    "unnamed columns": lambda j, _: text(plain_rows(j, TIMES_S)),
    "numbered columns, with visibility": lambda j, names: text(
        [
            ["class", *(f"{axis}{n + 1}" for n in range(len(names)) for axis in "xyzv")],
            *grouped_rows(j, lambda _, point: [*point, 0.93], ["walk"] * len(j)),
        ]
    ),
    "a named joint a row": lambda j, names: text(
        [
            ["frame", "landmark", "x", "y", "z"],
            *joint_rows(j, [f"PoseLandmark.{name}" for name in names], range(len(j))),
        ]
    ),
    "a numbered joint a row": lambda j, names: text(joint_rows(j, range(len(names)), TIMES_S)),
    "array": lambda j, _: npy(j),
    "array, with visibility and an axis of bodies": lambda j, _: npy(with_column(j, 0.0)[:, None]),
    "array, with orientations": lambda j, _: npy(with_column(1000 * j, 1, 0, 0, 0, 2)),
    "flat array": lambda j, _: npy(with_column(j, 0.9).reshape(len(j), -1)),
    "frame format": lambda j, _: frames_json(j, TIMES_S),
    "nested lists": lambda j, _: dumps(j.tolist()),
    "lists of points": lambda j, _: dumps([xyz(frame, visibility=0) for frame in j]),
    "points by name": lambda j, names: dumps(by_name(j, names), sort_keys=True),
    "points with names": lambda j, names: dumps(
        [
            {"keypoints3D": [point | {"name": name} for name, point in sorted(frame.items())]}
            for frame in by_name(j, names)
        ]
    ),
    "numbered keys, sorted as text": lambda j, names: dumps(
        {
            f"pose {n}": frame
            for n, frame in enumerate(by_name(j, [f"point {n}" for n in range(len(names))]))
        },
        sort_keys=True,
    ),
    "keys that are times of day": lambda j, _: dumps(
        {
            f"12:{(59 + t) // 60:02.0f}:{(59 + t) % 60:09.6f}": frame
            for t, frame in zip(TIMES_S, j.tolist(), strict=True)
        }
    ),
    "MediaPipe's results": lambda j, _: dumps(
        {
            "version": 1,
            "frames": [
                {"id": n, "timestamp_ms": n / 0.03, "landmarks": [xyz(in_picture(frame))]}
                | {"worldLandmarks": [xyz(frame, visibility=0.3)]}
                for n, frame in enumerate(j)
            ],
        },
        indent=1,
    ),
    "JSON Lines": lambda j, _: b"".join(dumps({"landmark": xyz(frame)}) + b"\r\n" for frame in j),
    "frames under a member": lambda j, _: dumps({"frames": len(j), "keypoints": j.tolist()}),
    "flat lists": lambda j, _: dumps([{"keypoints": frame.ravel().tolist()} for frame in j]),
    "ZED's export": zed_export,
    "pyKinectAzure": lambda j, _: dumps(
        [[body] for body in azure_bodies(j, lambda p: {"position": p, "confidence_level": 2})]
    ),
    "Kinectron": lambda j, _: dumps(
        azure_bodies(j, lambda p: {f"camera{a.upper()}": p[a] for a in p} | {"confidence": 2})
    ),
}


@pytest.mark.parametrize("tracker", NAMES)
def test_every_way_of_saving_gives_the_same_skeleton(tracker):
    names = NAMES[tracker]
    joints = as_tracker(TRUE_M, names)
    true_m = TRUE_M - (tracker == "mediapipe") * TRUE_M[:, [12, 16]].mean(axis=1, keepdims=True)
    first = None
    for layout, write in LAYOUTS.items():
        [walk] = read_walks(write(joints, names))
        read, first = walk.skeletons, first or walk.skeletons
        assert read.kind == tracker.split()[0], layout
        np.testing.assert_allclose(read.joints_m, first.joints_m, atol=1e-5, err_msg=layout)
        np.testing.assert_allclose(
            read.times_s - read.times_s[0], TIMES_S, atol=1e-4, err_msg=layout
        )
        assert (read.states == first.states).all(), layout
    for joint in (*LIMBS, Joint.HEAD):
        np.testing.assert_allclose(first.joints_m[:, joint], true_m[:, joint], atol=1e-5)
    # A derived spine lies close to the Kinect's.
    assert np.abs(first.joints_m - true_m)[:, [0, 1, 20]].mean() < 0.04
    assert measure(walk).quality.cycles >= 1
    assert read_walks(to_json(walk))[0].digest() == walk.digest()


@pytest.mark.parametrize("tracker", NAMES)
def test_a_cameras_joints_are_converted_as_a_files_are(tracker):
    joints = as_tracker(TRUE_M, NAMES[tracker])
    read = read_walks(npy(joints))[0].skeletons
    for sent in (joints.tolist(), joints.astype("<f4").tobytes()):
        batch = sent_as(read.kind, sent, states=[[2] * joints.shape[1]] * len(joints))
        # A server stores it and reads it again.
        live = walk_of(decode(encode(batch)).pieces).skeletons
        np.testing.assert_allclose(live.joints_m, read.joints_m, atol=1e-5)
        assert (live.kind, (live.states == read.states).all()) == (read.kind, True)
    with pytest.raises(InvalidInputError, match=r"25 or 21 joints .* `skeleton` is kinect-v2"):
        sent_as("kinect-v2", joints.tolist())


def test_a_zeds_three_formats_give_one_skeleton():
    saved = (npy(as_tracker(TRUE_M, NAMES[f"zed {count}"])) for count in (18, 34, 38))
    assert len({read_walks(each)[0].digest() for each in saved}) == 1


def test_no_two_orders_have_one_number_of_joints():
    assert len(ORDERS) == sum(len(model.tracker.orders) for model in SkeletonModel)


@pytest.mark.parametrize("signs", [(1, 1, 1), (1, -1, -1), (-1, -1, 1)])
def test_a_zeds_axes_are_turned_to_the_kinects(signs):
    [walk] = read_walks(zed_export(as_tracker(TRUE_M, ZED_34) * signs, ZED_34))
    np.testing.assert_allclose(walk.skeletons.joints_m[:, LIMBS], TRUE_M[:, LIMBS], atol=1e-5)
    assert measure(walk).quality.direction == "towards"


def without(names, *words):
    return [name for name in names if not any(word in name.lower() for word in words)]


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        (without(ZED_34, "heel"), "zed"),
        (without(ZED_34, "spine"), "zed"),
        (without(ZED_34, "nose", "eye", "ear"), "zed"),
        ([*AZURE, "HEEL_LEFT", "HEEL_RIGHT"], "zed"),
        (without(AZURE, "eye", "ear", "nose", "hand", "thumb"), "azure-kinect"),
        (without(MEDIAPIPE, "eye", "mouth", "pinky", "thumb"), "mediapipe"),
        (without(COCO, "eye", "ear"), "coco"),
        ([*ZED_18, "LBigToe", "RBigToe", "LHeel", "RHeel"], "coco"),
    ],
)
def test_some_of_the_names_tell_the_tracker(names, kind):
    [walk] = read_walks(text(named_rows(as_tracker(TRUE_M, names), names)))
    assert walk.skeletons.kind == kind


def test_joints_that_a_zed_and_an_azure_kinect_share_are_taken_for_neither():
    names = without(ZED_34, "spine", "heel", "nose", "eye", "ear")
    with pytest.raises(UnreadableRecordingError, match="do not tell which tracker"):
        read_walks(text(named_rows(as_tracker(TRUE_M, names), names)))


@pytest.mark.parametrize("others", [[0] * 6, [0, 1, 0, 1.1, 3, 1], [0.1, 0.1, 3] * 2])
def test_six_more_columns_make_no_zed_of_an_azure_kinect(others):
    rows = [[*row, *others] for row in plain_rows(as_tracker(TRUE_M, AZURE))]
    assert read_walks(text(rows))[0].skeletons.kind == "azure-kinect"


def test_a_lost_ear_does_not_lose_the_head_but_a_lost_hip_loses_the_spine():
    joints = as_tracker(TRUE_M, ZED_18)
    joints[:20, 16], joints[10:20, 17], joints[30, 8] = np.nan, 0, 0
    read = read_walks(npy(joints))[0].skeletons
    assert np.abs(read.joints_m[:, Joint.HEAD] - TRUE_M[:, Joint.HEAD]).max() < 0.1
    assert np.flatnonzero(read.states[:, Joint.SPINE_BASE] == 0).tolist() == [30]


@pytest.mark.parametrize(
    "levels", [(2, 1, 0), (2.0, 1.0, 0.0), "210", ("MEDIUM", "LOW", "NONE"), (1, 0.3, 0)]
)
def test_a_state_in_json_means_what_it_does_in_a_table(levels):
    frames = [xyz(frame, confidence=levels[0]) for frame in as_tracker(TRUE_M, AZURE)]
    knee = AZURE.index("KNEE_LEFT")
    frames[1][knee]["confidence"], frames[2][knee]["confidence"] = levels[1:]
    [walk] = read_walks(dumps(frames))
    assert walk.skeletons.states[:4, Joint.KNEE_LEFT].tolist() == [2, 1, 0, 2]


def test_world_landmarks_are_preferred_in_a_table_that_has_both():
    joints = as_tracker(TRUE_M, MEDIAPIPE)
    both = np.concatenate([in_picture(joints), joints], axis=1)
    table = text(named_rows(both, [*MEDIAPIPE, *(f"{name}_world" for name in MEDIAPIPE)]))
    assert (
        read_walks(table)[0].digest() == read_walks(text(named_rows(joints, MEDIAPIPE)))[0].digest()
    )


def test_empty_frames_take_time_at_the_rate_that_the_file_states():
    frames = [xyz(frame) for frame in as_tracker(TRUE_M, MEDIAPIPE)]
    frames[5:8] = None, [], {"pose_world_landmarks": None}
    [walk] = read_walks(dumps({"video": {"fps": 25}, "frames": frames}))
    assert walk.skeletons.times_s[4:6] == pytest.approx([4 / 25, 8 / 25])


def test_poses_that_are_all_centred_on_their_hips_cannot_be_told_apart():
    joints = as_tracker(TRUE_M, MEDIAPIPE)
    frames = [{"pose_world_landmarks": [xyz(frame), xyz(0.9 * frame)]} for frame in joints]
    with pytest.raises(SeveralPeopleError, match="Frame 1 has several poses"):
        read_walks(dumps(frames))


@pytest.mark.parametrize("pixels", [1, 400])
def test_mediapipes_landmarks_in_the_picture_are_named(pixels):
    joints = in_picture(as_tracker(TRUE_M, MEDIAPIPE)) * pixels
    for layout in LAYOUTS.keys() - {"array, with orientations"}:
        with pytest.raises(UnreadableRecordingError, match="Save its pose_world_landmarks"):
            read_walks(LAYOUTS[layout](joints, MEDIAPIPE))
    with pytest.raises(UnreadableRecordingError, match="Save its pose_world_landmarks"):
        sent_as("mediapipe", joints.tolist())


def keypoints_2d():
    flat = (as_tracker(TRUE_M, COCO) - [0, 0.2, 0])[..., :2] * 0.4 + 0.5
    scored = np.dstack([flat, np.random.default_rng(0).uniform(0.3, 1, flat.shape[:2])])
    for scale in ([1, 1, 1], [640, 480, 1]):
        yield npy(scored * scale)
        yield text(plain_rows(scored * scale))
        yield text(named_rows(scored * scale, COCO)).replace(b"_Z", b"_score")
        yield dumps([{"keypoints": frame.ravel().tolist()} for frame in scored * scale])
    yield npy(flat)
    yield text([["frame", "joint", "x", "y"], *joint_rows(flat, range(17), range(len(flat)))])
    yield dumps([{"instances": [{"keypoints": frame}]} for frame in flat.tolist()])
    yield dumps([[{"x": x, "y": y, "score": 0.9} for x, y in frame] for frame in flat.tolist()])
    yield dumps({"version": 1.3, "people": [{"pose_keypoints_2d": [1.5] * 75}]})


def test_2d_keypoints_are_named():
    for data in keypoints_2d():
        with pytest.raises(
            UnreadableRecordingError, match=r"These are 2-D keypoints.*video itself"
        ):
            read_walks(data)


def test_pickles_are_named():
    with zipfile.ZipFile(torch := BytesIO(), "w") as archive:
        archive.writestr("walk/data.pkl", pickle.dumps([]))
    for data in (pickle.dumps(TRUE_M, 2), pickle.dumps(TRUE_M, 5), torch.getvalue()):
        with pytest.raises(UnreadableRecordingError, match=r"Python pickle.*numpy\.save"):
            read_walks(data)


def test_17_joints_in_another_order_than_cocos_are_refused():
    human36m = TRUE_M[:, [0, 16, 17, 18, 12, 13, 14, 1, 20, 2, 3, 4, 5, 6, 8, 9, 10]]
    for data in (npy(human36m), dumps(human36m.tolist()), text(plain_rows(human36m))):
        with pytest.raises(UnreadableRecordingError, match="make no human"):
            read_walks(data)


@pytest.mark.parametrize("document", [[], [[], None], {"frames": []}, [{"body_list": []}], {}])
def test_json_in_which_nobody_was_found_is_unusable(document):
    with pytest.raises(UnusableWalkError, match="No frame"):
        read_walks(dumps(document))


def test_frames_under_a_member_of_a_member_are_counted_before_they_are_listed():
    with pytest.raises(TooLargeError, match="more than 108,000 frames"):
        read_walks(dumps({"data": {"frames": [0] * 2 * limits.FRAMES}}))


def test_any_value_in_any_place_of_the_json_is_read_or_refused():
    choose = random.Random(0).choice
    odd = [None, True, "", "12:00", 10**400, 1e308, -1, [], {}, [1], [[]], {"x": {}}, [1, "a", 3]]
    joints = as_tracker(TRUE_M[:3], COCO)
    for layout in ("ZED's export", "pyKinectAzure", "MediaPipe's results", "points by name"):
        for _ in range(60):
            node = document = json.loads(LAYOUTS[layout](joints, COCO))
            while True:
                key = choose(list(node) if isinstance(node, dict) else range(len(node)))
                if not (node[key] and isinstance(node[key], list | dict) and choose(range(5))):
                    break
                node = node[key]
            node[key] = choose(odd)
            with suppress(GaitwayError):
                assert read_walks(dumps(document))[0].skeletons.kind == "coco"
