"""The installer under PowerShell 7, with the Task Scheduler, icacls and pip replaced."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.servers import environment, program

SCRIPTS = Path(__file__).parents[2] / "deploy" / "windows"
KEY = "the-key-of-the-lobby"
FAKE_PYTHON = """#!/bin/sh
echo "python $*" >> "$ProgramFiles/calls.txt"
case "$2" in
    venv) mkdir -p "$3/Scripts" && cp "$0" "$3/Scripts/python.exe" ;;
    pip) exit "$PIP_EXIT" ;;
    *) echo /python ;;
esac
"""


class Node:
    def __init__(self, folder):
        self.program_files = folder / "Program Files"
        self.program_files.mkdir()
        self.installed = self.program_files / "Gaitway"
        self.python = folder / "python"
        self.python.write_text(FAKE_PYTHON)
        self.python.chmod(0o755)

    def run(self, script, typed="", pip_exit=0, **options):
        calls = self.program_files / "calls.txt"
        calls.write_text("")
        home = str(self.program_files.parent)
        variables = {"ProgramFiles": str(self.program_files), "HOME": home, "TYPED": typed}
        variables |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        variables |= {"PIP_EXIT": str(pip_exit), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        harness = Path(__file__).with_name("fake_windows.ps1")
        command = [program("pwsh", "powershell"), "-NoProfile", "-File", harness, SCRIPTS / script]
        done = subprocess.run(
            [*command, json.dumps(options)],
            env=environment() | variables,
            capture_output=True,
            text=True,
        )
        self.calls = calls.read_text()
        return done

    def install(self, **options):
        usual = {"Url": "https://gaitway.example", "Camera": "lobby", "Python": str(self.python)}
        return self.run("install.ps1", **usual | options)

    @property
    def settings(self):
        return json.loads((self.installed / "private" / "settings.json").read_bytes())


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)


def test_a_node_is_installed_upgraded_and_removed(node, tmp_path):
    (tmp_path / "ca.crt").write_text("the authority")
    done = node.install(typed=KEY, CaFile=str(tmp_path / "ca.crt"), Masks=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "the report" in done.stdout
    assert node.settings["options"] == ["--camera=lobby", "--kinect", "--masks"]
    assert node.settings["environment"]["GAITWAY_KEY"] == KEY
    assert Path(node.settings["environment"]["GAITWAY_CA_FILE"]).read_text() == "the authority"
    assert (node.installed / "run_agent.py").exists()

    assert KEY not in node.calls + done.stdout
    grants = "*S-1-5-18:(OI)(CI)F *S-1-5-32-544:(OI)(CI)F *S-1-5-19:(OI)(CI)RX"
    assert f"private /inheritance:r /grant:r {grants} holding 0" in node.calls
    buffer = Path(node.settings["environment"]["GAITWAY_BUFFER_DIR"])
    assert f"{buffer} /inheritance:r /grant:r {grants.removesuffix('RX')}M holding 0" in node.calls
    (buffer / "lobby.gaitway-buffer").write_text("frames")
    for restarting in ("-AtStartup", "-RepetitionInterval 00:01:00", "TimeLimit 00:00:00"):
        assert restarting in node.calls

    assert node.install(pip_exit=1).returncode == 1
    assert node.calls.splitlines()[-1].startswith("Enable-ScheduledTask")

    assert node.install(User="kiosk").returncode == 0
    assert node.settings["environment"]["GAITWAY_KEY"] == KEY
    assert node.calls.index("Stop-ScheduledTask") < node.calls.index("pip install")
    assert "kiosk:(OI)(CI)RX holding 0" in node.calls
    assert re.search(r"buffer /inheritance.* kiosk:\(OI\)\(CI\)M holding 0", node.calls)
    assert [path.read_text() for path in node.installed.glob("buffer*/*")] == ["frames"]
    assert "-AtLogOn -User kiosk" in node.calls

    assert node.run("uninstall.ps1").returncode == 0
    assert "Unregister-ScheduledTask" in node.calls
    assert not node.installed.exists()


@pytest.mark.parametrize("options", [{"Url": "http://gaitway.example", "typed": KEY}, {}])
def test_a_plain_address_or_no_key_is_refused_before_anything_is_installed(node, options):
    assert node.install(**options).returncode == 1
    assert not node.installed.exists()
