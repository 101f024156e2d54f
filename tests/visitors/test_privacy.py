"""Nothing of a visitor outlives its sightings."""

import weakref
from datetime import timedelta

from sqlalchemy import select

from gaitway import linking
from gaitway.store.schema import metadata, now
from gaitway.store.sightings import candidates, sightings
from gaitway_gallery import retention
from gaitway_matching.visitors import index
from tests.alerting import add_rule, alerts_of, passes
from tests.servers import metric, wait_for
from tests.site import counted, enroll, hand_over, items, listening, live_walk, ok, walk_of
from tests.visitors.strangers import linked, seen, switch, visitor_of, visitors_of, walk_past


def tables_that_hold(site, *words):
    with site.context.database.read() as connection:
        return {
            name
            for name, table in metadata.tables.items()
            if any(word in str(connection.execute(select(table)).all()) for word in words)
        }


def remembered(site):
    """The walks in the process's index or in its model."""
    build = site.context.shared(index.HeldIndex)._build
    return {*list(build.index), *build.model.seen} if build else set()


def watch_the_memory(site):
    """Returns a function that says whether the present model and index have been freed."""
    build = site.context.shared(index.HeldIndex)._build
    parts = build.model, build.index, *build.model.comparers.values()
    references = list(map(weakref.ref, parts))
    return lambda: not any(each() is not None for each in references)


def test_erasing_a_visitor_leaves_only_its_random_id(embedded_site):
    site = embedded_site
    (erased, own), *staying = linked(site, 1, 2, 3)
    is_freed = watch_the_memory(site)
    add_rule(site, "stranger")
    own.append(passes(site, visitor=erased, linking="linked"))
    assert len(alerts_of(site)) == 1
    with site.context.database.read() as connection:
        stored = connection.execute(
            select(metadata.tables["live_walks"]).filter_by(id=own[0])
        ).one()
    arriving = live_walk(walk_of(1, 5), received_at=now())
    with listening(site) as events:
        ok(site.delete(f"/visitors/{erased}"), 204)
        event = next(events)
    assert (event.type, event.data) == ("erasure", {"subject_uid": None, "visitor": erased})
    found = items(site, f"/sightings/{staying[0][1][0]}/similar")
    assert len(found) == 5
    assert not {each["sighting"]["id"] for each in found} & set(own)
    ok(site.get(f"/sightings/{own[0]}/similar"), 404)
    assert tables_that_hold(site, *own) == set()
    assert tables_that_hold(site, erased) == {"audit", "events"}

    hand_over(site, arriving)
    wait_for(lambda: counted(site)["unknown"] == 11)
    wait_for(lambda: remembered(site) == {id_ for _, ids in staying for id_ in ids}, "a new fit")
    wait_for(is_freed, "the old model to be freed")
    assert [each["id"] for each in items(site, "/visitors")] == [v for v, _ in reversed(staying)]
    site.context.database.scrub(wait_s=5)
    held = b"".join(file.read_bytes() for file in site.context.settings.data_dir.glob("*.db*"))
    assert stored.frames[100:164] not in held


def test_a_visitor_lengthens_no_retention(embedded_site, monkeypatch):
    site = embedded_site
    monkeypatch.setattr(index, "RESTS_PER_BUILD", 0)
    assert ok(site.get("/settings"))["link_visitors"] is False
    (visitor, own), (other, others), _ = linked(site, 1, 2, 3)
    with site.context.database.write() as connection:
        old = sightings.update().where(sightings.c.id.in_([own[0], *others]))
        connection.execute(old.values(created_at=now() - timedelta(hours=25)))
    retention.sweep(site.context.database)
    assert [step["sighting"] for step in ok(site.get(f"/visitors/{visitor}"))["way"]] == own[1:]
    assert tables_that_hold(site, other, own[0], *others) == set()
    wait_for(lambda: remembered(site) == seen(site).keys(), "a new fit")
    assert items(site, "/subjects") == []
    assert ok(site.get("/model"))["fitted_walks"] == 0

    ok(site.patch("/settings", json={"passers_by_hours": 0}))
    assert items(site, "/visitors") == []
    hand_over(site, live_walk(walk_of(1, 5)))
    wait_for(lambda: counted(site)["unknown"] == 10 and not seen(site))
    wait_for(lambda: metric(site, "gaitway_held_walks") == 0 and not remembered(site))
    assert tables_that_hold(site, visitor) == set()


def test_no_model_outlives_its_use_or_its_walks_even_if_fits_fail(embedded_site, monkeypatch):
    site = embedded_site
    linked(site, 1, 2)
    is_freed = watch_the_memory(site)
    switch(site, False)
    wait_for(is_freed, "the model to be freed")

    switch(site)
    erased, *_ = visitors_of(site, list(seen(site)))
    is_freed = watch_the_memory(site)
    monkeypatch.setattr(linking, "fit", lambda _: 1 / 0)
    ok(site.delete(f"/visitors/{erased}"), 204)
    wait_for(is_freed, "the model to be freed")


def test_an_erased_subject_does_not_become_a_visitor(embedded_site):
    site = embedded_site
    (_, missed), (stranger, own), _ = linked(site, 1, 2, 3)
    uid = enroll(site, "ada", 1, takes=[9])["uid"]
    # All of Ada's walks nearly matched her, and by chance so did one of a stranger's.
    with site.context.database.write() as connection:
        for id_ in [*missed, own[0]]:
            row = connection.execute(sightings.select().filter_by(id=id_)).one()
            result = row.result | {"evidence": 1.6, "threshold": 2.0}
            connection.execute(sightings.update().filter_by(id=id_).values(result=result))
            first = {"sighting_id": id_, "rank": 1, "subject_uid": uid, "distance": 0, "cues": {}}
            connection.execute(candidates.insert(), first)
    ok(site.delete("/subjects/ada"), 204)
    assert visitor_of(site, own) == stranger

    switch(site, False)
    switch(site)
    [later] = walk_past(site, 1, takes=[4])
    assert ok(site.get(f"/visitors/{visitor_of(site, later)}"))["sightings"] == 1
    assert [seen(site)[id_]["visitor"] for id_ in missed] == 3 * [None]
