import re

import pytest
import redis
from pydantic import SecretStr

from gaitway import limits
from gaitway.documents.keys import Role
from tests.servers import ADMIN_KEY, http_client
from tests.site import client_with_role, items, match, ok, open_site, upload_of

OPEN_TO_ALL = {"GET /healthz", "GET /readyz"}
CAMERA = {"GET /me"}
VIEWER = CAMERA | {
    *("GET /metrics", "GET /model", "GET /settings", "GET /events"),
    *("GET /sightings", "GET /sightings.csv", "GET /sightings/counts", "GET /sightings/x"),
    *("GET /presence", "GET /alerts", "GET /alerts/x"),
}
OPERATOR = VIEWER | {
    *("POST /match", "POST /subjects/x/verify", "POST /sightings/x/review"),
    *("GET /sightings/x/frames", "GET /sightings/x/measurements", "GET /sightings/x/snapshot"),
    *("GET /sightings/x/similar", "POST /sightings/search"),
    *("GET /visitors", "GET /visitors/x", "POST /visitors/x/split", "POST /visitors/x/join"),
    *(
        "GET /subjects",
        "GET /subjects/x",
        "GET /subjects/x/walks",
        "GET /subjects/x/walks/x/frames",
    ),
}


def test_each_role_reaches_its_routes_and_no_others(embedded_site, monkeypatch):
    monkeypatch.setattr(limits, "WRONG_KEYS_AT_ONCE", 1000)
    routes = {
        f"{method.upper()} {re.sub('{[^}]*}', 'x', path)}"
        for path, methods in ok(embedded_site.get("/openapi.json"))["paths"].items()
        for method in methods
    }

    def reached_by(client):
        with client:
            for route in routes:
                with client.stream(*route.split()) as answer:
                    if answer.status_code not in (401, 403):
                        yield route

    for key in (None, "not-a-key"):
        assert set(reached_by(http_client(embedded_site.base_url, key))) == OPEN_TO_ALL
    expected = {
        Role.CAMERA: CAMERA,
        Role.VIEWER: VIEWER,
        Role.OPERATOR: OPERATOR,
        Role.ADMIN: routes,
    }
    for role, allowed in expected.items():
        assert set(reached_by(client_with_role(embedded_site, role))) == allowed | OPEN_TO_ALL


def test_a_revoked_key_stops_at_once_and_the_last_admin_key_stays(site):
    with client_with_role(site, "viewer") as viewer:
        assert ok(viewer.get("/me"))["role"] == "viewer"
        ok(site.delete(f"/keys/{viewer.key_id}"), 204)
        assert viewer.get("/me").status_code == 401
    [admin] = items(site, "/keys")
    assert "key" not in admin
    assert site.delete(f"/keys/{admin['id']}").status_code == 409
    assert site.delete("/keys/nothing").status_code == 404


def test_a_revoked_preset_key_stays_revoked_after_a_restart(settings):
    with open_site(settings) as site, client_with_role(site, "admin") as successor:
        ok(successor.delete(f"/keys/{ok(site.get('/me'))['id']}"), 204)
    with open_site(settings) as site:
        assert site.get("/me").status_code == 401


def test_a_new_preset_key_revokes_the_one_before(settings):
    with open_site(settings):
        pass
    with open_site(settings.model_copy(update={"admin_key": SecretStr("another")})) as site:
        assert site.get("/me").status_code == 401
        assert ok(site.get("/me", headers={"Authorization": "Bearer another"}))["role"] == "admin"


def test_no_key_is_stored(embedded_site, embedded_settings):
    secret = ok(embedded_site.post("/keys", json={"role": "viewer"}), 201)["key"]
    stored = b"".join(file.read_bytes() for file in embedded_settings.data_dir.iterdir())
    assert secret.encode() not in stored
    assert ADMIN_KEY.encode() not in stored


def test_a_camera_key_needs_a_sound_camera_name(embedded_site):
    for new in ({}, {"camera": "a b"}, {"camera": "a\n"}, {"name": "front door"}):
        assert embedded_site.post("/keys", json={"role": "camera", **new}).status_code == 422
    assert embedded_site.post("/keys", json={"role": "admin", "camera": "a"}).status_code == 422
    assert (
        ok(embedded_site.post("/keys", json={"role": "camera", "name": "a"}), 201)["camera"] == "a"
    )


def test_a_camera_key_opens_redis_until_it_is_revoked(embedded_settings, redis_server):
    with open_site(embedded_settings.model_copy(update={"redis_url": redis_server.url})) as site:
        key = ok(site.post("/keys", json={"role": "camera", "camera": "lobby"}), 201)

        def sign_in():
            with redis.Redis.from_url(redis_server.url) as client:
                return client.auth(key["key"], "camera-lobby")

        assert sign_in()
        ok(site.delete(f"/keys/{key['id']}"), 204)
        with pytest.raises(redis.AuthenticationError):
            sign_in()


@pytest.mark.parametrize("upload", [upload_of(1), {"file": b"no recording"}])
def test_a_key_that_has_just_matched_gets_no_answer_once_revoked(site, upload):
    with client_with_role(site, "operator") as operator:
        match(operator, 1)
        ok(site.delete(f"/keys/{operator.key_id}"), 204)
        assert operator.post("/match", files=upload).status_code == 401
    assert len(items(site, "/audit", action="match")) == 1
