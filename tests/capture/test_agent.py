import shutil
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gaitway.errors import UnavailableError, UnreadableRecordingError
from gaitway.recordings import to_json
from gaitway.streams.batch import decode
from gaitway.streams.redis_streams import RedisStreams
from gaitway_capture import agent, retry
from gaitway_capture.agent import Agent
from gaitway_capture.links import open_link
from gaitway_capture.replay import Replay
from tests.cable import Cable
from tests.cameras import Sensor, walk_of
from tests.servers import GAITWAY, Redis, environment, free_port, run_gaitway, wait_for


@pytest.fixture
def recording(tmp_path):
    (tmp_path / "walk.json").write_bytes(to_json(walk_of()))
    return tmp_path / "walk.json"


def batches_in(server):
    with closing(RedisStreams(server.url)) as streams:
        reader = streams.reader("test")
        reader.lease()
        entries = [entry for _ in range(4) for entry in reader.read(0).get("door", [])]
    return [decode(entry.data) for entry in entries]


def test_a_replay_is_done_once_redis_holds_it_and_loads_no_server_library(redis_server, recording):
    command = [sys.executable, "-X", "importtime", *GAITWAY[1:], "capture", "--camera", "door"]
    played = subprocess.run(
        [*command, "--replay", recording, "--fast"],
        env=environment(redis_url=redis_server.url),
        capture_output=True,
        text=True,
    )
    assert (played.returncode, played.stdout) == (0, "Delivered 75 frames as camera door.\n")
    assert sum(batch.frames for batch in batches_in(redis_server)) == 75
    loaded = {line.split("|")[-1].strip() for line in played.stderr.splitlines()}
    assert "redis" in loaded
    assert not loaded & {"alembic", "fastapi", "numba", "psycopg", "sqlalchemy", "uvicorn"}


def test_a_bad_file_is_named_before_anything_is_played(redis_server, recording, tmp_path):
    (tmp_path / "empty.csv").touch()
    files = [recording, tmp_path / "empty.csv"]
    played = run_gaitway(
        "capture", "--camera", "door", "--replay", *files, redis_url=redis_server.url
    )
    assert played.returncode == 1
    assert "empty.csv" in played.stderr
    assert batches_in(redis_server) == []


def test_a_recording_gives_up_on_a_server_that_never_answered(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_CONTACT_S", 0.1)
    with (
        closing(Cable(0)) as cable,
        cable.cut(),
        open_link("door", url=f"http://127.0.0.1:{cable.port}", key="key") as link,
        pytest.raises(UnavailableError, match=r"Cannot reach Gaitway at http://127\.0\.0\.1"),
    ):
        Agent(Replay([walk_of()]), link, threading.Event()).run()


@pytest.mark.parametrize("status", [403, 502])
def test_a_proxy_s_own_problem_document_counts_as_an_outage(status):
    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Type", "application/problem+json")
            self.end_headers()
            self.wfile.write(b'{"title": "Not today"}')

    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.handle_request).start()
        url = f"http://user:secret@127.0.0.1:{proxy.server_port}"
        with (
            open_link("door", url=url, key="key") as link,
            pytest.raises(UnavailableError, match=f"answered {status}") as raised,
        ):
            link.check()
    assert "secret" not in str(raised.value)


def test_a_source_on_the_command_line_wins_over_the_variable(redis_server, recording):
    replaying = "capture", "--camera", "door", "--fast", "--replay", recording
    played = run_gaitway(*replaying, redis_url=redis_server.url, video="missing.avi")
    assert played.stdout == "Delivered 75 frames as camera door.\n"
    watched = run_gaitway(*replaying[:3], redis_url=redis_server.url, video="missing.avi")
    assert watched.returncode == 1
    assert "Give one source" not in watched.stderr


def test_a_source_that_fails_has_its_frames_delivered_first(redis_server, monkeypatch):
    class Failing(Sensor):
        def __iter__(self):
            yield from list(Replay([walk_of()]))[:40]
            raise UnreadableRecordingError("It broke.")

    monkeypatch.setattr(agent, "LINGER_S", 0)
    with (
        open_link("door", url="", redis_url=redis_server.url) as link,
        pytest.raises(UnreadableRecordingError, match="It broke"),
    ):
        Agent(Failing(), link, threading.Event()).run()
    pieces = [piece for batch in batches_in(redis_server) for piece in batch.pieces]
    assert sum(len(piece.times_s) for piece in pieces) == 40
    assert pieces[-1].ended


def test_heartbeats_say_that_a_sensor_gives_nothing_and_stop_ends_them(redis_server, monkeypatch):
    monkeypatch.setattr(agent, "NO_TICKS_S", 0)
    monkeypatch.setattr(agent, "STARTING_S", 0)
    sensor, stop = Sensor(), threading.Event()
    with open_link("door", url="", redis_url=redis_server.url) as link:
        running = threading.Thread(target=Agent(sensor, link, stop).run, daemon=True)
        running.start()
        heartbeat, *_ = wait_for(lambda: batches_in(redis_server))
        stop.set()
        running.join()
    sensor.news.put(None)
    assert (heartbeat.problem, heartbeat.kinds) == ("The sensor gives no frames.", ["kinect-v2"])


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_redis_over_tls_is_trusted_only_through_the_sites_authority(tmp_path):
    certificate, key, port = tmp_path / "site.crt", tmp_path / "site.key", free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=IP:127.0.0.1"
    made = ["openssl", *request.split(), "-out", certificate, "-keyout", key]
    subprocess.run(made, check=True, capture_output=True)
    server = Redis()
    server.command += ["--tls-port", str(port), "--tls-auth-clients", "no"]
    server.command += ["--tls-cert-file", str(certificate), "--tls-key-file", str(key)]
    settings = {"url": "", "redis_url": f"rediss://127.0.0.1:{port}"}
    with server:
        with open_link("door", **settings, ca_file=certificate) as link:
            link.check()
        with open_link("door", **settings) as link, pytest.raises(UnavailableError, match="CERT"):
            link.check()
