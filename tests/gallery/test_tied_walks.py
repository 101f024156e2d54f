"""A walk that was enrolled from a sighting, and that sighting, are put right together."""

from gaitway_gallery import retention
from tests.site import (
    counted,
    enroll,
    enroll_sighting,
    items,
    match,
    ok,
    ranked,
    review,
    sighted,
    who,
)


def walks(site, subject):
    return items(site, f"/subjects/{subject}/walks")


def remove_walk(site, subject):
    [walk] = walks(site, subject)
    ok(site.delete(f"/subjects/{subject}/walks/{walk['id']}"), 204)


def test_removing_the_walk_leaves_the_sighting_as_it_was(site):
    for subject in ("wanda", "ada", "bob"):
        enroll(site, subject, 0, takes=())
    unknown, corrected = sighted(site), sighted(site, "ada", take=51)
    ok(review(site, corrected, "wrong", "bob"))
    before, counts = items(site, "/sightings"), counted(site)

    for sighting in (unknown, corrected):
        ok(enroll_sighting(site, "ada", sighting), 201)
        [walk] = ok(enroll_sighting(site, "wanda", sighting), 201)["walks"]
        assert (walk["sighting"], walk["source"]) == (sighting, "camera lobby")
        remove_walk(site, "wanda")

    assert (items(site, "/sightings"), counted(site)) == (before, counts)
    assert ok(site.get("/subjects/wanda/export"))["sightings"] == []
    ok(site.post("/subjects/wanda/refresh"), 409)

    ok(enroll_sighting(site, "wanda", corrected), 201)
    ok(site.delete("/subjects/bob"), 204)
    remove_walk(site, "wanda")
    assert who(site, corrected) is None


def test_enrolling_it_as_another_moves_the_walk_which_then_goes_with_them(site):
    for subject in ("di", "cy"):
        enroll(site, subject, 0, takes=())
    sighting = sighted(site, person=3)
    ok(enroll_sighting(site, "di", sighting), 201)
    ok(site.patch("/settings", json={"frames_hours": 0}))
    retention.sweep(site.context.database)
    ok(site.get(f"/sightings/{sighting}/frames"), 404)

    [walk] = ok(enroll_sighting(site, "cy", sighting), 201)["walks"]

    assert (walks(site, "di"), ranked(match(site, 3))) == ([], ["cy"])
    assert walk["doubts"]["looks_like"] is None
    ok(site.delete("/subjects/cy"), 204)
    assert (ranked(match(site, 3)), items(site, "/sightings")) == ([], [])


def test_a_review_that_contradicts_the_walk_takes_it_out_of_the_gallery(site):
    for subject in ("di", "cy"):
        enroll(site, subject, 0, takes=())
    sighting = sighted(site)
    for said in (["wrong"], ["confirmed", "cy"], ["unreviewed"]):
        ok(review(site, sighting, "confirmed", "di"))
        ok(site.post("/subjects/di/refresh"), 201)
        ok(review(site, sighting, "confirmed", may_delete=False))
        assert (
            "leave the gallery"
            in ok(review(site, sighting, *said, may_delete=False), 409)["detail"]
        )
        assert len(walks(site, "di")) == 1
        assert ok(review(site, sighting, *said))["enrolled_walk"] is None
        assert ranked(match(site, 1)) == []

    ok(enroll_sighting(site, "di", sighting), 201)
    ok(review(site, sighting, "confirmed"))
    remove_walk(site, "di")
    assert who(site, sighting) == ("di", "confirmed")


def test_a_sighting_that_has_grown_is_enrolled_in_place_of_its_first_part(site):
    enroll(site, "di", 0, takes=())
    [part] = ok(enroll_sighting(site, "di", sighting := sighted(site)), 201)["walks"]
    sighted(site, id=sighting, revision=2, take=51)
    [whole] = ok(enroll_sighting(site, "di", sighting), 201)["walks"]
    assert (whole["id"], whole["replaced"], len(walks(site, "di"))) == (part["id"], True, 1)
    ok(enroll_sighting(site, "di", sighting), 200)
