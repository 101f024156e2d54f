"""Workers and replicas come and go while walks stream in."""

import time

import redis

from gaitway.recordings import to_json
from tests.cameras import walk_of
from tests.live.site import metric, wait_until_mid_walk
from tests.servers import wait_for
from tests.site import enroll


def leased(*workers):
    return [metric(worker, "gaitway_leased_cameras") for worker in workers]


def test_a_worker_and_a_replica_are_killed_in_mid_walk(distributed, redis_server):
    gallery, doomed, replica, *workers = distributed.start(
        "serve gallery", *2 * ["serve matching"], *2 * ["serve features"]
    )
    enroll(gallery.http, "p1", 1, takes=range(3))
    probe = {"file": to_json(walk_of(1, seed=9))}
    for each in (doomed, replica):
        assert each.http.post("/match", files=probe).json()["candidates"][0]["subject"] == "p1"

    for camera in ("door", "hall"):
        distributed.replay(camera, 5, redis_url=redis_server.url)
    wait_for(lambda: leased(*workers) == [1, 1])
    wait_until_mid_walk(replica.http, "door")
    workers[0].kill()
    doomed.kill()
    killed_s = time.monotonic()
    wait_for(lambda: leased(workers[1]) == [2])
    assert time.monotonic() - killed_s < 15
    with redis.Redis.from_url(redis_server.url) as client:
        client.xadd("gaitway:frames:door", {"batch": b"\xc1"})
        client.xadd("gaitway:frames:door", {"something": b"else"})
    distributed.assert_one_whole_sighting_for_each_walk(replica.http)
    rejected = replica.http.get("/cameras/door/rejected").json()["items"]
    assert sorted(entry["head_hex"] for entry in rejected) == ["", "c1"]
    assert all("Not a frame batch" in entry["reason"] for entry in rejected)


def test_workers_join_and_one_drains(distributed, redis_server):
    matching, first = distributed.start("serve matching", "serve features")
    for camera in ("door", "hall", "yard"):
        distributed.replay(camera, 4, redis_url=redis_server.url)
    wait_for(lambda: leased(first) == [3])
    others = distributed.start(*2 * ["serve features"])
    wait_for(lambda: leased(first, *others) == [1, 1, 1])
    distributed.replay("gate", 2, redis_url=redis_server.url)
    wait_until_mid_walk(matching.http, "gate")
    assert first.stop() == 0
    wait_for(lambda: leased(*others) == [2, 2])
    distributed.assert_one_whole_sighting_for_each_walk(matching.http)
