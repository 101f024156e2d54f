"""Everything that says who walked gives the same answer."""

import csv
import io
import random
from datetime import UTC, datetime, timedelta

from tests.site import (
    client_with_role,
    counted,
    enroll,
    enroll_sighting,
    items,
    listening,
    ok,
    review,
    sighted,
    who,
)

NOON = datetime(2025, 7, 1, 12, tzinfo=UTC)


def ids(site, **query):
    return {sighting["id"] for sighting in items(site, "/sightings", **query)}


def table(site, **query):
    text = site.get("/sightings.csv", params=query).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_filters_files_exports_and_erasure_follow_a_correction(site):
    enroll(site, "ada", 1, takes=(), name="Ada")
    enroll(site, "bob", 2, takes=(), name="Bob")
    hers, his, strangers = (sighted(site, "ada", ["bob"]) for _ in range(3))
    corrected = ok(review(site, his, "wrong", "bob"))
    ok(review(site, strangers, "wrong"))

    assert corrected["who"] == {"subject": "bob", "name": "Bob", "basis": "corrected"}
    assert (who(site, hers), who(site, strangers)) == (("ada", "matched"), None)
    for subject, name, own in (("ada", "Ada", hers), ("bob", "Bob", his)):
        assert ids(site, subject=subject) == {own}
        rows = table(site, subject=subject)
        assert [(row["id"], row["who"], row["who_name"]) for row in rows] == [(own, subject, name)]
        assert [s["id"] for s in ok(site.get(f"/subjects/{subject}/export"))["sightings"]] == [own]

    ok(site.delete("/subjects/ada"), 204)

    assert ids(site) == {his, strangers}
    assert who(site, his) == ("bob", "corrected")
    assert "Ada" not in site.get("/sightings").text + site.get("/sightings.csv").text
    ok(site.get(f"/sightings/{his}/frames"))
    ok(site.delete("/subjects/bob"), 204)
    assert ids(site) == {strangers}


def test_each_review_and_its_undoing(site):
    for subject in ("ada", "bob"):
        enroll(site, subject, 0, takes=())
    matched, unknown = sighted(site, "ada"), sighted(site)

    def after(sighting, *said):
        return ok(review(site, sighting, *said))["review"], who(site, sighting)

    assert after(matched, "confirmed", "bob") == ("wrong", ("bob", "corrected"))
    assert after(matched, "confirmed") == ("wrong", ("bob", "corrected"))
    assert after(matched, "unreviewed") == ("unreviewed", ("ada", "matched"))
    assert after(matched, "confirmed") == ("confirmed", ("ada", "confirmed"))
    assert after(unknown, "confirmed", "bob") == ("confirmed", ("bob", "confirmed"))
    assert after(unknown, "wrong") == ("wrong", None)
    assert after(unknown, "unreviewed") == ("unreviewed", None)
    assert ok(site.get(f"/sightings/{unknown}"))["reviewed_at"] is None
    ok(review(site, unknown, "unreviewed", "bob"), 422)

    ok(site.patch("/settings", json={"passers_by_hours": 0}))
    refusal = ok(review(site, matched, "wrong", may_delete=False), 409)
    assert (refusal["code"], who(site, matched)) == ("would-delete", ("ada", "confirmed"))
    ok(review(site, matched, "wrong", "bob", may_delete=False))


def test_a_walk_is_missed_only_if_its_subject_was_enrolled_at_the_time(site):
    enroll(site, "ada", 1, takes=())
    first, second, _ = (sighted(site, take=take) for take in (50, 51, 52))
    for sighting in (first, second):
        ok(enroll_sighting(site, "ada", sighting), 201)
    ok(review(site, sighted(site), "confirmed", "ada"))
    ok(review(site, sighted(site, "ada"), "confirmed"))

    assert counted(site) == {"unknown": 1, "newcomer": 2, "missed": 1, "confirmed": 1}
    report = ok(site.get("/model"))
    assert report["traffic"] == {"match": 1, "unknown": 1, "named": 3, "unusable": 0}
    assert report["reviews"] == {"confirmed": 1, "wrong": 0, "missed": 1}


def test_the_records_agree_after_any_run_of_reviews_and_enrolments(site):
    chance, people = random.Random(1), ["ada", "bob", "cy"]
    for subject in people:
        enroll(site, subject, 0, takes=())
    seen = [sighted(site, name, take=take) for take, name in enumerate(["ada", "bob", None], 50)]
    for step in range(30):
        sighting, subject = chance.choice(seen), chance.choice(people)
        action = chance.choice(["confirmed", "wrong", "unreviewed", "enrol", "enrol", "remove"])
        if step == 20:
            ok(site.post("/subjects/ada/merge", json={"other": people.pop()}))
        elif action == "enrol":
            assert enroll_sighting(site, subject, sighting).is_success
        elif action == "remove":
            for walk in items(site, f"/subjects/{subject}/walks"):
                ok(site.delete(f"/subjects/{subject}/walks/{walk['id']}"), 204)
        else:
            ok(review(site, sighting, action, subject if action == "confirmed" else None))

        listed = {each["id"]: each for each in items(site, "/sightings")}
        tally = counted(site)
        assert tally.total() == len(listed) == 3
        assert tally["match"] == sum(
            bool(each["who"]) and each["who"]["basis"] == "matched" for each in listed.values()
        )
        for person in people:
            for walk in items(site, f"/subjects/{person}/walks"):
                source = listed[walk["sighting"]]
                assert (source["reviewed_subject"], source["enrolled_walk"]) == (person, walk["id"])


def test_people_are_found_by_name_whatever_its_case_accents_and_spaces(site):
    enroll(site, "z1", 0, takes=(), name="Zoë Sørensen")
    enroll(site, "100%", 0, takes=())
    hers, other = sighted(site, "100%"), sighted(site, "100%")
    ok(review(site, hers, "wrong", "z1"))
    with client_with_role(site, "viewer") as viewer:
        for words in ("zoe", "ZOË ", " sorensen  Zoe\u0308", "Z1"):
            assert [subject["id"] for subject in items(site, "/subjects", q=words)] == ["z1"]
            assert ids(viewer, q=words) == {hers}
        assert (ids(viewer, q="%"), ids(viewer, q="zoey")) == ({other}, set())
        assert [row["id"] for row in table(viewer, q="zoe")] == [hers]
    assert len(items(site, "/audit", action="search-sightings", subject="z1")) == 4


def test_times_in_filters_files_and_lists(site):
    fresh = sighted(site)
    late = sighted(site, started_at=NOON, ended_at=NOON + timedelta(seconds=3))
    listed = [(sighting["id"], sighting["late"]) for sighting in items(site, "/sightings")]
    assert listed == [(fresh, False), (late, True)]
    assert ids(site, since="2025-07-01", until="2025-07-02") == {late}

    [row] = table(site, until="2025-07-02", tz="Asia/Kolkata")
    assert (row["started_local"], row["time_zone"]) == ("2025-07-01 17:30:00", "Asia/Kolkata")
    assert datetime.fromisoformat(row["started_at"]) == NOON
    for route in ("/sightings", "/sightings.csv"):
        assert "before" in ok(site.get(f"{route}?since=2025-07-02&until=2025-07-01"), 422)["detail"]
    for zone in ("Mars/Base", "", "Europe", "../x", "x" * 200):
        ok(site.get("/sightings.csv", params={"tz": zone}), 422)


def test_the_filters_of_events_are_honoured_or_refused(embedded_site):
    site = embedded_site
    enroll(site, "ada", 0, takes=())
    in_the_yard, _ = sighted(site, camera="yard"), sighted(site, camera="lobby")
    ok(review(site, in_the_yard, "wrong"))
    ok(site.delete("/subjects/ada"), 204)

    def heard(count, **query):
        with listening(site, 0, **query) as events:
            return [next(events).id for _ in range(count)]

    assert heard(3, camera="yard") == [1, 3, 4]
    assert heard(1, camera="nosuch") == [4]
    assert heard(2, type=["review", "erasure"]) == [3, 4]
    assert heard(4, camera=["yard", "lobby"]) == [1, 2, 3, 4]
    for query, status in (("subject=ada", 404), ("type=nosuch", 422), ("verdict=match", 422)):
        ok(site.get(f"/events?{query}"), status)
