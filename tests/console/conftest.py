"""The tests share one `gaitway up`, so each has its own cameras and changes only its own people.

A walk that must be recognised is one that was enrolled: accuracy is not what is tested here.
"""

import pytest

from tests.console.browser import chromium, console_at
from tests.console.site import HOSTILE, HOSTILE_ID
from tests.servers import Gaitway, wait_for
from tests.site import enroll, ok


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    # These cameras send no heartbeats.
    with Gaitway("up", data_dir=tmp_path_factory.mktemp("data"), camera_offline_s=600) as server:
        enroll(server.http, HOSTILE_ID, 1, range(3), name=HOSTILE, attributes={HOSTILE: HOSTILE})
        for person in (2, 3, 4):
            enroll(server.http, f"p{person}", person, range(3), name=f"Person {person}")
        wait_for(lambda: not ok(server.http.get("/model"))["pending"], "the fit")
        yield server


@pytest.fixture
def http(server):
    return server.http


@pytest.fixture
def console(browser, server):
    """Its replays start paused, since drawing them with no graphics card slows every test."""
    with console_at(browser, server.url, reduced_motion="reduce") as console:
        yield console
