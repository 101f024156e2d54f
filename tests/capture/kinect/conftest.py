import pytest

from gaitway_capture.kinect import source
from tests.fake_windows import FakeWindows, forget_pykinect2


@pytest.fixture
def windows(monkeypatch):
    yield FakeWindows(monkeypatch)
    forget_pykinect2()


@pytest.fixture
def short_silence(monkeypatch):
    monkeypatch.setattr(source, "SILENCE_S", 1)
