import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from gaitway import limits
from gaitway.recordings import to_json
from gaitway.walk import Walk
from gaitway.web import uploads
from tests.data import real_data
from tests.servers import ADMIN_KEY, Postgres, wait_for
from tests.site import (
    enroll,
    items,
    match,
    ok,
    open_site,
    ranked,
    settled_model,
    upload_of,
    walk_of,
)


def gist_upload(person, take):
    name = f"human{person}_normal{take}"
    return {"file": (real_data("gist") / name / f"{name}_SkeletonData1.csv").read_bytes()}


def test_real_walks_rank_their_person_first_also_after_a_restart(settings):
    people = range(1, 11)
    with open_site(settings) as site:
        for person in people:
            ok(site.post("/subjects", json={"id": f"human{person}"}), 201)
            for take in (1, 2, 3):
                ok(
                    site.post(f"/subjects/human{person}/walks", files=gist_upload(person, take)),
                    201,
                )
        settled_model(site)
        before = [ok(site.post("/match", files=gist_upload(person, 4))) for person in people]
    with open_site(settings) as site:
        after = [ok(site.post("/match", files=gist_upload(person, 4))) for person in people]
    assert [ranked(result)[0] for result in before] == [f"human{person}" for person in people]
    assert after == before


def test_an_empty_gallery_and_one_subject_give_sound_answers(embedded_site):
    empty = match(embedded_site, 1)
    assert (empty["verdict"], empty["subject"], empty["candidates"]) == ("unknown", None, [])
    assert empty["reason"]
    enroll(embedded_site, "ada", 1, name="Ada")
    for method in ("fused", "nambiar"):
        result = match(embedded_site, 1, method=method)
        [candidate] = result["candidates"]
        assert (result["method"], candidate["name"]) == (method, "Ada")
        assert 0 <= candidate["distance"] <= 1
        assert result["gallery_revision"] > empty["gallery_revision"]


def test_every_way_of_sending_a_walk_gives_the_same_result(embedded_site, monkeypatch):
    site = embedded_site
    for person in (1, 2, 3):
        enroll(site, f"p{person}", person)
    settled_model(site)
    expected, text = match(site, 2, top=2), to_json(walk_of(2, 99))
    assert len(expected["candidates"]) == 2
    assert ok(site.post("/match?top=2", json=json.loads(text))) == expected
    assert ok(site.post("/match?top=2", files={"file": gzip.compress(text)})) == expected

    # A large upload is read by another process, whose answers and errors must come back whole.
    monkeypatch.setattr(uploads, "HEAVY_BYTES", 1)
    assert ok(site.post("/match?top=2", content=text)) == expected
    assert ok(site.post("/match", content=b"no walk"), 422)["code"] == "unreadable-recording"
    scrap = to_json(Walk(walk_of(1).skeletons[:3]))
    assert ok(site.post("/match", content=scrap))["verdict"] == "unusable"
    ok(site.post("/subjects/p1/walks", files=upload_of(1, 7)), 201)


def test_a_file_that_is_left_out_of_a_match_is_named(embedded_site):
    scrap = to_json(Walk(walk_of(1).skeletons[:3]))
    files = [("file", upload_of(1)["file"]), ("file", ("short.json", scrap))]
    result = ok(embedded_site.post("/match", files=files))
    assert result["verdict"] == "unknown"
    assert [reason.partition(": ")[0] for reason in result["skipped"]] == ["short.json"]


def test_fps_and_body_reach_the_reader(embedded_site):
    enroll(embedded_site, "ada", 1, takes=())
    untimed = json.loads(to_json(walk_of(1)))
    for frame in untimed["frames"]:
        del frame["time_s"]
    [walk] = ok(embedded_site.post("/subjects/ada/walks?fps=20", json=untimed), 201)["walks"]
    assert abs(walk["quality"]["duration_s"] - len(untimed["frames"]) / 20) < 0.3

    enroll(embedded_site, "bob", 2)
    both = json.loads(to_json(walk_of(1)))
    both["frames"] = [
        frame | {"body": person}
        for person in (1, 2)
        for frame in json.loads(to_json(walk_of(person, 5)))["frames"]
    ]
    assert ok(embedded_site.post("/match", json=both), 422)["code"] == "several-people"
    assert ranked(ok(embedded_site.post("/match?body=2", json=both)))[0] == "bob"


def test_broken_coordinates_are_unusable_or_refused_and_never_a_nan(embedded_site):
    enroll(embedded_site, "ada", 1)
    skeletons = walk_of(1, 1).skeletons
    for scale in (np.nan, 0, 1e30):
        broken = Walk(replace(skeletons, joints_m=skeletons.joints_m * scale))
        answer = embedded_site.post("/match", content=to_json(broken))
        assert answer.status_code == 422 or ok(answer)["verdict"] == "unusable"
        assert "NaN" not in answer.text


def test_requests_past_a_limit_are_refused(embedded_site):
    for query in (f"top={limits.TOP + 1}", "top=0", "method=guess", "fps=0", "fps=nan"):
        assert embedded_site.post(f"/match?{query}", files=upload_of(1)).status_code == 422
    many = [("file", b"x")] * (limits.FILES + 1)
    assert embedded_site.post("/match", files=many).status_code == 422
    nested = b'{"version": 1, "frames": [], "x": ' + b"[" * 100_000
    assert embedded_site.post("/match", content=nested).status_code in (413, 422)


def test_an_oversized_or_keyless_upload_is_refused_before_its_body_is_sent(embedded_site):
    for key, status in ((ADMIN_KEY, b"413"), ("not-a-key", b"401")):
        with socket.create_connection(("127.0.0.1", embedded_site.base_url.port)) as connection:
            head = f"POST /match HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n"
            connection.sendall(f"{head}Content-Length: {limits.UPLOAD_BYTES + 1}\r\n\r\n".encode())
            assert connection.recv(1000).split()[1] == status


def test_each_match_is_audited_once_with_the_answer_that_it_gave(site):
    ada = enroll(site, "ada", 1, takes=(0, 1, 2))
    settled_model(site)
    answers = [match(site, 1), match(site, 1)]
    ok(site.delete("/subjects/ada"), 204)
    answers.append(match(site, 1))
    assert [answer["subject"] for answer in answers] == ["ada", "ada", None]
    audited = [(e["subject_uid"], e["detail"]) for e in items(site, "/audit", action="match")]
    assert audited == [(None, {"verdict": "unknown"}), *2 * [(ada["uid"], {"verdict": "match"})]]


def test_a_change_through_one_replica_shows_in_the_very_next_match_on_the_other(settings):
    with open_site(settings) as first, open_site(settings) as second:
        for person in range(1, 7):
            writer, reader = (first, second) if person % 2 else (second, first)
            enroll(writer, f"p{person}", person)
            assert f"p{person}" in ranked(match(reader, person))
            if person % 3 == 0:
                ok(writer.delete(f"/subjects/p{person}"), 204)
                assert f"p{person}" not in ranked(match(reader, person))


def test_a_subject_is_never_missing_while_its_walks_change(site):
    enroll(site, "ada", 1)
    with ThreadPoolExecutor(3) as threads:
        writes = threads.map(
            lambda take: site.post("/subjects/ada/walks", files=upload_of(1, take)), range(1, 12)
        )
        rankings = [ranked(match(site, 1)) for _ in range(25)]
    assert {answer.status_code for answer in writes} == {201}
    assert rankings == [["ada"]] * 25


def test_routes_answer_503_while_postgres_is_down_and_recover_by_themselves(embedded_settings):
    with Postgres() as postgres:
        settings = embedded_settings.model_copy(update={"database_url": postgres.new_database()})
        with open_site(settings) as site:
            enroll(site, "ada", 1)
            postgres.kill()
            for answer in (site.post("/match", files=upload_of(1)), site.get("/readyz")):
                assert (answer.status_code, answer.json()["code"]) == (503, "unavailable")
                assert answer.headers["Retry-After"]
            assert site.get("/healthz").status_code == 200

            postgres.start()
            wait_for(lambda: site.get("/readyz").is_success)
            enroll(site, "bob", 2)
            assert sorted(ranked(match(site, 1))) == ["ada", "bob"]
            assert settled_model(site)["fitted_walks"] == 2
