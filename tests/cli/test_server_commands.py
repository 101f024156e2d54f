"""`up` and `serve`, as real processes."""

import json
import re
import socket
from contextlib import ExitStack, closing

import psycopg
import pytest

from gaitway.store.database import Database
from gaitway.store.migrations import migrate
from tests.servers import ADMIN_KEY, Gaitway, run_gaitway, wait_for
from tests.site import enroll, items, listening, match, ok, ranked


def test_up_shows_the_admin_key_once_and_keeps_the_gallery_when_killed(tmp_path):
    with Gaitway("up", "--data-dir", tmp_path, admin_key=None) as server:
        [key] = wait_for(lambda: re.findall(r"gw_\S+", server.output))
        server.http.headers["Authorization"] = f"Bearer {key}"
        enroll(server.http, "ada", 1)
        server.kill()
        server.start()
        assert ranked(match(server.http, 1)) == ["ada"]
        wait_for(lambda: match(server.http, 1)["model_version"] == 1, "the fit")

        taken = run_gaitway("up", "--port", server.port, "--data-dir", tmp_path / "second")
        assert (taken.returncode, taken.stderr.count("\n")) == (1, 1)
        assert f"127.0.0.1:{server.port}" in taken.stderr

        second = run_gaitway("up", "--port", 0, data_dir=tmp_path, admin_key=ADMIN_KEY)
        assert (second.returncode, second.stderr.count("\n")) == (1, 1)
        assert f"Another Gaitway is running on {tmp_path}" in second.stderr
        assert len(items(server.http, "/keys")) == 1

        with listening(server.http) as events:
            assert server.stop() == 0
            assert list(events) == []
        assert server.output.count("gw_") == 1
        assert server.output.count(server.url) == 2


def test_services_that_start_together_migrate_once_and_share_the_gallery(postgres):
    settings = {"database_url": postgres.new_database(), "log_level": "debug"}
    with ExitStack() as cleanup:
        gallery, first, second = services = [
            cleanup.enter_context(closing(Gaitway("serve", name, **settings))).launch()
            for name in ("gallery", "matching", "matching")
        ]
        for service in services:
            service.wait()

        enroll(gallery.http, "ada-by-name", 1)
        assert ranked(match(first.http, 1)) == ranked(match(second.http, 1)) == ["ada-by-name"]
        ok(gallery.http.delete("/subjects/ada-by-name"), 204)
        assert ranked(match(first.http, 1)) == ranked(match(second.http, 1)) == []

        assert {"/subjects", "/match", "/cameras"} < set(
            ok(gallery.http.get("/openapi.json"))["paths"]
        )
        assert gallery.http.post("/match").status_code in (404, 405)
        assert [service.stop() for service in services] == [0, 0, 0]
        output = "".join(service.output for service in services)
    logs = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    assert "DELETE /subjects/{subject}" in [line["message"] for line in logs]
    assert not [line for line in logs if line["level"] == "error"]
    assert not [secret for secret in (ADMIN_KEY, "gw_", "ada-by-name") if secret in output]


def test_a_replica_refuses_connections_while_it_loads_its_index(postgres_settings):
    url = postgres_settings.database_url
    with closing(Database(postgres_settings)) as database:
        migrate(database)
    with closing(Gaitway("serve", "matching", database_url=url)) as replica:
        with psycopg.connect(url) as blocker:
            blocker.execute("LOCK TABLE subjects")
            replica.launch()
            waiting = "SELECT 1 FROM pg_locks WHERE relation = 'subjects'::regclass AND NOT granted"
            wait_for(lambda: blocker.execute(waiting).fetchone(), "the replica to read subjects")
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.1", replica.port))
        assert ok(replica.wait().http.get("/readyz"))["index"] == "ok"
