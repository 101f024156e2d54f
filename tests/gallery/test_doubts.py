"""A subject whose walks show two simulated people carries a doubt, however they got there."""

import json

from gaitway.recordings import to_json
from tests.site import (
    enroll,
    items,
    match,
    ok,
    open_site,
    pass_by,
    review,
    settled_model,
    sighted,
    upload_of,
    walk_of,
)


def doubted(site):
    listed = items(site, "/subjects", doubted=True)
    assert ok(site.get("/model"))["doubted_subjects"] == len(listed)
    assert listed == [subject for subject in items(site, "/subjects") if subject["doubt"]]
    return [subject["id"] for subject in listed]


def test_a_doubt_lasts_through_a_restart_until_it_is_settled(settings):
    with open_site(settings) as site:
        enroll(site, "ada", 3, takes=(0, 1))
        enroll(site, "bo", 1, takes=())
        files = [("file", upload_of(person)["file"]) for person in (1, 2)]
        reply = ok(site.post("/subjects/bo/walks", files=files), 201)
        assert sorted(reply["doubt"]["groups"]) == sorted([walk["id"]] for walk in reply["walks"])
    with open_site(settings) as site:
        assert doubted(site) == ["bo"]
        assert ok(site.get("/subjects/bo/export"))["subject"]["doubt"] == reply["doubt"]
        assert ok(site.post("/subjects/bo/settle"))["doubt"] is None
    with open_site(settings) as site:
        assert doubted(site) == []


def test_a_merge_or_a_refresh_raises_a_doubt_that_deleting_the_walk_ends(site):
    enroll(site, "bo", 1, takes=(0, 1))
    enroll(site, "other", 2)
    [[stray]] = ok(site.post("/subjects/bo/merge", json={"other": "other"}))["doubt"]["groups"][1:]
    ok(site.delete(f"/subjects/bo/walks/{stray}"), 204)
    assert doubted(site) == []

    ok(review(site, sighted(site, person=2), "confirmed", "bo"))
    reply = ok(site.post("/subjects/bo/refresh"), 201)
    assert reply["doubt"]["groups"][1:] == [[reply["walks"][0]["id"]]]
    assert ok(site.get("/subjects/bo"))["doubt"] == reply["doubt"]
    assert ok(site.post("/subjects/bo/refresh"))["walks"][0]["doubts"]["unlike_own_walks"]


def test_one_file_that_shows_two_people_is_refused_unless_the_caller_chooses(embedded_site):
    site, frames = embedded_site, []
    for number, person in enumerate((1, 1, 2, 2)):
        document = json.loads(to_json(walk_of(person, number)))
        frames += [
            f | {"time_s": f["time_s"] + 3.2 * number, "body": "7"} for f in document["frames"]
        ]
    file = ("file", ("both.json", json.dumps(document | {"frames": frames})))

    refusal = ok(site.post("/subjects/bo/walks", files=[file, ("file", upload_of(1)["file"])]), 422)

    assert refusal["code"] == "several-people"
    assert refusal["detail"].startswith("both.json: ")
    assert "1,2; 3,4" in refusal["detail"]
    enroll(site, "bo", 0, takes=())
    assert ok(site.post("/subjects/bo/walks?body=7", files=[file]), 201)["doubt"]


def test_results_sightings_and_the_model_say_why_and_how_often_nobody_is_named(embedded_site):
    site = embedded_site
    first = pass_by(site, 1)
    pass_by(site, 1, signature=None, reason="Too short.", cause="too-short")
    assert (first["cause"], match(site, 1)["cause"]) == ("no-gallery", "no-gallery")
    assert items(site, "/sightings", cause="no-gallery") == [first]
    assert site.get("/sightings.csv?cause=too-short").text.count('"too-short"') == 1
    enroll(site, "ada", 1)
    assert {"miss_rate_short", "miss_rate_long"} <= settled_model(site)["expectations"][0].keys()
