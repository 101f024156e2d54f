import sys
import time

import numpy as np
import pytest

from gaitway.errors import GaitwayError
from gaitway_capture.kinect import runtime
from gaitway_capture.kinect.source import KinectSource


@pytest.mark.parametrize(("fault", "symptom"), [(0, AssertionError), (1, ImportError)])
def test_the_published_package_needs_each_correction(windows, monkeypatch, fault, symptom):
    corrections = list(runtime.CORRECTIONS.items())
    del corrections[fault]
    monkeypatch.setattr(runtime, "CORRECTIONS", dict(corrections))
    with pytest.raises(symptom):
        runtime.import_pykinect2()


def test_the_corrections_leave_other_modules_alone(windows):
    runtime.open_runtime(print, masks=True).close()
    assert not hasattr(time, "clock")
    assert "object" not in vars(np)
    assert (windows.openings, windows.closings) == (1, 1)


def test_a_missing_kinect_runtime_is_named(windows):
    windows.has_runtime = False
    with pytest.raises(GaitwayError, match="Install the Kinect for Windows Runtime"):
        KinectSource()
    windows.has_runtime = True
    KinectSource()


def test_an_edited_copy_of_the_package_is_refused(windows, tmp_path, monkeypatch):
    (tmp_path / "pykinect2").mkdir()
    (tmp_path / "pykinect2" / "__init__.py").touch()
    (tmp_path / "pykinect2" / "PyKinectV2.py").write_text("import numpy.distutils")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(GaitwayError, match="force-reinstall"):
        KinectSource()


@pytest.mark.skipif(sys.platform == "win32", reason="this is Windows")
def test_other_systems_are_told_that_a_kinect_needs_windows():
    with pytest.raises(GaitwayError, match="needs Windows"):
        KinectSource()
