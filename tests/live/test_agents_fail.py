"""An agent is cut off, or dies."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from gaitway_capture.agent import Agent
from gaitway_capture.links import open_link
from gaitway_capture.replay import Replay
from gaitway_capture.source import Tick
from gaitway_features.service import service as features
from gaitway_matching.cameras.service import service as cameras
from gaitway_matching.service import service as matching
from tests.cable import Cable
from tests.cameras import Sensor, walk_of
from tests.live.site import sightings, wait_until_mid_walk
from tests.servers import ADMIN_KEY, serving, wait_for


@pytest.mark.slow
def test_agents_cut_off_for_a_minute_catch_up_and_their_walks_are_late(distributed, redis_server):
    (server,) = distributed.start("up")
    with closing(Cable(redis_server.port)) as to_redis, closing(Cable(server.port)) as to_server:
        distributed.replay("direct", 4, redis_url=f"redis://127.0.0.1:{to_redis.port}")
        distributed.replay("by-http", 4, url=f"http://127.0.0.1:{to_server.port}")
        wait_until_mid_walk(server.http, "by-http")
        wait_until_mid_walk(server.http, "direct")
        with to_redis.cut(), to_server.cut():
            cut_at = datetime.now(UTC)
            wait_for(lambda: datetime.now(UTC) > cut_at + timedelta(minutes=1), timeout_s=90)
            assert all(agent.poll() is None for agent in distributed.agents)
            wait_for(lambda: online(server.http) == [False, False])
        mended_at = datetime.now(UTC)
        distributed.assert_one_whole_sighting_for_each_walk(server.http)
    for camera in ("direct", "by-http"):
        found = sightings(server.http, camera=camera)
        assert any(sighting["late"] for sighting in found)
        assert all(datetime.fromisoformat(each["started_at"]) < mended_at for each in found)


def online(http):
    return [camera["online"] for camera in http.get("/cameras").json()["items"]]


def test_an_agent_dies_in_mid_walk_and_is_started_again(embedded):
    (server,) = embedded.start("up")
    agent = embedded.replay("door", 1, duration_s=60, url=server.url)
    wait_until_mid_walk(server.http, "door")
    agent.kill()
    (half,) = wait_for(lambda: sightings(server.http))
    assert 10 < len(server.http.get(f"/sightings/{half['id']}/frames").json()["frames"]) < 1800
    assert embedded.replay("door", 1, "--fast", url=server.url).wait(60) == 0
    wait_for(lambda: len(sightings(server.http)) == 2)


def test_past_its_buffer_a_sensor_loses_its_oldest_frames_and_says_so(embedded_settings, caplog):
    sensor, walks = Sensor(), [walk_of(seed=seed) for seed in range(10)]
    with (
        serving(embedded_settings, matching, cameras, features) as http,
        closing(Cable(http.base_url.port)) as cable,
        open_link("door", url=f"http://127.0.0.1:{cable.port}", key=ADMIN_KEY) as link,
        ThreadPoolExecutor() as pool,
    ):
        with cable.cut():
            running = pool.submit(Agent(sensor, link, threading.Event(), buffer_bytes=80_000).run)
            for tick in [*Replay(walks), Tick(100), None]:
                sensor.news.put(tick)
            wait_for(sensor.news.empty)
        summary = running.result(60)
        assert (summary.frames, summary.undelivered_frames, summary.complete) == (750, 525, False)
        assert "525 frames had to be dropped" in caplog.text
        wait_for(lambda: len(sightings(http)) == 3)
        wait_for(
            lambda: [c["dropped_frames"] for c in http.get("/cameras").json()["items"]] == [525]
        )
