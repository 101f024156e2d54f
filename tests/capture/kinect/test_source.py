from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from gaitway.recognition import measure
from gaitway.recordings import read_walks
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import draw_body
from gaitway.skeleton.joints import Joint, TrackingState
from gaitway_capture.kinect.source import KinectSource
from gaitway_capture.recorder import Recorder
from gaitway_capture.source import SourceFault, Tick
from tests.fake_windows import FRAME_TICKS, COMError, IndexTick, empty_room, ticks_of

WALK = simulate_walk(Person.random(1), 1, duration_s=1, sensor_height_m=2, sensor_tilt_deg=20)


def first(count, **options):
    return list(islice(KinectSource(**options), count))


def image(frame, slot=0):
    """A box whose left edge tells the frame that it belongs to."""
    slots = np.full((424, 512), 255, np.uint8)
    slots[100:300, 10 + frame : 70 + frame] = slot
    return IndexTick(frame * FRAME_TICKS, slots)


def test_every_frame_arrives_with_its_time_states_and_floor(windows):
    windows.scripts.append(ticks_of(WALK, first=3000))
    ticks = first(30)
    frames = [tick.frames[0] for tick in ticks]
    assert [tick.time_s for tick in ticks] == pytest.approx(100 + WALK.skeletons.times_s, abs=1e-3)
    assert np.array_equal([frame.joints_m for frame in frames], WALK.skeletons.joints_m)
    assert np.array_equal([frame.states for frame in frames], WALK.skeletons.states)
    assert {frame.track for frame in frames} == {"72057594037928001"}
    assert ticks[0].floor == pytest.approx(WALK.skeletons.floor)
    assert windows.closings == 1


@pytest.mark.parametrize("floor", [(0, 0, 0, 0), (0, np.nan, 0, 1), (0, 1, 0, np.inf)])
def test_a_floor_that_was_not_found_is_left_out(windows, floor):
    windows.scripts.append(empty_room(1, floor=floor))
    assert first(1)[0].floor is None


def test_a_frame_that_is_announced_again_is_given_once(windows):
    windows.scripts.append([tick for tick in ticks_of(WALK) for _ in range(4)])
    assert np.diff([tick.time_s for tick in first(30)]) == pytest.approx(1 / 30, abs=1e-5)


def test_a_sensor_that_repeats_one_frame_for_ever_is_reopened(windows, short_silence):
    windows.pause_s = 0.01
    windows.scripts.extend([empty_room(1) * 100_000, empty_room(1, first=9)])
    assert list(map(type, first(3))) == [Tick, SourceFault, Tick]


def test_joints_that_are_infinite_or_lost_close_to_the_sensor_become_missing(windows):
    (tick, *_) = ticks_of(WALK)
    tracking_id, joints_m, states = tick.bodies[0]
    joints_m, states = joints_m - [0, 0, joints_m[0, 2] - 0.3], states.copy()
    joints_m[Joint.HEAD, 0], joints_m[Joint.FOOT_LEFT, 1] = -np.inf, np.nan
    joints_m[Joint.FOOT_RIGHT], states[Joint.FOOT_RIGHT] = 0, TrackingState.NOT_TRACKED
    windows.scripts.append([replace(tick, bodies={0: (tracking_id, joints_m, states)})])

    (frame,) = first(1)[0].frames
    lost = [Joint.HEAD, Joint.FOOT_LEFT, Joint.FOOT_RIGHT]
    assert np.flatnonzero(frame.states == TrackingState.NOT_TRACKED).tolist() == lost
    assert np.isnan(frame.joints_m[lost]).all()
    assert np.delete(frame.joints_m, lost, 0) == pytest.approx(np.delete(joints_m, lost, 0))


def test_a_body_in_any_slot_is_found_and_so_is_a_second_person(windows):
    script = ticks_of(WALK, slot=4, tracking_id=7)
    for tick, other in zip(script[10:], ticks_of(WALK, slot=1, tracking_id=8), strict=False):
        tick.bodies |= other.bodies
    windows.scripts.append(script)
    tracks = [{frame.track for frame in tick.frames} for tick in first(30)]
    assert tracks == 10 * [{"7"}] + 20 * [{"7", "8"}]


def test_a_sensor_that_opens_and_never_delivers_is_reported_and_reopened(windows, short_silence):
    windows.scripts.extend([[], empty_room(1)])
    trouble, tick = first(2)
    assert "sends no frames" in trouble.reason
    assert isinstance(tick, Tick)
    assert windows.openings == windows.closings == 2


def test_an_unplugged_sensor_is_reopened_until_it_returns_with_a_new_clock(windows, short_silence):
    windows.scripts.extend([empty_room(2, first=900), COMError("no device"), empty_room(2)])
    seen = first(6)
    assert list(map(type, seen)) == [Tick, Tick, SourceFault, SourceFault, Tick, Tick]
    assert "cannot be opened: COMError: no device" in seen[3].reason
    assert seen[4].time_s == 0


def test_a_handler_that_always_raises_is_reported_with_its_exception(
    windows, short_silence, caplog
):
    windows.scripts.append(empty_room(30, fails="GetAndRefreshBodyData"))
    (trouble,) = first(1)
    assert "cannot be read: COMError: GetAndRefreshBodyData failed" in trouble.reason
    assert "GetAndRefreshBodyData failed (10 so far)" in caplog.text


@pytest.mark.parametrize(
    "call", ["GetFrameArrivedEventData", "AcquireFrame", "GetAndRefreshBodyData"]
)
def test_one_failed_frame_costs_only_that_frame(windows, call):
    windows.scripts.append(script := empty_room(5))
    script[2].fails = call
    assert [round(tick.time_s * 30) for tick in first(4)] == [0, 1, 3, 4]
    assert windows.openings == 1


@pytest.mark.parametrize("late_by", [-1, 0, 1, 3])
def test_a_mask_out_of_step_is_paired_with_its_own_tick(windows, late_by):
    timed = [(n, tick) for n, tick in enumerate(ticks_of(WALK, slot=3))]
    timed += [(n + late_by + 0.5, image(n, slot=3)) for n in range(30)]
    windows.scripts.append([tick for _, tick in sorted(timed, key=lambda pair: pair[0])])
    frames = [tick.frames[0] for tick in first(30, masks=True)]
    assert [frame.box_px for frame in frames] == [(10 + n, 100, 60, 200) for n in range(30)]
    assert all(frame.mask.shape == (64, 64) and frame.mask.any() for frame in frames)


def test_an_all_zero_or_missing_mask_leaves_the_skeleton_without_one(windows):
    zeros = IndexTick(0, np.zeros((424, 512), np.uint8))
    bodies = ticks_of(WALK)
    windows.scripts.append([zeros, *bodies[:3], image(2), *bodies[3:10]])
    frames = [tick.frames[0] for tick in first(10, masks=True)]
    assert [n for n, frame in enumerate(frames) if frame.mask is not None] == [2]


def test_masks_are_not_read_unless_asked_for(windows):
    windows.scripts.append([image(0), *ticks_of(WALK)])
    assert first(1)[0].frames[0].mask is None


def test_a_recorded_walk_up_to_the_sensor_has_a_skeleton_and_a_silhouette(windows, tmp_path):
    """It ends 0.3 m away, where the picture cuts the body off and the joints become infinite."""
    walk = simulate_walk(Person(), 0, duration_s=4)
    joints_m = walk.skeletons.joints_m
    joints_m[..., 2] -= 1.2
    script = []
    for tick, pose_m in zip(ticks_of(walk, slot=2), joints_m, strict=True):
        in_range = pose_m[:, 2].min() > 0.5
        body = draw_body(pose_m) if in_range else np.ones((424, 512), bool)
        pose_m[pose_m[:, 2] < 0.5] = np.inf
        script += [tick, IndexTick(tick.ticks, np.where(body, 2, 255).astype(np.uint8))]
    windows.scripts.append(script)

    list(islice(Recorder(KinectSource(masks=True), tmp_path / "walk.json"), len(joints_m)))
    (recorded,) = read_walks(tmp_path / "walk.json")
    assert 60 < len(recorded.masks) < 90
    assert measure(recorded).quality.kinds == ("kinect-v2", "silhouette")
