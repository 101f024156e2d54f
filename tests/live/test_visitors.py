"""Strangers are followed from camera to camera, through a crash, and one of them is named."""

from tests.live.site import PEOPLE, sightings
from tests.servers import wait_for
from tests.site import items, ok


def in_order(http, camera):
    return sightings(http, camera=camera)[::-1]


def test_replayed_strangers_are_followed_and_one_is_named(distributed, redis_server):
    server, doomed = distributed.start("up", "serve matching")
    http = server.http
    ok(http.patch("/settings", json={"link_visitors": True}))

    distributed.replay("door", 6, "--fast", redis_url=redis_server.url)
    wait_for(lambda: len(sightings(http)) == 6)
    doomed.kill()
    distributed.replay("hall", 6, "--fast", redis_url=redis_server.url)

    def followed():
        found = items(http, "/visitors")
        return [each["sightings"] for each in found] == [4] * len(PEOPLE)

    wait_for(followed, "three visitors")
    door, hall = ([each["visitor"] for each in in_order(http, c)] for c in ("door", "hall"))
    assert door == hall == 2 * door[:3]
    way = ok(http.get(f"/visitors/{door[0]}"))["way"]
    assert [step["camera"] for step in way] == ["door", "door", "hall", "hall"]

    naming = {"subject": "ada", "consent": "Form 1"}
    walks = ok(http.post(f"/visitors/{door[0]}/enroll", json=naming), 201)["walks"]
    assert {walk["camera"] for walk in walks} == {"door", "hall"}
    assert len(sightings(http, subject="ada")) == 4
    wait_for(lambda: not ok(http.get("/model"))["pending"], "the fit")

    distributed.replay("door", 2, "--fast", redis_url=redis_server.url)
    wait_for(lambda: len(last := in_order(http, "door")) == 8 and last[-1]["visitor"])
    ada, stranger = in_order(http, "door")[-2:]
    assert (ada["subject"], ada["visitor"]) == ("ada", None)
    assert (stranger["who"], stranger["visitor"]) == (None, door[1])
