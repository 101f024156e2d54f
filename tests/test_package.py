"""The distribution as a user installs it."""

import subprocess
import sys

import gaitway


def test_every_export_resolves():
    assert [getattr(gaitway, name).__name__ for name in gaitway.__all__] == gaitway.__all__


def test_importing_the_package_loads_no_library():
    code = "import sys, gaitway; print({'numpy', 'httpx', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
