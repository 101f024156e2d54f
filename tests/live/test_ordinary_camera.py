"""The path of docs/ordinary-camera.md: from an RTSP address to an alert at an MQTT broker."""

from queue import SimpleQueue

from gaitway.video.decoding import read_pictures
from tests.brokers import Mosquitto
from tests.data import real_data
from tests.films import save_video
from tests.live.site import sightings
from tests.network_cameras import PASSWORD, RtspServer
from tests.servers import Gaitway, wait_for
from tests.site import ok

FPS = 12.5
ADA, STRANGER, *STAFF = MIDDLES_S = {
    "person01": (1.7, 7.5, 14.5, 20.6),
    "person02": (1.6, 7.4, 10.5, 16.5),
    "person04": (1.5, 6.1, 12.5, 17.2),
    "person06": (1.5, 6.2, 10.8, 15.3),
    "person07": (1.2, 7.3, 12.7, 17.6),
}
"""The times of each person's passes, which go to the left and to the right in turn."""

CAMERAS = """
[cameras.door]
video = "rtsp://guard:${DOOR_PASSWORD}@127.0.0.1:PORT/door"
label = "Front door"
line = { from = [0.5, 0], to = [0.5, 1], inside = [0.9, 0.5] }
snapshots = true

[cameras.broken]
video = "rtsp://guard:not-${DOOR_PASSWORD}@127.0.0.1:PORT/door"
"""


def passes_of(person):
    """Clips of 3 s, each followed by a second of empty scene, which ends its track."""
    timed = list(read_pictures(real_data("scenes") / f"{person}_d1.mp4"))[::2]
    clips = [[p.pixels() for p in timed if abs(p.time_s - s) < 1.5] for s in MIDDLES_S[person]]
    return [clip + 13 * [timed[0].pixels()] for clip in clips]


class Door:
    """Sends people past the camera, and remembers who each sighting really was."""

    def __init__(self, http):
        self.passes = {person: passes_of(person) for person in MIDDLES_S}
        self.cued, self.truth, self._http = SimpleQueue(), {}, http

    def walk(self, person, *numbers):
        """Returns the sightings, which must be one for each pass, in its direction."""
        for number in numbers:
            self.cued.put(self.passes[person][number])
        wait_for(lambda: len(sightings(self._http)) >= len(self.truth) + len(numbers), "sightings")
        new = [each for each in sightings(self._http)[::-1] if each["id"] not in self.truth]
        assert [each["direction"] for each in new] == [("out", "in")[n % 2] for n in numbers]
        self.truth |= {each["id"]: person for each in new}
        return new

    def video(self, path, person, *numbers):
        pictures = [picture for number in numbers for picture in self.passes[person][number]]
        return {"file": save_video(path, pictures, "ffv1", FPS).read_bytes()}


def test_a_named_visitor_raises_one_alert(tmp_path, monkeypatch):
    monkeypatch.setenv("DOOR_PASSWORD", PASSWORD)
    file = tmp_path / "cameras.toml"
    with Mosquitto() as broker, broker.listener() as home, RtspServer(tmp_path) as camera:
        file.write_text(CAMERAS.replace("PORT", str(camera.port)))
        server = Gaitway("up", "--cameras", file, data_dir=tmp_path / "data", mqtt_url=broker.url)
        http, door = server.http, Door(server.http)
        with camera.showing(door.passes[ADA][0][-1:], FPS, door.cued), server:
            ok(http.patch("/settings", json={"link_visitors": True}))
            wait_for(lambda: health(http) == {"door": "pictures", "broken": "401"}, "both cameras")

            door.walk(STRANGER, 0, 1)
            door.walk(ADA, 0, 1, 2)
            name_the_visitor(http, door.truth, ADA)
            wait_for_the_fit(http)
            rule = {"name": "Ada is home", "on": "subject", "subjects": [ADA], "direction": "in"}
            topic = f"gaitway/rules/{ok(http.post('/rules', json=rule), 201)['id']}"

            assert door.walk(STRANGER, 3)[0]["who"] is None
            (ada,) = door.walk(ADA, 3)
            assert ada["subject"] == ADA
            wait_for(lambda: home.on(topic), "the alert")
            assert ok(http.get("/presence"))["items"][0]["direction"] == "in"
            assert http.get(f"/sightings/{ada['id']}/snapshot").content.startswith(b"\xff\xd8")

            staff_are_known_from_uploads(http, door, tmp_path / "upload.avi")
            assert len(sightings(http)) == len(door.truth)
            assert len(ok(http.get("/alerts"))["items"]) == 1
            served = http.get("/cameras").text
            assert server.stop() == 0
            assert PASSWORD not in served + server.output + str(home.on("#"))
        # The broker keeps the order, so nothing can follow the server's last will.
        wait_for(lambda: home.on("gaitway/status")[-1] == "offline", "the server's end")

    (event,) = home.documents("gaitway/events/alert")
    assert event["data"]["sighting"]["id"] == ada["id"]
    (told,) = home.documents(topic)
    # On a busy machine the alert may be late, and must then say so.
    assert told["message"] == "Late: " * told["late"] + "Ada came in at Front door."
    assert topic in [entity["state_topic"] for entity in home.documents("homeassistant/event/#")]


def health(http):
    return {
        each["name"]: "pictures" if each["fps"] else "401" in (each["problem"] or "") and "401"
        for each in ok(http.get("/cameras"))["items"]
    }


def name_the_visitor(http, truth, person):
    """On a new site one person may be several visitors at first, but no visitor is two people."""
    wait_for(lambda: all(each["visitor"] for each in sightings(http)), "the visitors")
    linked = [(each["visitor"], truth[each["id"]]) for each in sightings(http)]
    assert len(set(linked)) == len(dict(linked)), linked
    while theirs := [
        s["visitor"] for s in sightings(http) if truth[s["id"]] == person and s["visitor"]
    ]:
        naming = {"subject": person, "name": "Ada", "consent": "A public data set."}
        ok(http.post(f"/visitors/{theirs[0]}/enroll", json=naming), 201)
    assert {truth[each["id"]] for each in sightings(http, subject=person)} == {person}


def staff_are_known_from_uploads(http, door, path):
    # Linking has been seen to work, and on a new site it fits again after every few walks.
    ok(http.patch("/settings", json={"link_visitors": False}))
    for person in STAFF:
        ok(http.post("/subjects", json={"id": person}), 201)
        answer = http.post(f"/subjects/{person}/walks", files=door.video(path, person, 0, 1))
        assert len(ok(answer, 201)["walks"]) == 2
    wait_for_the_fit(http)
    seen = [each for person in STAFF for each in door.walk(person, 3)]
    for each in seen:
        assert each["candidates"][0]["subject"] == door.truth[each["id"]]
        assert each["subject"] in (None, door.truth[each["id"]])
    assert sum(each["verdict"] == "match" for each in seen) > len(seen) / 2
    assert ok(http.post("/match", files=door.video(path, STAFF[0], 2, 3)))["subject"] == STAFF[0]


def wait_for_the_fit(http):
    wait_for(lambda: not ok(http.get("/model"))["pending"], "the fit")
