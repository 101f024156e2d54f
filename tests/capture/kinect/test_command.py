import signal
import subprocess

import pytest

from gaitway.recordings import read_walks
from tests.servers import environment, free_port, run_gaitway, wait_for
from tests.with_kinect import GAITWAY_WITH_KINECT, ROOT, WALK


def test_ctrl_c_ends_a_recording_and_loses_nothing(tmp_path):
    path = tmp_path / "walk.json"
    command = [*GAITWAY_WITH_KINECT, "capture", "--kinect", "--record", path]
    with subprocess.Popen(
        command, cwd=ROOT, env=environment(), stdout=subprocess.PIPE, text=True
    ) as agent:
        try:
            wait_for(lambda: path.exists() and path.read_bytes().count(b"time_s") >= 40)
        finally:
            agent.send_signal(signal.SIGINT)
        output = agent.stdout.read()
    assert agent.returncode == 0
    (walk,) = read_walks(path)
    frames = len(walk.skeletons)
    assert frames >= 40
    assert f"Saved {frames} frames" in output
    assert walk.skeletons.joints_m == pytest.approx(WALK.skeletons.joints_m[:frames], abs=1e-6)


def test_the_check_goes_on_to_the_server_when_there_is_no_kinect():
    url = f"http://127.0.0.1:{free_port()}"
    done = run_gaitway("capture", "--check", "--camera", "lobby", url=url, key="any")
    assert done.returncode == 1
    verdicts = [line.split()[:2] for line in done.stdout.splitlines()]
    assert verdicts == [["FAILED", "runtime"], ["FAILED", "server"]]
