import pytest

from tests.fake_windows import FakeWindows, forget_pykinect2


@pytest.fixture
def windows(monkeypatch):
    yield FakeWindows(monkeypatch)
    forget_pykinect2()
