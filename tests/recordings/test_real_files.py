"""Other people's files, as they are."""

import numpy as np
import pytest

from gaitway import Gallery, read_walks
from gaitway.errors import UnreadableRecordingError, UnusableWalkError
from gaitway.recognition import measure
from gaitway.recordings import read_recording
from gaitway.skeleton.joints import Joint
from tests.data import real_data
from tests.recordings.trackers import ZED_34, as_tracker
from tests.recordings.writers import npy


@pytest.mark.parametrize(
    ("name", "model", "unit", "frames", "fps"),
    [
        ("azure-semicolon.csv.gz", "azure-kinect", "millimetres", 686, 30),
        ("kinectron.json", "kinect-v2", "metres", 286, 30),
        ("v2-named-columns-two-bodies.csv", "kinect-v2", "metres", 1028, 30),
        ("v1-named-columns.csv", "kinect-v1", "metres", 1057, 30),
        ("v2-timedelta.csv", "kinect-v2", "metres", 300, 13),
        ("v2-states-quaternions.txt", "kinect-v2", "metres", 400, 30),
        ("v2-one-joint-a-row.txt", "kinect-v2", "metres", 300, 30),
    ],
)
def test_formats(name, model, unit, frames, fps):
    recording = read_recording(real_data("formats") / name)
    skeletons = recording.walks[0].skeletons
    assert (skeletons.model, recording.reading.unit, len(skeletons)) == (model, unit, frames)
    assert round((frames - 1) / np.ptp(skeletons.times_s)) == fps
    rise_m = skeletons.joints_m[:, Joint.HEAD] - skeletons.joints_m[:, Joint.ANKLE_LEFT]
    assert 0.9 < np.nanmedian(rise_m[:, 1]) < 1.9


@pytest.mark.parametrize(
    "name", ["azure-semicolon.csv.gz", "v2-named-columns-two-bodies.csv", "v1-named-columns.csv"]
)
def test_those_who_walk_have_cycles(name):
    assert measure(read_recording(real_data("formats") / name).walks[0]).quality.cycles >= 2


@pytest.mark.parametrize("name", ["kinectron.json", "v2-timedelta.csv"])
def test_those_who_do_not_walk_are_unusable(name):
    [walk] = read_recording(real_data("formats") / name).walks
    with pytest.raises(UnusableWalkError):
        measure(walk)


def test_the_second_body_is_not_in_the_walk():
    path = real_data("formats") / "v2-named-columns-two-bodies.csv"
    depths_m = read_recording(path).walks[0].skeletons.joints_m[:, Joint.SPINE_BASE, 2]
    assert depths_m.min() > 2.4
    assert depths_m.max() < 3.1  # the other one passes at 4.3 m and beyond


@pytest.mark.parametrize(
    ("name", "model"),
    [("gist", "kinect-v2"), pytest.param("kgbd", "kinect-v1", marks=pytest.mark.slow)],
)
def test_every_file_of_a_data_set_is_read(name, model):
    paths = sorted(real_data(name).glob("*/*"))
    kept = left_out = 0
    for path in paths:
        recording = read_recording(path, name=path.name)
        skeletons = recording.walks[0].skeletons
        assert (skeletons.model, recording.reading.unit) == (model, "metres")
        assert np.median(np.diff(skeletons.times_s)) == pytest.approx(1 / 30, rel=0.3)
        assert np.diff(skeletons.times_s).min() >= 0
        kept, left_out = kept + len(skeletons), left_out + recording.reading.frames_left_out
    assert len(paths) >= 500
    assert left_out < 0.015 * kept


def test_a_small_gallery_of_derived_spines_names_no_stranger():
    """Under the Kinect's own threshold, half of these strangers' walks were named."""

    def as_zed(person, number):
        name = f"human{person}_normal{number}"
        [walk] = read_walks(real_data("gist") / name / f"{name}_SkeletonData1.csv")
        return npy(as_tracker(walk.skeletons.joints_m, ZED_34))

    gallery = Gallery()
    for number in (1, 2, 3):
        gallery.enroll("1", as_zed(1, number))
    named = [gallery.match(as_zed(person, 4)).subject for person in range(1, 11)]
    assert named == ["1"] + [None] * 9


@pytest.mark.parametrize(
    ("name", "kind", "frames"),
    [
        ("zed34.csv", "zed", 77),
        ("zed-export.json", "zed", 10),
        ("mediapipe33.csv", "mediapipe", 50),
        ("coco17-3d.csv", "coco", 77),
        ("pykinectazure-frames.json", "azure-kinect", 10),
    ],
)
def test_other_trackers_files_are_read_as_what_they_are(name, kind, frames):
    [walk] = read_walks(real_data("field") / name)
    assert (walk.skeletons.kind, len(walk.skeletons)) == (kind, frames)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mediapipe-points.json", "landmarks in the picture"),
        ("openpose_000000000000_keypoints.json", "2-D keypoints"),
        ("coco17-2d.csv", "2-D keypoints"),
        ("opengait-style.pkl", "Python pickle"),
    ],
)
def test_files_without_metres_are_refused_as_what_they_are(name, words):
    with pytest.raises(UnreadableRecordingError, match=words):
        read_walks(real_data("field") / name)
