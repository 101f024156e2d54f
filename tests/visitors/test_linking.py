"""Searching, linking, and an operator's splits and joins."""

import random
from datetime import datetime, timedelta

from gaitway.store import links
from gaitway.store.links import Stay
from gaitway.store.schema import now
from gaitway.store.sightings import sightings
from gaitway_gallery import retention
from tests.servers import wait_for
from tests.site import (
    client_with_role,
    hand_over,
    items,
    listening,
    live_walk,
    ok,
    review,
    upload_of,
    walk_of,
)
from tests.visitors.strangers import (
    linked,
    moment,
    seen,
    switch,
    visitor_of,
    visitors_of,
    walk_past,
)


def found_ids(found):
    return [each["sighting"]["id"] for each in found]


def test_a_search_needs_neither_subjects_nor_linking(embedded_site):
    site = embedded_site
    first, second, _ = walk_past(site, 1, 2, 3)
    with client_with_role(site, "operator") as operator:
        found = items(operator, f"/sightings/{first[0]}/similar")
        asked = operator.post("/sightings/search?camera=door&top=4", files=upload_of(2, 9))
    assert len(found) == 8
    assert set(found_ids(found)[:2]) == set(first[1:])
    chances = [each["same"] for each in found]
    assert chances == sorted(chances, reverse=True)
    assert chances[1] > 0.5 > chances[2]
    assert set(found_ids(ok(asked)["items"])[:3]) == set(second)
    searches = items(site, "/audit", action="search-similar", key_id=operator.key_id)
    assert [entry["detail"] for entry in searches] == [{}, {"sighting": first[0]}]
    assert not any(each["visitor"] for each in seen(site).values())
    assert items(site, "/visitors") == []

    [[later]] = walk_past(site, 1, takes=[3])
    assert later in found_ids(items(site, f"/sightings/{first[0]}/similar", top=3))

    unusable, frames = live_walk(walk_of(1), signature=None, reason="Too short.", cause="too-short")
    hand_over(site, (unusable, frames))
    wait_for(lambda: unusable.id in seen(site))
    assert ok(site.get(f"/sightings/{unusable.id}/similar"), 422)["detail"] == "Too short."
    standing = upload_of(1, duration_s=0.2)
    assert ok(site.post("/sightings/search", files=standing), 422)["code"] == "unusable-walk"
    ok(site.get("/sightings/nosuch/similar"), 404)
    with client_with_role(site, "viewer") as viewer:
        ok(viewer.get(f"/sightings/{first[0]}/similar"), 403)
        ok(viewer.post("/sightings/search", files=upload_of(2, 9)), 403)


def test_strangers_become_visitors_and_are_listed(site):
    (often, own), (seldom, _), (third, _) = linked(site, 1, 2, 3)
    with listening(site) as events:
        [[again]] = walk_past(site, 1, takes=[4])
        made, changed = next(events), next(events)
    assert (made.type, changed.type, changed.data["visitor"]) == ("sighting", "update", often)

    shown = ok(site.get(f"/visitors/{often}"))
    assert shown["cameras"] == [
        {"camera": "door", "sightings": 3},
        {"camera": "hall", "sightings": 1},
    ]
    assert [step["sighting"] for step in shown["way"]] == [*own, again]
    assert shown["first_seen"] == shown["way"][0]["started_at"] < shown["last_seen"]
    assert {each["id"] for each in items(site, "/sightings", visitor=often)} == {*own, again}

    [[last]] = walk_past(site, 4, takes=[0], camera="yard")
    lone = visitor_of(site, [last])
    for order, expected in (
        ("sightings", [often, third, seldom, lone]),
        ("latest", [lone, often, third, seldom]),
    ):
        page = ok(site.get("/visitors", params={"order": order, "limit": 2}))
        rest = items(site, "/visitors", order=order, cursor=page["next"])
        assert [each["id"] for each in page["items"] + rest] == expected
    assert items(site, "/visitors", min_sightings=4) == [shown]
    assert [each["id"] for each in items(site, "/visitors", camera="yard")] == [lone]

    ok(site.post("/subjects", json={"id": "ada"}), 201)
    assert ok(review(site, last, "confirmed", "ada"))["visitor"] is None
    ok(site.get(f"/visitors/{lone}"), 404)


def test_two_people_in_one_picture_are_never_one(embedded_site):
    site = embedded_site
    (visitor, own), (other, _), _ = linked(site, 1, 2, 3)
    times = moment()
    [twins] = walk_past(site, 1, takes=(4, 6), **times)
    apart = visitors_of(site, twins)
    assert apart.count(visitor) == 1
    assert twins[1] not in found_ids(items(site, f"/sightings/{twins[0]}/similar"))
    refusal = ok(site.post(f"/visitors/{apart[0]}/join", json={"other": apart[1]}), 409)
    assert "'door' saw both at once" in refusal["detail"]

    # Two cameras can see one person at once.
    [both] = walk_past(site, 2, takes=(4, 5), **times)
    assert visitor_of(site, both) == other

    # The rest of a walk arrives, and shows that it overlaps another of its visitor's.
    start = datetime.fromisoformat(seen(site)[own[0]]["started_at"])
    end = datetime.fromisoformat(seen(site)[own[2]]["ended_at"])
    facts = {"camera": "door", "started_at": start, "ended_at": end}
    hand_over(site, live_walk(walk_of(1, 0), id=own[0], revision=2, **facts))
    wait_for(lambda: len(set(visitors_of(site, [own[0], own[2]]))) == 2)


def test_the_sweep_for_shared_pictures_agrees_with_comparing_all_pairs(embedded_site):
    [ids] = walk_past(embedded_site, 1, takes=range(4))
    chance, start = random.Random(1), now()

    def stay(id_):
        first_s = chance.randrange(20)
        times = (start + timedelta(seconds=s) for s in (first_s, first_s + chance.randrange(1, 9)))
        return Stay(id_, chance.choice("ab"), *times)

    answers = set()
    with embedded_site.context.database.write() as connection:
        for _ in range(100):
            ours, theirs = [stay("x"), stay("y")], list(map(stay, ids))
            for each in theirs:
                row = sightings.update().filter_by(id=each.id)
                connection.execute(row.values(**each._asdict(), visitor="v"))
            beside = {
                a
                for a in ours
                for b in theirs
                if a.camera == b.camera and a.started_at < b.ended_at and b.started_at < a.ended_at
            }
            assert links.seen_beside(connection, ours, "v") in (beside or {None})
            answers.add(bool(beside))
    assert answers == {True, False}


def test_splits_and_joins_stand(postgres_site):
    site = postgres_site
    (first, own), (second, _), (third, thirds) = linked(site, 1, 2, 3)
    stale = {"If-Match": ok(site.get(f"/visitors/{first}"))["etag"]}
    with client_with_role(site, "operator") as operator:

        def split(*ids, **options):
            return operator.post(f"/visitors/{first}/split", json={"sightings": ids}, **options)

        ok(split(*own), 422)
        ok(split(thirds[0]), 409)
        other = ok(split(own[2], headers=stale), 201)["id"]
        ok(split(own[1], headers=stale), 412)
        ok(operator.post(f"/visitors/{second}/join", json={"other": second}), 422)
        joined = ok(operator.post(f"/visitors/{second}/join", json={"other": third}))
        assert (joined["id"], joined["sightings"]) == (second, 6)
        ok(operator.delete(f"/visitors/{second}"), 403)
        ok(operator.post(f"/visitors/{second}/enroll", json={"subject": "ada"}), 403)

    # These walks fit both halves, and are enough for a new fit.
    [later] = walk_past(site, 1, takes=range(3, 9))
    assert set(visitors_of(site, later)) <= {first, other}
    assert visitors_of(site, own + thirds) == [first, first, other, *3 * [second]]
    actions = [entry["action"] for entry in items(site, "/audit", key_id=operator.key_id)]
    assert actions == ["join-visitors", "split-visitor"]

    switch(site, False)
    assert items(site, "/visitors") == []
    assert [each["visitor"] for each in seen(site).values()] == 15 * [None]


def test_a_later_walk_merges_the_visitors_of_one_person(embedded_site):
    site = embedded_site
    (visitor, own), _, _ = linked(site, 1, 2, 3)
    with site.context.database.write() as connection:
        connection.execute(sightings.update().filter_by(id=own[2]).values(visitor="fragment"))
    [later] = walk_past(site, 1, takes=[3])
    assert visitor_of(site, later + own) == visitor


def test_a_later_model_undoes_an_early_wrong_link(embedded_site):
    site = embedded_site
    (first, own), (second, others), _ = linked(site, 1, 2, 3)
    with site.context.database.write() as connection:
        wrong = sightings.update().where(sightings.c.id.in_(others[:2]))
        connection.execute(wrong.values(visitor=first))
    walk_past(site, 3, takes=(3, 4))
    wait_for(lambda: len(set(visitors_of(site, others))) == 1, "a new fit")
    assert (visitor_of(site, own), visitor_of(site, others)) == (first, second)


def test_alerts_stop_waiting_for_a_linker_that_is_down(embedded_site, monkeypatch):
    site = embedded_site
    with monkeypatch.context() as patch, listening(site, type="update") as updates:
        patch.setattr(links, "any_waiting", lambda _: False)
        patch.setattr(links, "claim", lambda *_: [])
        patch.setattr(links, "LONGEST_WAIT", timedelta())
        switch(site)
        [own] = walk_past(site, 1, takes=[0])
        retention.sweep(site.context.database)
        assert next(updates).data["visitor"] is None
    assert visitor_of(site, own)
