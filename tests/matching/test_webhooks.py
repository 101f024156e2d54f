import base64
import hmac
import json
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook

from gaitway.errors import InvalidInputError
from gaitway_matching.webhooks import sender
from gaitway_matching.webhooks.addresses import allowed_addresses
from tests.servers import wait_for
from tests.site import enroll, items, ok, open_site, sighted


@contextmanager
def receiving(tls=None):
    """A receiver that answers with its `status`, and keeps what it `got`."""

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
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


def certificate_for(host, folder):
    """The file of a self-signed certificate, and a server's TLS context that presents it."""
    certificate, key = folder / f"{host}.pem", folder / f"{host}.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = ["-subj", f"/CN={host}", "-addext", f"subjectAltName=DNS:{host}"]
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return certificate, tls


def test_an_https_receiver_gets_events_only_if_it_proves_its_name(settings, tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    trusted, own = certificate_for("localhost", tmp_path)
    _, untrusted = certificate_for("localhost", tmp_path / "other")
    trusted_for_another_name, misnamed = certificate_for("doors.example", tmp_path)
    authorities = tmp_path / "authorities.pem"
    authorities.write_text(trusted.read_text() + trusted_for_another_name.read_text())
    monkeypatch.setenv("SSL_CERT_FILE", str(authorities))
    with (
        receiving(own) as good,
        receiving(untrusted) as forged,
        receiving(misnamed) as other,
        open_site(settings) as site,
    ):
        secrets = [
            ok(site.post("/webhooks", json={"url": url}), 201)["secret"]
            for server in (good, forged, other)
            for url in [f"https://door:hunter2@localhost:{server.server_port}/hook"]
        ]
        sighting = sighted(site)
        wait_for(lambda: all(hook["last_attempt_at"] for hook in items(site, "/webhooks")))
        hooks, log = items(site, "/webhooks"), items(site, "/audit")

    [got] = good.got
    assert Webhook(secrets[0]).verify(got["body"], got)["data"]["id"] == sighting
    assert got["Authorization"] == f"Basic {base64.b64encode(b'door:hunter2').decode()}"
    assert (forged.got, other.got, [hook["waiting"] for hook in hooks]) == ([], [], [0, 1, 1])
    assert ["CERTIFICATE_VERIFY_FAILED" in hook["last_error"] for hook in hooks[1:]] == [True, True]
    assert hooks[0]["url"] == f"https://door:***@localhost:{good.server_port}/hook"
    assert "hunter2" not in str([hooks, log])


def test_no_answer_holds_the_password_of_an_address(embedded_site):
    for url in ("http://hunter2@127.0.0.1/", "http://a:x@hunter2@127.0.0.1/", "ftp://a:hunter2@b/"):
        assert "hunter2" not in embedded_site.post("/webhooks", json={"url": url}).text
    shown = [hook["url"] for hook in items(embedded_site, "/webhooks")]
    assert shown == ["http://***@127.0.0.1/", "http://a:***@127.0.0.1/"]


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
