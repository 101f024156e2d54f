"""`python -m tests.with_kinect SCRIPT ARGUMENTS...` runs a script on a computer with a fake Kinect.

`Person.random(1)` walks past it once, in real time, and then the corridor stays empty.
"""

import runpy
import sys
from pathlib import Path

import pytest

import gaitway_cli.commands.capture  # on Windows, its libraries must bind to the real kernel32
from gaitway.simulation import Person, simulate_walk
from tests.fake_windows import FakeWindows, empty_room, ticks_of

WALK = simulate_walk(Person.random(1), seed=9)
WITH_KINECT = [sys.executable, "-m", "tests.with_kinect"]
GAITWAY_WITH_KINECT = [*WITH_KINECT, str(Path(gaitway_cli.__file__).with_name("__main__.py"))]
ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    windows = FakeWindows(pytest.MonkeyPatch())
    windows.pause_s = 1 / 30
    windows.scripts.append(ticks_of(WALK, slot=4) + empty_room(9000, first=len(WALK.skeletons)))
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
