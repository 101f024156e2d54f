import base64
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import select

from gaitway import limits
from gaitway.runtime.service import Context
from gaitway.store.events import events
from gaitway.streams.batch import encode
from gaitway.streams.snapshots import to_jpeg
from gaitway_capture.agent import Agent
from gaitway_capture.links import open_link
from gaitway_capture.replay import Replay
from gaitway_capture.source import Frame, SourceFault, Tick
from gaitway_features.service import service as features
from gaitway_gallery.service import service as gallery
from gaitway_matching.cameras.service import service as cameras
from gaitway_matching.cameras.watch import Watch
from gaitway_matching.service import service as matching
from tests.cameras import Sensor, batches_of, heartbeat, push, walk_of, with_noise_masks
from tests.live.site import sightings
from tests.servers import ADMIN_KEY, serving, wait_for
from tests.site import client_with_role, enroll


@pytest.fixture
def http(settings):
    quick = settings.model_copy(update={"camera_offline_s": 5})
    with serving(quick, matching, cameras, gallery, features) as client:
        yield client


@pytest.fixture
def without_workers(embedded_settings):
    with serving(embedded_settings, cameras, gallery) as client:
        yield client


def listed(http):
    return {camera["name"]: camera for camera in http.get("/cameras").json()["items"]}


def announced(http):
    query = select(events.c.type, events.c.data).where(events.c.type.startswith("camera"))
    with http.context.database.read() as connection:
        return [tuple(row) for row in connection.execute(query.order_by(events.c.id))]


def test_a_third_party_node_sends_plain_json_and_the_camera_is_described(http):
    enroll(http, "p1", 1, takes=range(3))
    body = walk_of(1, seed=7).skeletons
    walker = {"track": "1", "times_s": body.times_s.tolist(), "joints": body.joints_m.tolist()}
    scrap = {"track": "2", "times_s": [0], "joints": body.joints_m[:1].tolist()}
    pieces = [piece | {"first_frame": 0, "ended": True} for piece in (walker, scrap)]
    batch = {"version": 1, "run": "boot-1", "sensor_s": 2.5, "fps": 30, "pieces": pieces}
    with client_with_role(http, "camera", camera="door") as door:
        assert listed(http)["door"]["problem"] == "It has a key, and has never sent anything."
        for _ in range(2):
            assert door.post("/cameras/door/frames", json=batch).status_code == 202
    camera = wait_for(lambda: (door := listed(http)["door"])["walks"] and door["heard_at"] and door)
    assert camera["last_frame_at"]
    assert (camera["kinds"], camera["recognisable_subjects"]) == (["kinect-v2"], 1)
    wait_for(lambda: listed(http)["door"]["unusable_share"] == 0.5)
    assert sorted(len(sighting["candidates"]) for sighting in sightings(http)) == [0, 1]

    push(http, "video", heartbeat(kinds=["silhouette"]))
    assert wait_for(lambda: listed(http).get("video"))["recognisable_subjects"] == 0
    wait_for(lambda: 'gaitway_camera_online{camera="video"} 1' in http.get("/metrics").text)
    assert [http.delete("/cameras/video").status_code for _ in range(2)] == [204, 404]
    wait_for(lambda: 'gaitway_camera_online{camera="video"}' not in http.get("/metrics").text)


def test_silence_gives_a_sighting_and_the_rest_of_the_walk_updates_it(http):
    enroll(http, "p1", 1, takes=range(3))
    batches = batches_of(Replay([walk_of(1, seed=7)]))
    for batch in batches[:2]:
        push(http, "door", encode(batch))
    (partial,) = wait_for(lambda: sightings(http))
    for batch in batches:
        push(http, "door", encode(batch))
    (whole,) = wait_for(lambda: (found := sightings(http))[0]["updated_at"] and found)
    assert (whole["id"], whole["quality"]["frames"]) == (partial["id"], 75)
    assert whole["candidates"][0]["subject"] == "p1"
    assert (listed(http)["door"]["walks"], listed(http)["door"]["unusable_share"]) == (1, 0)


@pytest.mark.parametrize("settings", ["postgres"], indirect=True)
def test_a_blind_sensor_and_a_dead_agent_each_raise_one_offline_event(http):
    second_replica = Context(http.context.settings)
    watch = Watch(second_replica)
    sensor = Sensor()

    def has_announced(count):
        watch.step()
        return len(announced(http)) >= count

    with (
        closing(second_replica.database),
        open_link("door", url=str(http.base_url), key=ADMIN_KEY) as link,
        ThreadPoolExecutor() as pool,
    ):
        pool.submit(Agent(sensor, link, threading.Event()).run)
        try:
            for count, news in enumerate([Tick(0), SourceFault("It is unplugged."), Tick(9)], 1):
                sensor.news.put(news)
                wait_for(lambda count=count: has_announced(count))
        finally:
            sensor.news.put(None)
        wait_for(lambda: has_announced(4))
    kinds, data = zip(*announced(http), strict=True)
    assert kinds == 2 * ("camera-online", "camera-offline")
    assert data[1] == {"camera": "door", "problem": "It is unplugged."}
    assert not listed(http)["door"]["online"]


def test_who_may_do_what(without_workers):
    http = without_workers
    with (
        client_with_role(http, "camera", camera="door") as door,
        client_with_role(http, "viewer") as viewer,
    ):
        assert push(door, "door", heartbeat()).status_code == 202
        assert door.get("/cameras/door/frames").status_code == 204
        assert viewer.get("/cameras").status_code == 200
        refused = [
            push(door, "hall", heartbeat()),
            push(viewer, "door", heartbeat()),
            door.get("/cameras"),
            door.get("/cameras/live?camera=door"),
            viewer.get("/cameras/live?camera=door"),
            viewer.delete("/cameras/door"),
        ]
    assert {answer.status_code for answer in refused} == {403}


def test_bad_batches_are_refused_with_their_reason(without_workers):
    http = without_workers
    assert "`run`" in http.post("/cameras/door/frames", json={"version": 1}).json()["detail"]
    assert push(http, "door", b"").status_code == 422
    assert push(http, "no spaces", heartbeat()).status_code == 422
    assert push(http, "door", bytes(limits.BATCH_BYTES + 1)).status_code == 413
    assert push(http, "door", heartbeat()).json()["backlog"] == 1


def test_an_agent_waits_when_told_to_and_ends_only_once_its_walk_is_stored(
    embedded_settings, caplog, monkeypatch
):
    monkeypatch.setattr(limits, "BACKLOG_BATCHES", 5)
    replay = Replay([walk_of(seed=seed) for seed in range(3)])
    with (
        serving(embedded_settings, matching, cameras) as http,
        open_link("door", url=str(http.base_url), key=ADMIN_KEY) as link,
        ThreadPoolExecutor() as pool,
    ):
        stop = threading.Event()
        running = pool.submit(Agent(replay, link, stop, fast=True, buffer_bytes=60_000).run)
        try:
            wait_for(lambda: "wait for a feature worker" in caplog.text)
            assert push(http, "door", heartbeat()).headers["Retry-After"] == "1"
            assert not running.done()
            step = features(http.context).jobs[0].step
            wait_for(lambda: step() is not None and running.done())
        finally:
            stop.set()
        assert running.result().complete
        wait_for(lambda: len(sightings(http)) == 3)


def test_the_live_view_shows_skeletons_and_masks_once(without_workers):
    http, walk = without_workers, with_noise_masks(walk_of())
    batch = batches_of(Replay([replace(walk, masks=walk.masks[:6])]))[0]

    def shown():
        push(http, "door", encode(batch))
        answer = http.get("/cameras/live?camera=door&camera=hall").json()
        return answer["items"] and answer

    answer = wait_for(shown)
    (view,) = answer["items"]
    assert (view["camera"], view["skeleton"], view["floor"]) == ("door", "kinect-v2", [0, 1, 0, 1])
    frame = view["frames"][0]
    assert np.allclose(frame["joints"], walk.skeletons.joints_m[0], atol=0.001)
    assert base64.b64decode(frame["mask"]["pixels"]) == walk.masks.images[0].tobytes()
    for _ in range(2):
        answer = http.get(f"/cameras/live?camera=door&cursor={answer['next']}").json()
    assert answer["items"] == []


def test_the_live_view_holds_no_snapshot(without_workers):
    jpeg = to_jpeg(np.zeros((80, 40, 3), np.uint8))
    frame = Frame("a", mask=np.ones((64, 64), np.uint8), snapshot=jpeg)
    (batch,) = batches_of([Tick(0, [frame])])
    assert batch.pieces[0].snapshot

    def shown():
        push(without_workers, "door", encode(batch))
        return without_workers.get("/cameras/live?camera=door").json()["items"]

    (view,) = wait_for(shown)
    assert view.keys() == {"camera", "skeleton", "floor", "frames"}
    assert base64.b64encode(jpeg).decode()[:20] not in str(view)
