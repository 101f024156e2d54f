"""Runs Gaitway's main paths on a Windows Python: `python -m tests.on_windows`.

`make test-wine` runs it under Wine. The Kinect is the stand-in of `tests/fake_windows.py`, and all
walks are simulated. Each step prints a line when it has passed.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gaitway.recordings import to_json
from tests.cable import Cable
from tests.cameras import walk_of
from tests.capture.test_buffer_file import holds_the_kinect_s_last_frame
from tests.films import crossing, film, save_video
from tests.servers import ADMIN_KEY, GAITWAY, Gaitway, environment, wait_for
from tests.with_kinect import GAITWAY_WITH_KINECT, ROOT, WALK

SUBJECTS = {"Łukasz1": 1, "ada": 2, "bo": 3}


class Node:
    """Runs commands against one server, with their output in a pipe."""

    def __init__(self, folder, server, cable):
        self.folder, self.server, self.cable = folder, server, cable
        self.buffer = folder / "buffer"
        url = f"http://127.0.0.1:{cable.port}"
        variables = environment(url=url, key=ADMIN_KEY, buffer_dir=self.buffer)
        self._options = {"env": variables, "cwd": ROOT, "stdin": subprocess.DEVNULL}

    def run(self, *arguments, code=0):
        done = subprocess.run([*GAITWAY, *arguments], capture_output=True, **self._options)
        assert done.returncode == code, done
        return done.stdout.decode("utf-8")

    @contextmanager
    def kinect(self, camera):
        command = [*GAITWAY_WITH_KINECT, "capture", "--camera", camera, "--kinect"]
        with subprocess.Popen(command, **self._options) as agent:
            try:
                yield
            finally:
                agent.kill()

    def walk_file(self, person, seed):
        path = self.folder / f"walk-{person}-{seed}.json"
        path.write_bytes(to_json(walk_of(person, seed)))
        return path

    def sightings(self, camera, count):
        def found():
            items = self.server.http.get("/sightings", params={"camera": camera}).json()["items"]
            return len(items) == count and items

        items = wait_for(found, f"{count} sightings at {camera}")
        return [self.server.http.get(f"/sightings/{item['id']}").json() for item in items]


def enrols(node):
    for subject, person in SUBJECTS.items():
        node.run("enroll", subject, *(node.walk_file(person, seed) for seed in range(3)))
    listed = node.server.http.get("/subjects").json()["items"]
    assert {subject["id"] for subject in listed} == set(SUBJECTS)


def pipes_a_name_outside_the_code_page(node):
    probe = node.walk_file(1, 7)
    assert "Łukasz1" in node.run("match", probe)
    assert json.loads(node.run("match", probe, "--json"))["candidates"][0]["subject"] == "Łukasz1"


def sights_a_walk_past_the_stand_in_kinect(node):
    with node.kinect("lobby"):
        (sighting,) = node.sightings("lobby", 1)
    assert sighting["candidates"][0]["subject"] == "Łukasz1"


def delivers_what_a_killed_agent_left(node):
    with node.cable.cut(), node.kinect("hall"):
        wait_for(lambda: holds_the_kinect_s_last_frame(node.buffer, "hall"))
        time.sleep(0.3)
    played = node.run("capture", "--camera", "hall", "--fast", "--replay", node.walk_file(2, 7))
    assert f"Delivered {2 * len(WALK.skeletons)} frames" in played
    firsts = {each["candidates"][0]["subject"] for each in node.sightings("hall", 2)}
    assert firsts == {"Łukasz1", "ada"}
    assert not list(node.buffer.glob("hall.*"))


def loads_pykinect2_on_the_real_comtypes_up_to_the_missing_dll(node):
    assert "Kinect20.dll did not load" in node.run("capture", "--check", code=1)


def locks_and_mends_buffer_files(node):
    tests = ["tests/capture/test_buffer_file.py", "-q", "-k", "not killed_kinect"]
    subprocess.run([sys.executable, "-m", "pytest", *tests], cwd=ROOT, check=True)


def fetches_the_model_and_reads_a_video(node):
    node.run("models")
    video = save_video(node.folder / "walk.avi", film(crossing()))
    node.run("capture", "--camera", "yard", "--fast", "--video", video)
    (sighting,) = node.sightings("yard", 1)
    assert sighting["verdict"] == "unknown"


def backs_up(node):
    node.run("backup", node.folder / "backup.zip", "--data-dir", node.folder / "data")
    assert (node.folder / "backup.zip").stat().st_size > 10_000


def main():
    assert os.name == "nt", "This needs a Windows Python."
    print("Python", sys.version, flush=True)
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Gaitway("up", data_dir=Path(folder, "data")) as server,
        closing(Cable(server.port)) as cable,
    ):
        print("ok  starts `up`", flush=True)
        node = Node(Path(folder), server, cable)
        for step in (
            enrols,
            pipes_a_name_outside_the_code_page,
            sights_a_walk_past_the_stand_in_kinect,
            delivers_what_a_killed_agent_left,
            loads_pykinect2_on_the_real_comtypes_up_to_the_missing_dll,
            locks_and_mends_buffer_files,
            backs_up,
            fetches_the_model_and_reads_a_video,
        ):
            step(node)
            print("ok ", step.__name__.replace("_", " "), flush=True)


if __name__ == "__main__":
    main()
