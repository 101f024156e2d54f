"""Whole sites of real processes, and cameras that stream walks to them."""

import subprocess
from contextlib import ExitStack, suppress

import httpx
import redis

from gaitway.recordings import read_walks, to_json
from gaitway_capture.replay import PAUSE_S
from tests.cameras import FPS, walk_of
from tests.servers import ADMIN_KEY, GAITWAY, Gaitway, environment, wait_for

PEOPLE = (1, 2, 3)


class Site(ExitStack):
    """Starts services on demand, and ends them and the agents when it is closed."""

    def __init__(self, folder, **settings):
        super().__init__()
        self.folder, self.settings = folder, settings
        self.sent = {}
        self.agents = []

    def start(self, *commands):
        """All at once, as an orchestrator would."""
        servers = [Gaitway(*command.split(), **self.settings) for command in commands]
        for server in servers:
            self.callback(server.launch().close)
            self.callback(server.kill)
        return [server.wait() for server in servers]

    def replay(self, camera, passes, *options, duration_s=2.5, **settings):
        """An agent that plays a few simulated walks, in real time unless told otherwise."""
        files = []
        for number in range(passes):
            person = PEOPLE[number % len(PEOPLE)]
            walk = walk_of(person, 100 * (len(self.agents) + 1) + number, duration_s=duration_s)
            files.append(self.folder / f"{camera}-{number}.json")
            files[-1].write_bytes(to_json(walk))
            self.sent.setdefault(camera, []).append(read_walks(files[-1])[0].digest())
        agent = subprocess.Popen(
            [*GAITWAY, "capture", "--camera", camera, "--replay", *files, *options],
            env=environment(**{"key": ADMIN_KEY} | settings),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.agents.append(self.enter_context(agent))
        self.callback(agent.kill)
        return agent

    def assert_one_whole_sighting_for_each_walk(self, http):
        for agent in self.agents:
            output, _ = agent.communicate(timeout=120)
            assert agent.returncode == 0, output
        expected = {camera: sorted(digests) for camera, digests in self.sent.items()}
        with suppress(AssertionError):
            wait_for(lambda: self._is_settled() and _digests(http) == expected)
        assert _digests(http) == expected

    def _is_settled(self):
        """Nothing is left in Redis that could yet become another sighting."""
        if url := self.settings.get("redis_url"):
            with redis.Redis.from_url(url) as client:
                return not any(client.xlen(f"gaitway:frames:{camera}") for camera in self.sent)
        return True


def sightings(http, **wanted):
    return (
        http.get("/sightings", params={"limit": 1000, **wanted}).raise_for_status().json()["items"]
    )


def wait_until_mid_walk(http, camera):
    """Returns while a replayed walk is between its 20th and 50th frame, by the sensor's clock."""
    period_s = 74 / FPS + PAUSE_S

    def is_mid_walk():
        views = http.get("/cameras/live", params={"camera": camera}).json().get("items")
        frames = views[0]["frames"] if views else []
        return len(frames) >= 12 and 0.6 < frames[-1]["time_s"] % period_s < 1.7

    wait_for(is_mid_walk, f"a walk past {camera}")


def metric(server, name):
    lines = server.http.get("/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


def _digests(http):
    found = {}
    with suppress(httpx.HTTPStatusError):
        for sighting in sightings(http):
            frames = http.get(f"/sightings/{sighting['id']}/frames").raise_for_status().content
            found.setdefault(sighting["camera"], []).append(read_walks(frames)[0].digest())
    return {camera: sorted(digests) for camera, digests in found.items()}
