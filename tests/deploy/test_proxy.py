"""Caddy with `deploy/Caddyfile` as it is, in front of real services.

As in Compose, every replica has an address of its own and one port, and a name server lists them.
"""

import json
import re
import select
import shutil
import signal
import socket
import ssl
import struct
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from socketserver import UDPServer
from types import SimpleNamespace

import httpx
import pytest
import yaml

from gaitway.recordings import to_json
from gaitway.simulation import Person, simulate_walk
from tests.servers import (
    ADMIN_KEY,
    GAITWAY,
    Process,
    Redis,
    environment,
    free_port,
    http_client,
    program,
    run_gaitway,
    wait_for,
)
from tests.with_kinect import ROOT, WITH_KINECT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127.0.0.0/8")

PAGES = ["/", "/console/any/main.js", "/docs"]
ADDRESSES = {
    "gallery": ["127.0.0.2"],
    "matching": ["127.0.0.3", "127.0.0.4"],
    "features": ["127.0.0.5"],
}


class NameServer(UDPServer):
    """Answers a service's name with its replicas, and any other name with nothing."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.addresses = dict(ADDRESSES)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, request, client):
        query, listener = request
        question = query[12 : query.index(0, 12) + 5]
        addresses = self.addresses.get(question[1 : 1 + question[0]].decode(), [])
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4)
        answers = b"".join(record + socket.inet_aton(address) for address in addresses)
        listener.sendto(header + question + answers, client)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Replica(Process):
    def __init__(self, service, address, port, variables):
        command = [*GAITWAY, "serve", service, "--host", address, "--port", port]
        super().__init__(command, port, env=variables)
        self.url = f"http://{address}:{port}"

    def ask(self, method, path, key=ADMIN_KEY):
        with http_client(self.url, key) as http:
            return http.request(method, path)

    def answers(self):
        with suppress(httpx.TransportError):
            return self.ask("GET", "/readyz").is_success


class Proxy(Process):
    """Whatever it tried to fetch from outside would go to `trap` instead."""

    def __init__(self, folder, names, service_port, trap, tls="internal"):
        port = free_port()
        self.url = f"https://127.0.0.1:{port}"
        self.ca_file = folder / "caddy/pki/authorities/local/root.crt"
        self.variables = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(folder))
        trap_url = f"http://127.0.0.1:{trap.getsockname()[1]}"
        self.variables |= {
            "HTTP_PROXY": trap_url,
            "HTTPS_PROXY": trap_url,
            "GAITWAY_HOST": "127.0.0.1",
            "GAITWAY_TLS": tls,
            "GAITWAY_CORS_ORIGINS": "https://first.example, https://wall.example",
            "GAITWAY_PROXY_BIND": "127.0.0.1",
            "GAITWAY_PROXY_PORT": str(port),
            "GAITWAY_PROXY_RESOLVERS": f"resolvers 127.0.0.1:{names.server_address[1]}",
            "GAITWAY_SERVICE_PORT": str(service_port),
        }
        super().__init__(caddy("run"), port, env=self.variables)

    def client(self, key=ADMIN_KEY):
        return httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            verify=ssl.create_default_context(cafile=self.ca_file),
            trust_env=False,
            timeout=60,
        )

    def answers(self):
        with suppress(httpx.TransportError, OSError), self.client() as http:
            return http.get("/healthz").is_success


def caddy(command):
    return [program("caddy", "caddy"), command, "--config", ROOT / "deploy/Caddyfile"]


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory):
    with ExitStack() as stack:
        port, redis = free_port(), stack.enter_context(Redis())
        variables = environment(
            database_url=postgres.new_database(), redis_url=redis.url, admin_key=ADMIN_KEY
        )
        replicas = {
            service: [Replica(service, address, port, variables) for address in addresses]
            for service, addresses in ADDRESSES.items()
        }
        everyone = [replica for each in replicas.values() for replica in each]
        for replica in everyone:
            stack.callback(replica.launch().close)
            stack.callback(replica.kill)  # quicker than letting it drain
        for replica in everyone:
            replica.wait()
        names = stack.enter_context(NameServer())
        trap = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        proxy = stack.enter_context(Proxy(tmp_path_factory.mktemp("proxy"), names, port, trap))
        http = stack.enter_context(proxy.client())
        yield SimpleNamespace(
            proxy=proxy, http=http, names=names, trap=trap, port=port, replicas=replicas
        )


def routes_of(answer):
    paths = answer.raise_for_status().json()["paths"]
    return {(method.upper(), path) for path, methods in paths.items() for method in methods}


def camera_key(site, camera):
    admin = {"url": site.proxy.url, "key": ADMIN_KEY, "ca_file": site.proxy.ca_file}
    done = run_gaitway("keys", "create", "--role", "camera", "--camera", camera, **admin)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_every_route_of_the_api_reaches_a_service_that_has_it(site):
    """With no key, a service that has a route answers 401, and any other 404 or 405."""
    routes = routes_of(site.http.get("/openapi.json"))
    assert routes >= routes_of(site.replicas["matching"][0].ask("GET", "/openapi.json"))
    assert {("POST", "/match"), ("POST", "/subjects"), ("GET", "/events")} <= routes
    with site.proxy.client(key=None) as nobody:
        statuses = {
            (method, path): nobody.request(method, re.sub(r"{.*?}", "1", path)).status_code
            for method, path in routes | {("GET", page) for page in PAGES}
        }
    assert {route: status for route, status in statuses.items() if status not in (200, 401)} == {}
    for service, stray in [("gallery", "/match"), ("matching", "/subjects")]:
        assert site.replicas[service][0].ask("POST", stray, key=None).status_code in (404, 405)


def test_an_installed_kinect_agent_is_sighted_and_announced_through_tls(site, tmp_path):
    for seed in (1, 2, 3):
        site.http.post("/subjects", json={"id": f"person-{seed}"}).raise_for_status()
        walk = to_json(simulate_walk(Person.random(seed), 0))
        site.http.post(f"/subjects/person-{seed}/walks", files={"file": walk}).raise_for_status()
    variables = {"GAITWAY_URL": site.proxy.url, "GAITWAY_CA_FILE": str(site.proxy.ca_file)}
    variables["GAITWAY_BUFFER_DIR"] = str(tmp_path / "buffer")
    variables["GAITWAY_KEY"] = camera_key(site, "lobby")
    settings = {"environment": variables, "options": ["--camera=lobby", "--kinect"]}
    for folder in ("private", "logs"):
        (tmp_path / folder).mkdir()
    (tmp_path / "private/settings.json").write_text(json.dumps(settings))
    launcher = shutil.copy(ROOT / "deploy/windows/run_agent.py", tmp_path)

    with (
        site.http.stream("GET", "/events") as events,
        subprocess.Popen([*WITH_KINECT, launcher], cwd=ROOT, env=environment()) as agent,
    ):
        try:
            announced = next(line for line in events.iter_lines() if "verdict" in line)
        finally:
            agent.terminate()

    (listed,) = site.http.get("/sightings").json()["items"]
    assert listed["id"] in announced
    sighting = site.http.get(f"/sightings/{listed['id']}").json()
    assert (sighting["camera"], sighting["candidates"][0]["subject"]) == ("lobby", "person-1")
    assert re.search(r"ok +server.*\nok +key", (tmp_path / "logs/check.log").read_text())
    assert "Delivered 75 frames" in (tmp_path / "logs/agent.log").read_text()


def test_the_check_tells_an_unknown_authority_from_a_wrong_key(site):
    def check(**settings):
        command = ["capture", "--check", "--camera", "hall"]
        return run_gaitway(*command, url=site.proxy.url, **settings).stdout

    key = camera_key(site, "yard")
    assert re.search("FAILED +server.*CERTIFICATE_VERIFY", check(key=key))
    anothers = check(key=key, ca_file=site.proxy.ca_file)
    assert re.search("ok +server.*\nFAILED +key", anothers)


def test_requests_are_spread_over_the_replicas_and_pass_over_a_dead_one(site):
    def matches_on(replica):
        counts = re.findall(r'_count{.*/match".*} (\S+)', replica.ask("GET", "/metrics").text)
        return sum(map(float, counts))

    def match_many_times():
        for _ in range(24):
            site.http.post("/match", files={"file": probe}).raise_for_status()

    probe = to_json(simulate_walk(Person(), 0))
    first, second = site.replicas["matching"]
    before = matches_on(first), matches_on(second)
    match_many_times()
    assert matches_on(first) > before[0]
    assert matches_on(second) > before[1]

    second.kill()
    try:
        match_many_times()
    finally:
        second.start()


def test_a_frozen_replica_holds_up_one_request_and_no_more(site):
    frozen = site.replicas["matching"][1].process
    with ThreadPoolExecutor(24) as pool:
        frozen.send_signal(signal.SIGSTOP)
        try:
            requests = []
            for _ in range(24):
                requests.append(pool.submit(site.http.get, "/webhooks"))
                wait(requests[-1:], timeout=2)
            assert sum(not request.done() for request in requests) == 1
        finally:
            frozen.send_signal(signal.SIGCONT)
    assert all(request.result().is_success for request in requests)


def test_every_service_answers_the_readiness_probe_of_kubernetes(site):
    patch = yaml.safe_load((ROOT / "deploy/kubernetes/service.patch.yaml").read_text())
    (container,) = patch["spec"]["template"]["spec"]["containers"]
    path = container["readinessProbe"]["httpGet"]["path"]
    for first, *_ in site.replicas.values():
        assert first.ask("GET", path, key=None).status_code == 200


def test_a_service_with_no_replica_is_a_problem_document_that_allowed_pages_can_read(
    site, monkeypatch
):
    def ask(method, origin):
        wanted = {"Access-Control-Request-Method": "GET", "Origin": origin}
        wanted["Access-Control-Request-Headers"] = "authorization"
        return site.http.request(method, "/cameras", headers=wanted)

    with monkeypatch.context() as patch:
        patch.setitem(site.names.addresses, "matching", ["127.0.0.9"])
        answer = wait_for(lambda: (got := site.http.get("/cameras")).is_error and got)
        origins = ["https://wall.example"] * 2 + ["https://wall.ex"] * 2
        with ThreadPoolExecutor(4) as pool:
            preflight, allowed, *others = pool.map(ask, ["OPTIONS", "GET"] * 2, origins)
    wait_for(lambda: site.http.get("/cameras").is_success)
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert (answer.status_code, answer.json()["code"]) == (503, "unavailable")
    assert (preflight.status_code, allowed.status_code) == (204, 503)
    assert preflight.headers["Access-Control-Allow-Headers"] == "authorization"
    assert allowed.json() == answer.json()
    for each in (preflight, allowed):
        assert each.headers["Access-Control-Allow-Origin"] == "https://wall.example"
    for each in (answer, *others):
        assert (each.status_code, each.headers.get("Access-Control-Allow-Origin")) == (503, None)


def test_the_proxy_serves_a_certificate_that_the_site_brings(site, tmp_path):
    issued = site.proxy.ca_file.parents[3] / "certificates/local/127.0.0.1/127.0.0.1"
    proxy = Proxy(tmp_path, site.names, site.port, site.trap, tls=f"{issued}.crt {issued}.key")
    proxy.ca_file = site.proxy.ca_file
    with proxy, proxy.client() as http:
        assert http.get("/subjects").is_success


def test_the_proxy_contacts_nobody_outside_and_installs_no_trust(site):
    public = site.proxy.variables | {"GAITWAY_HOST": "gaitway.example.org"}
    config = json.loads(subprocess.check_output(caddy("adapt"), env=public))
    policies = config["apps"]["tls"]["automation"]["policies"]
    assert all(policy["issuers"] == [{"module": "internal"}] for policy in policies)
    assert config["apps"]["tls"]["disable_ocsp_stapling"]
    assert config["apps"]["pki"]["certificate_authorities"]["local"]["install_trust"] is False
    assert config["admin"]["disabled"]
    assert select.select([site.trap], [], [], 0)[0] == []
