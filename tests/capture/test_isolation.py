import os
import signal
from contextlib import closing

import pytest

from gaitway.errors import UnavailableError
from gaitway_capture import isolation
from gaitway_capture.isolation import IsolatedSource
from tests.cameras import Brittle


def test_a_live_source_outlives_a_crash_and_a_hang_of_its_process(monkeypatch):
    monkeypatch.setattr(isolation, "RESTART_S", 0)
    with closing(iter(IsolatedSource(Brittle(live=True)))) as events:
        os.kill(first := next(events).time_s, signal.SIGTERM)
        assert "has failed" in next(events).reason
        assert next(events).time_s not in (first, os.getpid())
        monkeypatch.setattr(isolation, "HANG_S", 0.05)
        assert "hung" in next(events).reason


def test_a_recording_is_not_played_again():
    events = iter(source := IsolatedSource(Brittle(live=False)))
    next(events)
    source.close()
    with pytest.raises(UnavailableError):
        next(events)
