import json
import resource

import numpy as np
import pytest

from gaitway import limits
from gaitway.errors import InvalidInputError
from gaitway.recordings import read_walks
from gaitway.simulation import Person, simulate_walk
from gaitway_capture.recorder import Recorder
from gaitway_capture.source import Frame, SourceFault, Tick

SKELETONS = simulate_walk(Person(), 0).skeletons


class Scripted(list):
    kinds, live = ("kinect-v2",), True


def ticks(track="7", **more):
    frames = zip(SKELETONS.times_s.tolist(), SKELETONS.joints_m, SKELETONS.states, strict=True)
    return [
        Tick(time_s, [Frame(track, joints_m, states, **more)], floor=SKELETONS.floor)
        for time_s, joints_m, states in frames
    ]


def frames_in(path):
    return json.loads(path.read_bytes())["frames"]


def test_a_recording_reads_back_as_the_walk_that_was_seen(tmp_path):
    mask = np.zeros((64, 64), np.uint8)
    mask[:, 20:40] = 255
    source = Scripted([Tick(-1), SourceFault("unplugged"), *ticks(mask=mask, box_px=(1, 2, 3, 4))])
    assert list(Recorder(source, tmp_path / "walk.json")) == source

    (walk,) = read_walks(tmp_path / "walk.json")
    assert walk.skeletons.joints_m == pytest.approx(SKELETONS.joints_m, abs=1e-6)
    assert walk.skeletons.times_s == pytest.approx(SKELETONS.times_s)
    assert np.array_equal(walk.skeletons.states, SKELETONS.states)
    assert walk.skeletons.floor == SKELETONS.floor
    assert len(walk.masks) == len(SKELETONS)
    assert (walk.masks.images == mask).all()
    assert (tmp_path / "walk.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("between", [Tick(3, ended=["7"]), SourceFault("unplugged")])
def test_two_people_who_get_the_same_track_name_stay_two_bodies(tmp_path, between):
    list(Recorder(Scripted([*ticks()[:2], between, *ticks()[:2]]), tmp_path / "walk.json"))
    assert [frame["body"] for frame in frames_in(tmp_path / "walk.json")] == ["1", "1", "2", "2"]


def test_the_file_is_whole_after_every_tick(tmp_path):
    recorder = Recorder(Scripted(ticks()[:5]), tmp_path / "walk.json")
    assert frames_in(tmp_path / "walk.json") == []
    assert [len(frames_in(tmp_path / "walk.json")) for _ in recorder] == [1, 2, 3, 4, 5]


def test_a_file_that_exists_is_never_overwritten(tmp_path):
    (tmp_path / "walk.json").write_text("precious")
    with pytest.raises(InvalidInputError, match="File exists"):
        Recorder(Scripted(), tmp_path / "walk.json")
    assert (tmp_path / "walk.json").read_text() == "precious"


def test_a_long_recording_goes_on_in_files_that_can_each_be_read(tmp_path):
    (tmp_path / "day-2.json").write_text("precious")
    crowd = Scripted(ticks(str(number))[0] for number in range(limits.BODIES + 1))
    list(Recorder(crowd, tmp_path / "day.json"))
    assert len(frames_in(tmp_path / "day.json")) == limits.BODIES
    assert len(frames_in(tmp_path / "day-3.json")) == 1


def test_a_full_disk_leaves_what_was_recorded_readable(tmp_path):
    recorder = Recorder(Scripted(ticks()), tmp_path / "walk.json")
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limit[1]))
    try:
        with pytest.raises(InvalidInputError, match="disk is full"):
            list(recorder)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert len(frames_in(tmp_path / "walk.json")) > 10
