"""`gaitway capture --cameras`, and what it sends to servers of this and of earlier releases."""

import threading

import msgspec
import pytest

from gaitway.errors import InvalidInputError, UnavailableError
from gaitway.streams.batch import decode
from gaitway.streams.transport import Receipt
from gaitway.video import models
from gaitway_capture.agent import Agent
from gaitway_capture.cameras_file import Camera, read_cameras
from gaitway_capture.node import Node
from gaitway_capture.video import VideoSource
from gaitway_features.service import service as features
from gaitway_gallery.service import service as gallery
from gaitway_matching.cameras.service import service as cameras
from gaitway_matching.service import service as matching
from tests.films import as_pictures, crossing, film, nobody, save_video
from tests.live.site import sightings
from tests.servers import run_gaitway, serving, wait_for
from tests.site import ok

FILE = """
[cameras.door]
video = "walk.avi"
label = "Front door"
line = { from = [0.5, 0], to = [0.5, 1], inside = [0, 0.5] }
snapshots = true

[cameras.hall]
video = "walk.avi"

[cameras.shed]
video = "walk.avi"
"""


def cameras_file(folder):
    save_video(folder / "walk.avi", as_pictures(crossing(duration_s=2.5)))
    (folder / "cameras.toml").write_text(FILE)
    return folder / "cameras.toml"


def test_one_key_serves_several_cameras_and_a_refused_one_stops_alone(embedded_settings, tmp_path):
    with serving(embedded_settings, matching, cameras, gallery, features) as http:
        key = ok(http.post("/keys", json={"role": "camera", "camera": "door,hall"}), 201)["key"]
        command = "capture", "--cameras", cameras_file(tmp_path), "--fast"
        played = run_gaitway(*command, url=http.base_url, key=key)

        assert (played.returncode, played.stdout.count("Delivered")) == (1, 2)
        assert "Camera shed has stopped: This key is that of camera door,hall" in played.stderr
        wait_for(lambda: len(sightings(http)) == 2)
        door, hall = sorted(sightings(http), key=lambda each: each["camera"])
        assert (door["direction"], hall["direction"]) == ("out", None)
        assert http.get(f"/sightings/{door['id']}/snapshot").content.startswith(b"\xff\xd8")
        assert http.get(f"/sightings/{hall['id']}/snapshot").status_code == 404
        listed = ok(http.get("/cameras"))["items"]
    assert [(c["name"], c["label"], c["has_line"], c["snapshots"]) for c in listed] == [
        ("door", "Front door", True, True),
        ("hall", None, False, False),
    ]


@pytest.mark.parametrize("shown", ["live", "photographs", "masks"])
def test_the_model_is_fetched_before_any_camera_starts_if_one_needs_it(
    tmp_path, monkeypatch, shown
):
    paint = film if shown == "photographs" else as_pictures
    save_video(path := tmp_path / "walk.avi", [*as_pictures(nobody(1)), *paint(nobody(1))])
    source = VideoSource("rtsp://127.0.0.1/door" if shown == "live" else str(path))
    steps = []

    def fail(step):
        steps.append(step)
        raise UnavailableError("There is no network.")

    monkeypatch.setattr(models, "load", fail)
    two = [Camera("door", source)] * 2
    assert Node(fail, threading.Event(), tmp_path).run(two) == [None, None]
    assert steps == ([] if shown == "masks" else [models.PERSON_MODEL]) + ["door", "door"]


class OlderServer:
    """Knows the fields of 0.2.0 and 0.3.0, and refuses others as they do."""

    FIELDS = frozenset(
        {"version", "run", "sensor_s", "wall_s", "waited_s", "pieces", "kinds", "fps", "problem"}
        | {"dropped_frames", "track", "first_frame", "times_s", "masks", "boxes_px", "ended"}
    )

    def __init__(self):
        self.frames = 0

    def send(self, data):
        batch = msgspec.msgpack.decode(data)
        for name in set(batch).union(*batch.get("pieces", [])) - self.FIELDS:
            raise InvalidInputError(f"Not a frame batch: Object contains unknown field `{name}`.")
        self.frames += decode(data).frames
        return Receipt("epoch", 0, True)


def test_an_older_server_gets_every_frame(tmp_path, caplog):
    door, hall, _ = read_cameras(cameras_file(tmp_path))
    for camera, warnings in ((hall, 0), (door, 1)):
        server = OlderServer()
        summary = Agent(
            camera.source, server, threading.Event(), fast=True, setup=camera.setup
        ).run()
        assert summary.complete
        assert server.frames == summary.frames > 30
        assert caplog.text.count("older than 0.4.0") == warnings
