"""Redis, Postgres and the embedded server are killed while walks stream in."""

import shutil
import signal

import pytest

from tests.live.site import Site, sightings, wait_until_mid_walk
from tests.servers import Postgres, wait_for
from tests.site import enroll


@pytest.mark.parametrize("loses_its_data", [False, True])
def test_redis_is_killed(distributed, redis_server, loses_its_data):
    (server,) = distributed.start("up")
    distributed.replay("direct", 3, redis_url=redis_server.url)
    distributed.replay("by-http", 3, url=server.url)
    wait_until_mid_walk(server.http, "by-http")
    wait_until_mid_walk(server.http, "direct")
    redis_server.kill()
    assert server.http.get("/readyz").status_code == 503
    assert server.http.get("/cameras/by-http/frames").status_code == 503
    enroll(server.http, "p1", 1)
    if loses_its_data:
        shutil.rmtree(redis_server.folder / "appendonlydir")
    redis_server.start()
    distributed.assert_one_whole_sighting_for_each_walk(server.http)
    assert server.http.get("/readyz").is_success


def test_postgres_is_killed(tmp_path, redis_server):
    with (
        Postgres() as postgres,
        Site(tmp_path, database_url=postgres.new_database(), redis_url=redis_server.url) as site,
    ):
        (server,) = site.start("up")
        enroll(server.http, "p1", 1)
        site.replay("direct", 3, redis_url=redis_server.url)
        site.replay("by-http", 3, url=server.url)
        wait_until_mid_walk(server.http, "by-http")
        wait_until_mid_walk(server.http, "direct")
        postgres.kill()
        assert server.http.get("/sightings").status_code == 503
        wait_for(lambda: '"job": "turn frames into walks"' in server.output)
        postgres.start()
        site.assert_one_whole_sighting_for_each_walk(server.http)
        assert len(server.http.get("/subjects/p1/walks").json()["items"]) == 1


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=lambda each: each.name)
def test_the_embedded_server_is_ended(embedded, ending):
    (server,) = embedded.start("up")
    enroll(server.http, "p1", 1)
    embedded.replay("door", 3, url=server.url)
    wait_for(lambda: sightings(server.http))
    wait_until_mid_walk(server.http, "door")
    server.process.send_signal(ending)
    assert server.process.wait(60) == (0 if ending == signal.SIGTERM else -ending)
    server.start()
    embedded.assert_one_whole_sighting_for_each_walk(server.http)
    assert len(server.http.get("/subjects/p1/walks").json()["items"]) == 1
