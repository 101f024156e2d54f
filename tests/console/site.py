"""Walks past the cameras of the site under test, and questions to its API."""

import threading
from contextlib import contextmanager

from gaitway.streams.batch import Snapshot, encode
from gaitway_capture.replay import ticks_of
from tests.cameras import batches_of, push
from tests.live.site import sightings
from tests.servers import http_client, wait_for
from tests.site import items, ok

HOSTILE = "<img src=x onerror=alert(1)>"
HOSTILE_ID = f"{HOSTILE} 100% #?&"


def walk_past(http, camera, walk, setup=None, line_px=None, jpeg=None):
    """Returns the walk's sighting."""
    earlier = {sighting["id"] for sighting in sightings(http, camera=camera)}
    for batch in batches_of(ticks_of(walk, "walker", 0)):
        batch.setup = setup
        for piece in batch.pieces:
            piece.line_px = line_px
            if jpeg and piece.times_s and not piece.first_frame:
                piece.snapshot = Snapshot(piece.times_s[0], jpeg)
        push(http, camera, encode(batch)).raise_for_status()
    return wait_for(lambda: [s for s in sightings(http, camera=camera) if s["id"] not in earlier])[
        0
    ]


@contextmanager
def walking(url, camera, walk):
    """The walk goes past in real time, again and again."""
    stop = threading.Event()

    def keep_walking():
        with http_client(url) as http:
            while not stop.is_set():
                for batch in batches_of(ticks_of(walk, "walker", 0)):
                    push(http, camera, encode(batch)).raise_for_status()
                    stop.wait(0.2)

    thread = threading.Thread(target=keep_walking)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def key_for(http, role, **fields):
    return ok(http.post("/keys", json={"role": role, **fields}), 201)


def wait_until_listed(http, camera):
    """A camera's health is stored every few seconds, so its first sighting may come sooner."""
    wait_for(lambda: camera in [each["name"] for each in items(http, "/cameras")])


def review(http, sighting, decision, subject=None):
    body = {"decision": decision, "subject": subject}
    return ok(http.post(f"/sightings/{sighting['id']}/review", json=body))


@contextmanager
def settings_changed(http, **changes):
    before = ok(http.get("/settings"))
    ok(http.patch("/settings", json=changes))
    try:
        yield
    finally:
        ok(http.patch("/settings", json=before))


def review_of(http, sighting):
    now = ok(http.get(f"/sightings/{sighting['id']}"))
    return now["review"], now["reviewed_subject"]
