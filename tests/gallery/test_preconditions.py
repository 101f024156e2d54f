"""A request from a page that has gone stale changes nothing."""

from concurrent.futures import ThreadPoolExecutor

from tests.site import enroll, enroll_sighting, items, ok, review, sighted, upload_of, who


def if_match(etag):
    return {"If-Match": etag}


def test_nothing_is_done_to_whoever_has_since_got_the_id(site):
    fay, other = enroll(site, "f", 0, takes=(), name="Fay"), enroll(site, "other", 0, takes=())
    enroll(site, "g", 2, name="Gus")
    ok(review(site, sighting := sighted(site), "confirmed", "g"))
    ok(site.patch("/subjects/f", json={"id": "fay"}))
    gus = ok(site.patch("/subjects/g", json={"id": "f"}))
    [walk] = items(site, "/subjects/f/walks")
    stale = if_match(fay["etag"])

    refusals = [
        site.delete("/subjects/f", headers=stale),
        site.patch("/subjects/f", json={"name": "Fay F."}, headers=stale),
        site.get("/subjects/f/export", headers=stale),
        site.post("/subjects/f/merge", json={"other": "other"}, headers=stale),
        site.post("/subjects/other/merge", json={"other": "f", "other_etag": fay["etag"]}),
        site.post("/subjects/f/walks", files=upload_of(1), headers=stale),
        site.post("/subjects/f/walks/from-sighting", json={"sighting": sighting}, headers=stale),
        site.post("/subjects/f/refresh", headers=stale),
        site.delete(f"/subjects/f/walks/{walk['id']}", headers=stale),
        review(site, sighting, "confirmed", "f", subject_etag=fay["etag"]),
        site.delete("/subjects/f", headers=if_match("")),
    ]

    assert {ok(refusal, 412)["code"] for refusal in refusals} == {"precondition-failed"}
    answer = site.get("/subjects/f")
    assert (ok(answer), answer.headers["ETag"]) == (gus, gus["etag"])
    ok(site.post("/subjects/f/walks", files=upload_of(1), headers=if_match(gus["etag"])), 201)
    ok(site.delete("/subjects/f", headers=if_match(f"{other['etag']}, {gus['etag']}")), 204)
    ok(site.delete("/subjects/other", headers=if_match("*")), 204)


def test_of_reviews_from_the_same_view_only_the_first_holds(site):
    people = ["ada", "bob", "cy", "di"]
    for subject in people:
        enroll(site, subject, 0, takes=())
    sighting = sighted(site, "ada", ["bob"])
    etag = site.get(f"/sightings/{sighting}").headers["ETag"]

    def name(subject):
        return review(site, sighting, "confirmed", subject, if_match(etag))

    with ThreadPoolExecutor(4) as threads:
        first, *rest = sorted(threads.map(name, people), key=lambda answer: answer.status_code)

    assert [answer.status_code for answer in rest] == [412] * 3
    assert who(site, sighting)[0] == ok(first)["who"]["subject"]
    ok(enroll_sighting(site, "di", sighting, sighting_etag=etag), 412)
    etag = ok(review(site, sighting, "unreviewed", None, if_match(first.headers["ETag"])))["etag"]
    ok(site.patch("/subjects/bob", json={"id": "robert"}))
    ok(site.patch("/subjects/cy", json={"id": "bob"}))
    ok(name("bob"), 412)


def test_a_change_of_settings_keeps_or_notices_a_colleagues(site):
    seen = if_match(site.get("/settings").headers["ETag"])
    saved = site.patch("/settings", json={"sightings_days": 365}, headers=seen)
    ok(site.patch("/settings", json={"sightings_days": 30, "frames_hours": 2}, headers=seen), 412)
    assert saved.headers["ETag"] == site.get("/settings").headers["ETag"]
    assert ok(site.patch("/settings", json={"frames_hours": 2}))["sightings_days"] == 365


def test_an_admin_vouches_only_for_the_walks_that_they_saw(site):
    enroll(site, "ada", 1, takes=(0, 1))
    enroll(site, "other", 2)
    seen = [walk["id"] for walk in items(site, "/subjects/ada/walks")]
    ok(site.post("/subjects/ada/settle", json={"walks": seen[:1]}), 412)
    ok(site.post("/subjects/ada/settle", json={"walks": seen}))
    ok(site.post("/subjects/other/settle"))
    ok(site.post("/subjects/ada/merge", json={"other": "other"}))
    assert [walk["settled"] for walk in items(site, "/subjects/ada/walks")] == [True, True, False]
