"""Enrolment by naming a visitor, and the second look at held sightings."""

from gaitway.store import second_look
from gaitway.store.sightings import sightings
from tests.servers import wait_for
from tests.site import counted, enroll, items, listening, ok, review, settled_model, who
from tests.visitors.strangers import linked, seen, walk_past


def name(site, visitor, subject, headers=None, **fields):
    document = {"subject": subject, **fields}
    return site.post(f"/visitors/{visitor}/enroll", json=document, headers=headers)


def looked_again(site):
    def is_done():
        with site.context.database.read() as connection:
            last = second_look.read(connection)
            return not (last.place or second_look.is_due(connection, last))

    settled_model(site)
    wait_for(is_done, "the second look")


def test_naming_a_visitor_makes_a_subject(postgres_site):
    site = postgres_site
    (first, own), (second, others), (third, _) = linked(site, 1, 2, 3)
    ok(name(site, first, "ada", {"If-Match": '"stale"'}), 412)
    ok(name(site, "nosuch", "ada"), 404)
    ok(name(site, first, "ada", subject_etag='"gone"'), 404)
    assert items(site, "/subjects") == []

    enrolled = ok(name(site, first, "ada", name="Ada", consent="Form 1", new=True), 201)["walks"]
    assert {walk["camera"] for walk in enrolled} == {"door", "hall"}
    assert {walk["sighting"] for walk in enrolled} <= set(own)
    assert [who(site, id_) for id_ in own] == 3 * [("ada", "confirmed")]
    assert counted(site) == {"newcomer": 3, "unknown": 6}
    ok(site.get(f"/visitors/{first}"), 404)
    history = [entry["action"] for entry in items(site, "/audit", subject="ada")]
    assert history == ["enroll-visitor", "enroll", "create-subject"]

    ok(name(site, second, "ada", new=True), 409)
    assert who(site, others[0]) is None
    assert ok(name(site, second, "ada", consent="Form 2"), 201)["doubt"]
    ada = ok(site.get("/subjects/ada"))
    assert (ada["name"], ada["consent"]) == ("Ada", "Form 1\nForm 2")

    ok(site.delete("/subjects/ada"), 204)
    assert [each["visitor"] for each in seen(site).values()] == 3 * [third]

    ok(site.patch("/settings", json={"frames_hours": 0}))
    wait_for(lambda: not any(s["has_frames"] for s in ok(site.get(f"/visitors/{third}"))["way"]))
    ok(name(site, third, "cy"), 409)
    assert items(site, "/subjects") == []


def test_held_sightings_are_matched_again_after_an_enrolment(postgres_site):
    site = postgres_site
    (named, rejected), strangers = walk_past(site, 1, 2, takes=(10, 12))
    ok(review(site, rejected, "wrong"))
    before = seen(site)
    with listening(site) as events:
        enroll(site, "ada", 1, takes=(0, 1, 2))
        looked_again(site)
        event = next(event for event in events if event.data.get("id") == named)
    assert (event.type, event.data["who"]["subject"]) == ("update", "ada")
    after = seen(site)
    assert after[named]["named_later"]
    assert after[named]["late"] == before[named]["late"]
    assert after[rejected] == before[rejected]
    assert [who(site, id_) for id_ in strangers] == [None, None]
    assert counted(site) == {"match": 1, "unknown": 3}

    # Today's gallery decides afresh about a name that an earlier round gave to a stranger.
    with site.context.database.write() as connection:
        right = connection.execute(sightings.select().filter_by(id=named)).one()._asdict()
        wrong = {k: right[k] for k in ("verdict", "subject_uid", "who_uid", "named_later")}
        connection.execute(sightings.update().filter_by(id=strangers[0]).values(wrong))
    assert who(site, strangers[0]) == ("ada", "matched")
    enroll(site, "cy", 3)
    looked_again(site)
    assert (who(site, named), who(site, strangers[0])) == (("ada", "matched"), None)
