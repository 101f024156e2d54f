"""Clients that stall are cut off, and those that keep up are not."""

import socket
import threading
from contextlib import ExitStack

import pytest
from fastapi import APIRouter, Response

from gaitway import limits
from gaitway.runtime.service import Service
from gaitway.web import connections, health
from gaitway_gallery.service import service as gallery
from gaitway_matching.service import service as matching
from tests.servers import ADMIN_KEY, metric, serving, wait_for
from tests.site import listening, ok, sighted

UPLOAD = (
    f"POST /match HTTP/1.1\r\nAuthorization: Bearer {ADMIN_KEY}\r\nContent-Length: 9000\r\n\r\n"
)
HEALTH = "GET /healthz HTTP/1.1\r\n\r\n"


@pytest.fixture
def dial():
    with ExitStack() as sockets:

        def connect(http, text=""):
            client = socket.create_connection(("127.0.0.1", http.base_url.port), timeout=20)
            sockets.enter_context(client).sendall(text.encode())
            return client

        yield connect


def all_until_closed(client):
    with client.makefile("rb") as answer:
        return answer.read()


def test_stalled_clients_are_cut_off_and_an_event_stream_is_not(
    embedded_settings, dial, monkeypatch, caplog
):
    monkeypatch.setattr(connections, "KEEP_ALIVE_S", 0.5)
    router = APIRouter()
    router.get("/large")(lambda: Response(bytes(50_000_000)))
    settings = embedded_settings.model_copy(update={"client_timeout_s": 0.5})
    with (
        serving(settings, matching, gallery, lambda _: Service([router])) as http,
        listening(http) as events,
    ):
        silent, half_a_head, upload = dial(http), dial(http, "GET / HT"), dial(http, UPLOAD + "x")
        second_request = dial(http, HEALTH)
        assert second_request.recv(1000).startswith(b"HTTP/1.1 200")
        second_request.sendall(b"GET / HT")
        dial(http, "GET /large HTTP/1.1\r\n\r\n")

        assert all_until_closed(upload).startswith(b"HTTP/1.1 408")
        assert all_until_closed(silent) == all_until_closed(half_a_head) == b""
        assert b"HTTP" not in all_until_closed(second_request)
        wait_for(lambda: metric(http, 'gaitway_connections_closed_total{cause="not-reading"}'))
        assert metric(http, 'gaitway_connections_closed_total{cause="no-request"}') == 3

        sighting = sighted(http)
        assert next(events).data["id"] == sighting
    assert "Cut connections off" in caplog.text


@pytest.mark.parametrize(("piece", "status"), [(b"x", b"408"), (b"x" * 1000, b"422")])
def test_a_body_may_come_slowly_but_not_in_a_trickle(embedded_settings, dial, piece, status):
    with serving(embedded_settings.model_copy(update={"client_timeout_s": 0.6}), matching) as http:
        client = dial(http, UPLOAD)
        client.settimeout(0.1)
        for sent in range(200):
            # Bytes beyond the stated length would be a second request, and a bad one.
            client.sendall(piece if sent * len(piece) < 9000 else b"")
            try:
                answer = client.recv(12)
                break
            except TimeoutError:
                continue
        assert answer.endswith(status)


def test_idle_connections_make_room_for_a_request(embedded_settings, dial, monkeypatch):
    monkeypatch.setattr(limits, "CONNECTIONS", 5)
    with serving(embedded_settings, matching) as http:
        upload = dial(http, UPLOAD.replace("\r\n\r\n", "\r\nExpect: 100-continue\r\n\r\n"))
        assert b"100 Continue" in upload.recv(1000)
        idle = [dial(http) for _ in range(20)]
        assert all_until_closed(idle[0]) == b""
        assert metric(http, "gaitway_connections ") == 5
        upload.sendall(b"x" * 9000)
        assert upload.recv(12).endswith(b"422")


def test_a_check_that_hangs_makes_the_process_unready_unless_excluded(
    embedded_settings, monkeypatch
):
    monkeypatch.setattr(health, "READY_WITHIN_S", 0.5)
    thawed = threading.Event()
    with serving(embedded_settings) as http:
        http.context.checks["broker"] = thawed.wait
        try:
            assert "broker does not answer" in ok(http.get("/readyz"), 503)["detail"]
            assert ok(http.get("/readyz?exclude=broker")) == {"status": "ok", "database": "ok"}
            ok(http.get("/readyz?exclude=nosuch"), 422)
        finally:
            thawed.set()
