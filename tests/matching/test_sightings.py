import csv
import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from gaitway.recordings import read_walks
from gaitway_matching import spreadsheet
from tests.servers import wait_for
from tests.site import (
    enroll,
    hand_over,
    items,
    listening,
    live_walk,
    ok,
    open_site,
    pass_by,
    ranked,
    settled_model,
    sighted,
    walk_of,
)

NOON = datetime(2025, 1, 1, 12, tzinfo=UTC)


def test_a_live_walk_becomes_a_sighting_that_can_be_replayed(site):
    for person in range(1, 7):
        enroll(site, f"p{person}", person, takes=range(3), name=f"P {person}")
    settled_model(site)
    sighting = pass_by(site, 2, take=0, started_at=NOON, ended_at=NOON + timedelta(seconds=3))
    assert (sighting["verdict"], sighting["subject"], ranked(sighting)[0]) == ("match", "p2", "p2")
    assert (sighting["subject_name"], sighting["camera"]) == ("P 2", "lobby")
    assert (sighting["started_at"], sighting["late"]) == ("2025-01-01T12:00:00Z", True)
    assert sighting["review"] == "unreviewed"
    [replayed] = read_walks(site.get(f"/sightings/{sighting['id']}/frames").content)
    np.testing.assert_array_equal(replayed.skeletons.joints_m, walk_of(2, 0).skeletons.joints_m)
    measured = ok(site.get(f"/sightings/{sighting['id']}/measurements"))
    assert 1.2 < measured["measurements"]["height_m"] < 2.2
    assert 'gaitway_sightings_total{cause="",verdict="match"} 1' in site.get("/metrics").text


def test_two_replicas_make_one_sighting_of_each_walk(settings):
    with open_site(settings) as first, open_site(settings) as second:
        enroll(first, "ada", 1)
        walk, frames = live_walk(walk_of(1, 1))
        walks = [(type(walk)(**vars(walk) | {"id": f"walk{n}"}), frames) for n in range(200)]
        hand_over(first, *walks)
        wait_for(lambda: len(items(second, "/sightings", limit=1000)) == 200)
        with listening(second, 0) as events:
            seen = [next(events) for _ in walks]
        assert sum(count["sightings"] for count in items(first, "/sightings/counts")) == 200
    assert [event.id for event in seen] == list(range(1, 201))
    assert {(e.type, e.data["id"]) for e in seen} == {("sighting", w.id) for w, _ in walks}


def test_the_rest_of_a_walk_updates_its_sighting_and_its_count(site):
    enroll(site, "ada", 1)
    scrap = {"signature": None, "reason": "Too short.", "cause": "too-short"}
    with listening(site) as events:
        first = pass_by(site, 1, **scrap)
        assert next(events).type == "sighting"
        hand_over(site, live_walk(walk_of(1, 99), id=first["id"], revision=2))
        update = next(events)
    [sighting] = items(site, "/sightings")
    assert (first["verdict"], first["reason"], first["updated_at"]) == (
        "unusable",
        "Too short.",
        None,
    )
    assert (update.type, update.data["id"], sighting["id"]) == ("update", first["id"], first["id"])
    assert ranked(sighting) == ["ada"]
    assert sighting["updated_at"]
    counts = [(count["outcome"], count["sightings"]) for count in items(site, "/sightings/counts")]
    assert counts == [(sighting["verdict"], 1)]


def test_a_damaged_or_outdated_signature_holds_up_no_other_walk(embedded_site):
    enroll(embedded_site, "ada", 1)
    assert pass_by(embedded_site, 1, signature=b"damaged")["verdict"] == "unusable"
    assert ranked(pass_by(embedded_site, 1, signature=b"of old", signature_version=0)) == ["ada"]


def test_filters_and_pages(site):
    enroll(site, "ada", 1)
    enroll(site, "bob", 2)
    plan = [("ada", "lobby", 0), ("bob", "lobby", 1), (None, "yard", 2), ("ada", "yard", 2)]
    ids = [
        sighted(site, subject, id=f"s{n}", camera=camera, started_at=NOON + timedelta(hours=hours))
        for n, (subject, camera, hours) in enumerate(plan)
    ]
    ok(site.post("/sightings/s2/review", json={"decision": "confirmed", "subject": "bob"}))

    def found(**query):
        return [ids.index(sighting["id"]) for sighting in items(site, "/sightings", **query)]

    assert found() == [3, 2, 1, 0]
    assert found(camera="yard", verdict="match") == [3]
    assert (found(subject="bob"), found(subject="nobody")) == ([2, 1], [])
    assert (found(review="confirmed"), found(review="unreviewed")) == ([2], [3, 1, 0])
    assert found(since="2025-01-01T15:00:00+02:00", until="2025-01-01T14:00:00") == [1]
    cursor = ok(site.get("/sightings?limit=1"))["next"]
    assert found(cursor=cursor) == [2, 1, 0]
    for query in ("verdict=maybe", "since=soon", "since=0001-01-01T00:00:00%2B10:00"):
        assert site.get(f"/sightings?{query}").status_code == 422


@pytest.mark.parametrize("route", ["/sightings", "/sightings.csv", "/sightings/counts", "/audit"])
def test_a_misspelt_filter_does_not_let_everybody_through(embedded_site, route):
    assert "'subjet'" in ok(embedded_site.get(route, params={"subjet": "ada"}), 422)["detail"]


def test_no_cell_of_the_csv_export_is_a_formula(embedded_site, monkeypatch):
    monkeypatch.setattr(spreadsheet, "ROWS_AT_A_TIME", 2)
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", 'Zoë, "Z";=1\nsecond line']
    for number, name in enumerate(names):
        enroll(embedded_site, f"={number}", 1, takes=(), name=name)
        sighted(embedded_site, f"={number}", camera="-lobby")
    sighted(embedded_site)
    text = embedded_site.get("/sightings.csv?verdict=match").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))[::-1]
    assert [row["subject_name"] for row in rows] == [f"'{name}" for name in names[:5]] + names[5:]
    assert {(row["camera"], row["subject"][:2]) for row in rows} == {("'-lobby", "'=")}


def test_reviews_are_tallied_and_a_later_one_replaces_an_earlier(site):
    enroll(site, "ada", 1)
    enroll(site, "bob", 2)
    right, wrong, missed = sighted(site, "ada"), sighted(site, "ada"), sighted(site, None, ["bob"])

    def review(sighting, decision, subject=None):
        document = {"decision": decision, "subject": subject}
        return site.post(f"/sightings/{sighting}/review", json=document)

    ok(review(right, "wrong"))
    assert ok(review(right, "confirmed"))["reviewed_subject"] == "ada"
    assert ok(review(wrong, "confirmed", "bob"))["review"] == "wrong"
    assert ok(review(missed, "confirmed", "bob"))["verdict"] == "unknown"
    assert ok(site.get("/model"))["reviews"] == {"confirmed": 1, "wrong": 1, "missed": 1}
    refusals = [review(sighted(site), "confirmed"), review(right, "wrong", "ada")]
    refusals += [review(right, "wrong", "nobody"), review("nothing", "wrong")]
    assert [refusal.status_code for refusal in refusals] == [422, 422, 404, 404]


def test_a_review_never_vouches_for_a_name_that_came_after_it(site):
    enroll(site, "ada", 1)
    enroll(site, "bob", 2)
    sighting = sighted(site, "ada")
    ok(site.post(f"/sightings/{sighting}/review", json={"decision": "confirmed"}))

    def matched_again_as(subject, revision):
        sighted(site, subject, id=sighting, revision=revision)
        found = ok(site.get(f"/sightings/{sighting}"))
        return found["subject"], found["review"], found["reviewed_subject"]

    assert matched_again_as("bob", 2) == ("bob", "wrong", "ada")
    assert matched_again_as("ada", 3) == ("ada", "confirmed", "ada")


def test_a_bare_wrong_denies_no_name_that_came_after_it(site):
    enroll(site, "ada", 1)
    enroll(site, "bob", 2, name="Bob")
    sighting = sighted(site, "ada")
    ok(site.post(f"/sightings/{sighting}/review", json={"decision": "wrong"}))
    for revision, (subject, review) in enumerate([("ada", "wrong"), ("bob", "unreviewed")], 2):
        sighted(site, subject, id=sighting, revision=revision)
        assert ok(site.get(f"/sightings/{sighting}"))["review"] == review
    assert [count["outcome"] for count in items(site, "/sightings/counts")] == ["match"]
    confirmed = ok(site.post(f"/sightings/{sighting}/review", json={"decision": "confirmed"}))
    assert confirmed["reviewed_subject_name"] == "Bob"


def test_a_review_that_a_merge_has_overtaken_is_taken_out_of_the_tally(embedded_site):
    site = embedded_site
    enroll(site, "ada", 1)
    enroll(site, "twin", 1, takes=())
    review = f"/sightings/{sighted(site, 'ada')}/review"
    ok(site.post(review, json={"decision": "wrong", "subject": "twin"}))
    ok(site.post("/subjects/ada/merge", json={"other": "twin"}))
    ok(site.post(review, json={"decision": "confirmed"}))
    assert ok(site.get("/model"))["reviews"] == {"confirmed": 1, "wrong": 0, "missed": 0}


def test_a_walk_that_was_stored_at_once_but_waited_for_matching_is_late(embedded_site):
    then = datetime.now(UTC) - timedelta(hours=1)
    assert pass_by(embedded_site, 1, started_at=then, ended_at=then, stored_at=then)["late"]
