import itertools
import json
import logging
from contextlib import closing

import pytest
from fastapi import APIRouter
from pydantic import SecretStr

from gaitway import limits
from gaitway.errors import InvalidInputError, UnavailableError
from gaitway.runtime import jobs
from gaitway.runtime.logs import JsonLines
from gaitway.runtime.service import Context, Job, Service
from gaitway.runtime.startup import prepare_store
from gaitway.settings import load_settings
from gaitway.web import access
from gaitway.web.access import Viewer
from tests.servers import ADMIN_KEY, http_client, metric, serving, wait_for


def test_health_needs_no_key_and_metrics_do(settings):
    with serving(settings) as http:
        assert "gaitway_request_seconds" in http.get("/metrics").text
        del http.headers["Authorization"]
        assert http.get("/healthz").status_code == 200
        assert http.get("/readyz").json() == {"status": "ok", "database": "ok"}
        refusal = http.get("/metrics")
    assert refusal.status_code == 401
    assert refusal.headers["content-type"] == "application/problem+json"
    assert refusal.json()["code"] == "unauthenticated"


def test_a_job_survives_its_errors_and_finishes_at_shutdown(embedded_settings, monkeypatch):
    monkeypatch.setattr(jobs, "RETRY_S", 0.01)
    steps, finished = [], []

    def step():
        steps.append(1)
        raise RuntimeError

    job = Job("clumsy", step, 0.01, finish=lambda: finished.append(1))
    with serving(embedded_settings, lambda _: Service(jobs=[job])) as http:
        wait_for(lambda: len(steps) > 2)
        assert 'gaitway_job_failures_total{job="clumsy"}' in http.get("/metrics").text
        assert not finished
    assert finished == [1]


def test_a_failed_check_makes_the_process_unready_and_names_no_host(embedded_settings):
    def check():
        raise UnavailableError("cannot reach secret-host")

    with serving(embedded_settings) as http:
        http.context.checks["broker"] = check
        answer = http.get("/readyz")
    assert answer.status_code == 503
    assert "broker" in answer.text
    assert "secret-host" not in answer.text


def test_a_fault_is_a_problem_document_and_its_log_names_no_subject(embedded_settings, caplog):
    router = APIRouter()

    @router.get("/subjects/{subject}")
    def broken(_: Viewer, subject: str):
        raise RuntimeError

    caplog.set_level(logging.DEBUG, "gaitway")
    with serving(embedded_settings, lambda _: Service([router])) as http:
        assert http.get("/subjects/ada-b").json()["status"] == 500
    lines = [json.loads(JsonLines().format(record)) for record in caplog.records]
    assert any(line.get("route") == "GET /subjects/{subject}" for line in lines)
    assert "ada-b" not in str(lines)


def test_a_key_that_asks_too_often_is_told_to_slow_down(embedded_settings, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_PER_S", 1)
    with serving(embedded_settings) as http:
        answers = (http.get("/metrics") for _ in itertools.count())
        refusal = next(answer for answer in answers if answer.status_code != 200)
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "1")
        wait_for(lambda: http.get("/metrics").is_success)


def test_wrong_keys_are_slowed_and_a_right_one_from_the_same_address_is_not(
    embedded_settings, monkeypatch
):
    monkeypatch.setattr(limits, "WRONG_KEYS_PER_S", 0)
    monkeypatch.setattr(access, "WRONG_KEY_DELAY_S", 0.01)
    with serving(embedded_settings) as http, http_client(http.base_url, "a guess") as guesser:
        statuses = [guesser.get("/metrics").status_code for _ in range(30)]
        assert statuses == [401] * limits.WRONG_KEYS_AT_ONCE + [429] * 10
        assert metric(http, "gaitway_wrong_keys_total") == 30


@pytest.mark.parametrize("key", ["a", "short-and-easy", "a" * 39 + "b", "password" * 3])
def test_a_weak_admin_key_is_refused_and_not_quoted(key):
    with pytest.raises(InvalidInputError, match="GAITWAY_ADMIN_KEY: this key could be") as refusal:
        load_settings(admin_key=key)
    assert key not in str(refusal.value).split()


def test_a_new_or_revoked_admin_key_is_explained(embedded_settings, caplog):
    other = embedded_settings.model_copy(update={"admin_key": SecretStr(ADMIN_KEY[::-1])})
    warnings = []
    for settings in (embedded_settings, embedded_settings, other, embedded_settings):
        caplog.clear()
        with closing((context := Context(settings)).database):
            prepare_store(context)
        warnings.append(" ".join(caplog.messages))
    assert warnings[:2] == ["", ""]
    assert "The one before is revoked" in warnings[2]
    assert "has been revoked and does not work" in warnings[3]


@pytest.mark.parametrize("origins", [(), ("https://wall.example",)])
def test_other_origins_are_let_in_only_when_named(embedded_settings, origins):
    with serving(embedded_settings.model_copy(update={"cors_origins": origins})) as http:
        for origin in ("https://wall.example", "https://other.example"):
            asked = {"Origin": origin, "Access-Control-Request-Method": "GET"}
            allowed = http.options("/metrics", headers=asked).headers
            assert ("access-control-allow-origin" in allowed) == (origin in origins)


def test_the_api_docs_need_no_other_host(embedded_settings):
    with serving(embedded_settings) as http:
        page = http.get("/docs").text
        assert "https://" not in page
        assert http.get("/docs/static/swagger-ui-bundle.js").status_code == 200
