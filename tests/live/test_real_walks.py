"""The main job on real Kinect walks: enrol, match, replay, and get one sighting."""

from tests.data import real_data
from tests.live.site import sightings
from tests.servers import ADMIN_KEY, run_gaitway, wait_for

PEOPLE = ("human1", "human2", "human3", "human4")


def recording(person, walk):
    name = f"{person}_normal{walk}"
    return real_data("gist") / name / f"{name}_SkeletonData1.csv"


def enrol_everybody(http):
    for person in PEOPLE:
        http.post("/subjects", json={"id": person}).raise_for_status()
        for walk in (1, 2, 3):
            file = {"file": recording(person, walk).read_bytes()}
            assert http.post(f"/subjects/{person}/walks", files=file).status_code == 201


def assert_everybody_is_ranked_first(http):
    for person in PEOPLE:
        result = http.post("/match", files={"file": recording(person, 4).read_bytes()}).json()
        assert result["candidates"][0]["subject"] == person


def assert_each_replayed_file_is_one_sighting(http, camera, **settings):
    files = [recording(person, 5) for person in PEOPLE]
    played = run_gaitway("capture", "--camera", camera, "--replay", *files, "--fast", **settings)
    assert played.returncode == 0, played.stderr
    wait_for(lambda: len(sightings(http, camera=camera)) >= len(PEOPLE))
    found = sorted(sightings(http, camera=camera), key=lambda sighting: sighting["started_at"])
    assert tuple(sighting["candidates"][0]["subject"] for sighting in found) == PEOPLE
    assert not any(sighting["late"] or sighting["updated_at"] for sighting in found)


def test_embedded(embedded):
    (server,) = embedded.start("up")
    enrol_everybody(server.http)
    assert server.stop() == 0
    server.start()
    assert_everybody_is_ranked_first(server.http)
    assert_each_replayed_file_is_one_sighting(server.http, "door", url=server.url, key=ADMIN_KEY)


def test_each_service_in_its_own_process(distributed, redis_server):
    gallery, matching, _ = distributed.start("serve gallery", "serve matching", "serve features")
    enrol_everybody(gallery.http)
    assert_everybody_is_ranked_first(matching.http)
    issued = gallery.http.post("/keys", json={"role": "camera", "camera": "door"}).json()
    own_url = f"redis://camera-door:{issued['key']}@127.0.0.1:{redis_server.port}"
    assert_each_replayed_file_is_one_sighting(matching.http, "door", redis_url=own_url)
    assert_each_replayed_file_is_one_sighting(
        matching.http, "hall", url=matching.url, key=ADMIN_KEY
    )

    def refusal(camera, **settings):
        file = recording("human1", 6)
        played = run_gaitway("capture", "--camera", camera, "--replay", file, **settings)
        assert played.returncode == 1
        return played.stderr

    assert "may not write that camera" in refusal("hall", redis_url=own_url)
    assert "that of camera door" in refusal("hall", url=matching.url, key=issued["key"])
    gallery.http.delete(f"/keys/{issued['id']}").raise_for_status()
    assert "Redis refused" in refusal("door", redis_url=own_url)
