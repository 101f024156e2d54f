import json
import re
import subprocess
from pathlib import Path

from tests.servers import Gaitway, program, wait_for


def test_the_demo_shows_sightings_and_leaves_nothing_behind(tmp_path):
    elsewhere = {
        "data_dir": tmp_path / "real",
        "database_url": "not an address, so using it would fail",
        "redis_url": "not an address, so using it would fail",
        "mqtt_url": "not an address, so using it would fail",
    }
    with Gaitway("up", "--demo", **elsewhere) as demo:
        for line in (
            r"(?:entrance|corridor|exit) +match +(walker-\d+) +\(it was \1\)",
            r"yard +match +(walker-\d+) +\(it was \1\)",
            r"visitor +\w+, last seen at \w+ \(it was the first regular\)",
        ):
            wait_for(lambda line=line: re.search(line, demo.output), line, timeout_s=120)
        assert demo.http.get("/subjects/walker-01").json()["advice"] == []
        assert f"Console: open {demo.url}/" in demo.output
        (curl,) = re.findall(r"^ +(curl .*)$", demo.output, re.MULTILINE)
        path = {"PATH": str(program("curl", "curl").parent)}
        answer = subprocess.check_output(curl, shell=True, env=path, stderr=subprocess.DEVNULL)
        assert json.loads(answer)["subject"] == "walker-01"
        wait_for(
            lambda: [c["online"] for c in demo.http.get("/cameras").json()["items"]] == [True] * 4
        )
        assert demo.stop() == 0
        assert not re.search("Traceback|error|warning", demo.output)
    assert not (tmp_path / "real").exists()
    assert not Path(re.search("file=@([^' ]+)", curl)[1]).exists()
