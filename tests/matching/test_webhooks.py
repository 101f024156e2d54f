import base64
import hmac
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gaitway.errors import InvalidInputError
from gaitway_matching.webhooks import sender
from gaitway_matching.webhooks.addresses import allowed_addresses
from tests.servers import wait_for
from tests.site import enroll, items, ok, open_site, sighted


@pytest.fixture
def receiver():
    """Answers with its `status`, and keeps what it `got`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = self.rfile.read(int(self.headers["Content-Length"])), server.status
            server.got.append({"path": self.path, "body": body, "status": status, **self.headers})
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.status = [], 204
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_wanted_events_arrive_signed(site, receiver):
    enroll(site, "ada", 1, name="Zoë")
    hook = ok(site.post("/webhooks", json={"url": receiver.url, "events": ["review"]}), 201)
    sighting = sighted(site, "ada")
    ok(site.post(f"/sightings/{sighting}/review", json={"decision": "confirmed"}))
    wait_for(lambda: items(site, "/webhooks")[0]["waiting"] == 0)

    [got] = receiver.got
    signed = f"{got['webhook-id']}.{got['webhook-timestamp']}.".encode() + got["body"]
    digest = hmac.digest(base64.b64decode(hook["secret"].removeprefix("whsec_")), signed, "sha256")
    assert got["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    event = json.loads(got["body"])
    assert (event["type"], event["data"]["subject_name"]) == ("review", "Zoë")
    assert "secret" not in items(site, "/webhooks")[0]
    ok(site.delete(f"/webhooks/{hook['id']}"), 204)
    assert items(site, "/webhooks") == []


def test_a_redirect_is_a_failure_and_the_event_waits_through_a_restart(settings, receiver):
    receiver.status = 307
    with open_site(settings) as site:
        ok(site.post("/webhooks", json={"url": receiver.url}), 201)
        sighted(site)
        assert "307" in wait_for(lambda: items(site, "/webhooks")[0]["last_error"])
    receiver.status = 200
    with open_site(settings) as site:
        wait_for(lambda: items(site, "/webhooks")[0]["waiting"] == 0)
    assert [got["status"] for got in receiver.got].count(200) == 1
    assert len({(got["path"], got["webhook-id"]) for got in receiver.got}) == 1


def test_a_hopeless_delivery_is_given_up(embedded_site, receiver, monkeypatch):
    monkeypatch.setattr(sender, "RETRY_DELAYS_S", (0, 0))
    receiver.status = 500
    ok(embedded_site.post("/webhooks", json={"url": receiver.url}), 201)
    sighted(embedded_site)
    wait_for(lambda: items(embedded_site, "/webhooks")[0]["waiting"] == 0)
    assert len(receiver.got) == 3


def test_an_address_that_is_not_http_is_refused(embedded_site):
    for url in ("file:///x", "ftp://127.0.0.1/", "http://", "nonsense", "http://[", ""):
        assert embedded_site.post("/webhooks", json={"url": url}).status_code == 422


# These call the address check alone. It sends nothing, and a numeric host needs no look-up.
@pytest.mark.parametrize(
    "host",
    [
        "169.254.7.7",
        "[fe80::7]",
        "[::ffff:169.254.7.7]",
        "[64:ff9b::a9fe:707]",
        "2851997447",
        "0.0.0.0",
    ],
)
def test_link_local_addresses_are_refused_however_they_are_spelled(host):
    with pytest.raises(InvalidInputError, match="link-local"):
        allowed_addresses(f"http://{host}/hook")


def test_a_name_is_refused_if_any_of_its_addresses_is(monkeypatch):
    answers = [(0, 0, 0, "", ("10.0.0.7", 0))]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: answers)
    assert allowed_addresses("https://doors.example/hook") == ["10.0.0.7"]
    answers.append((0, 0, 0, "", ("169.254.7.7", 0)))
    with pytest.raises(InvalidInputError, match="link-local"):
        allowed_addresses("https://doors.example/hook")
