import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gaitway.errors import SeveralPeopleError, UnreadableRecordingError
from gaitway.recordings import read_walks, to_json
from gaitway.skeleton.trackers import SkeletonModel
from gaitway.walk import Masks, Walk
from tests.recordings.writers import frames_json


@pytest.fixture
def masks(walk):
    generator = np.random.default_rng(0)
    times_s = np.sort([*walk.times_s[:20:2], *(walk.times_s[20:30] + 0.01)])
    images = generator.integers(0, 256, (20, 64, 64), np.uint8)
    return Masks(times_s, images, generator.uniform(0, 500, (20, 4)).astype(np.float32))


@pytest.mark.parametrize("model", SkeletonModel)
@pytest.mark.parametrize("parts", [("skeletons",), ("masks",), ("skeletons", "masks")])
def test_a_walk_comes_back_as_it_was_written(walk, masks, model, parts):
    skeletons = replace(walk, model=model, floor=(0.0, 1.0, 0.0, 0.9))[np.r_[:10, 70:75]]
    skeletons.joints_m[3, 7], skeletons.states[3, 7] = np.nan, 0
    whole = {"skeletons": skeletons, "masks": masks}
    written = Walk(**{part: whole[part] for part in parts})
    [read] = read_walks(to_json(written))
    assert read.to_bytes() == written.to_bytes()


def test_nan_as_python_writes_it_is_a_missing_joint(walk):
    joints_m = walk.joints_m.copy()
    joints_m[2, 5] = np.nan
    [read] = read_walks(frames_json(joints_m, walk.times_s))
    np.testing.assert_array_equal(read.skeletons.joints_m, joints_m)


@pytest.mark.parametrize(
    ("floor", "expected"), [([0, 1, 0, 900], (0, 1, 0, 0.9)), ([0, 0, 0, 0], None)]
)
def test_the_floor_is_in_the_unit_of_the_joints(walk, floor, expected):
    [read] = read_walks(frames_json(walk.joints_m * 1000, walk.times_s, floor=floor))
    assert read.skeletons.floor == (expected and pytest.approx(expected))


@pytest.mark.parametrize("has_skeletons", [True, False])
def test_masks_stay_with_their_body(walk, masks, has_skeletons):
    skeletons = walk if has_skeletons else None
    file = json.loads(to_json(Walk(skeletons, masks[:5])))
    others = json.loads(to_json(Walk(skeletons, masks[5:])))["frames"]
    file["frames"] += [frame | {"body": 2} for frame in others]
    data = json.dumps(file).encode()
    with pytest.raises(SeveralPeopleError):
        read_walks(data)
    np.testing.assert_array_equal(read_walks(data, body="2")[0].masks.images, masks.images[5:])


@pytest.mark.parametrize(
    ("stated_s", "expected_s"),
    [
        ([None, None, None], [0, 0.04, 0.08]),
        ([None, 7, None], [0, 0.04, 0.08]),
        ([7, None, 8], [7, 8]),
    ],
)
def test_masks_come_25_a_second_unless_most_have_a_time(masks, stated_s, expected_s):
    file = json.loads(to_json(Walk(masks=masks[:1])))
    file["frames"] = [file["frames"][0] | {"time_s": time_s} for time_s in stated_s]
    [read] = read_walks(json.dumps(file).encode())
    assert read.masks.times_s == pytest.approx(expected_s)


def test_masks_without_times_keep_step_with_their_skeletons(walk, masks):
    file = json.loads(to_json(Walk(walk[:20], replace(masks, times_s=walk.times_s[:20]))))
    file["frames"] = [frame | {"time_s": None} for frame in file["frames"]]
    [read] = read_walks(json.dumps(file).encode())
    assert read.masks.times_s == pytest.approx(read.skeletons.times_s)


def test_several_bodies_of_masks_can_be_chosen_as_one_person_s_passes(masks):
    frame = json.loads(to_json(Walk(masks=masks[:1])))["frames"][0]

    def file(bodies):
        frames = [frame | {"body": body, "time_s": n / 30} for n, body in enumerate(bodies)]
        return json.dumps({"version": 1, "frames": frames}).encode()

    in_turn = file("1" * 10 + "2" * 11 + "3" * 12)
    assert [len(walk.masks) for walk in read_walks(in_turn, body="1, 3")] == [10, 12]
    with pytest.raises(SeveralPeopleError, match=r"body 2 \(11 frames from frame 11\)"):
        read_walks(in_turn)
    with pytest.raises(SeveralPeopleError, match="in view at once"):
        read_walks(file("12" * 20), body="1,2")


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"skeleton": "kinect-v2", "frames": []}, "this has none"),
        ({"version": 2, "frames": []}, "this has 2"),
        ({"version": 1}, "missing required field `frames`"),
        ({"version": 1, "skeleton": "kinect-v3", "frames": []}, "kinect-v3"),
        ({"version": 1, "frames": [{"joints": [[1, 2, 3]] * 16}]}, "has 16 joints"),
        ({"version": 1, "frames": [{}, {"joints": [[1, 2]] * 25}]}, r"Frame 2 .*joints\[0\]"),
        ({"version": 1, "frames": [{"joints": [None] * 25, "states": [2]}]}, "but 1 states"),
        ({"version": 1, "skeleton": "kinect-v2", "frames": [{"joints": [None] * 20}]}, "20 joints"),
        ({"version": 1, "frames": [{"mask": {"pixels": "AAAA"}}]}, "has 3 pixels"),
        ([{"name": "ada"}], "no joints that Gaitway can find, only 'name'"),
    ],
)
def test_mistakes_are_named(document, message):
    with pytest.raises(UnreadableRecordingError, match=message):
        read_walks(json.dumps(document).encode())


def test_the_example_in_the_docs_is_read():
    page = (Path(__file__).parents[3] / "docs" / "recordings.md").read_text("utf-8")
    [walk] = read_walks(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1].encode())
    assert walk.skeletons.joints_m.shape == (1, 25, 3)
    assert walk.skeletons.floor == (0, 1, 0, 1)


def test_frames_with_an_empty_body_are_one_person_unchecked(walk):
    joints_m = walk.joints_m.copy()
    joints_m[30] += 3
    document = json.loads(frames_json(joints_m, walk.times_s))
    for frame in document["frames"]:
        frame["body"] = ""
    skeletons = read_walks(json.dumps(document).encode())[0].skeletons
    np.testing.assert_array_equal(skeletons.joints_m, joints_m)
