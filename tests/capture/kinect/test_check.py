import pytest

from gaitway.simulation import Person, simulate_walk
from gaitway_capture.kinect.check import check_kinect
from tests.fake_windows import FRAME_TICKS, empty_room, ticks_of


@pytest.fixture(autouse=True)
def short_watch(monkeypatch):
    monkeypatch.setattr("gaitway_capture.kinect.check.WATCH_S", 0.4)


def check(windows, script, masks=False):
    windows.pause_s = 1 / 30
    windows.scripts.append(script)
    findings = check_kinect(masks=masks)
    return {finding.part: finding for finding in findings}


def failures(findings):
    return {part: each.detail for part, each in findings.items() if each.ok is False}


def test_a_sound_sensor_is_described(windows):
    walk = simulate_walk(Person(), 0, sensor_height_m=2.1, sensor_tilt_deg=35)
    findings = check(windows, ticks_of(walk))
    assert list(findings) == ["runtime", "sensor", "frame rate", "floor", "people"]
    assert all(finding.ok for finding in findings.values())
    assert findings["frame rate"].detail == "30 frames a second."
    assert findings["floor"].detail == "The sensor is 2.10 m high and looks 35° down."


def test_a_missing_runtime_ends_the_check(windows):
    windows.has_runtime = False
    assert [(part, each.ok) for part, each in check(windows, []).items()] == [("runtime", False)]


@pytest.mark.parametrize(
    ("script", "part", "words"),
    [
        ([], "sensor", "sends no frames"),
        (empty_room(1), "sensor", "stopped after 1 frames"),
        (empty_room(9, fails="AcquireFrame"), "sensor", "AcquireFrame failed"),
        (empty_room(99, step=2 * FRAME_TICKS), "frame rate", "15 frames a second"),
        (empty_room(99, step=33), "frame rate", "100 ns"),
        (empty_room(99, floor=(0, 0, 0, 0)), "floor", "no floor"),
    ],
)
def test_each_fault_is_named(windows, short_silence, script, part, words):
    ((failed, detail),) = failures(check(windows, script)).items()
    assert failed == part
    assert words in detail


def test_masks_that_never_come_are_noticed(windows):
    findings = check(windows, ticks_of(simulate_walk(Person(), 0)), masks=True)
    assert list(failures(findings)) == ["masks"]
