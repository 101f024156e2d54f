"""Erasure, retention and the audit log."""

from datetime import timedelta

import pytest
from sqlalchemy import exc, func, select

from gaitway.store import audit, models
from gaitway.store.schema import metadata, now
from gaitway_gallery import retention
from tests.alerting import add_rule, add_subjects, alerts_of, logged, passes
from tests.servers import free_port, wait_for
from tests.site import (
    client_with_role,
    enroll,
    hand_over,
    items,
    listening,
    live_walk,
    match,
    ok,
    open_site,
    ranked,
    review,
    settled_model,
    sighted,
    walk_of,
)

ID, TWIN, NAME = "ada-to-be-erased", "ada-enrolled-twice", "Augusta Unmistakable"


def rows(site, table, **equal):
    with site.context.database.read() as connection:
        return connection.execute(select(metadata.tables[table]).filter_by(**equal)).all()


def test_erasure_reaches_every_place(site, settings):
    # Nobody listens there, so the deliveries keep waiting.
    ok(site.post("/webhooks", json={"url": f"http://127.0.0.1:{free_port()}/"}), 201)
    uid = enroll(site, ID, 1, takes=(0, 1), name=NAME, consent=f"signed by {NAME}")["uid"]
    enroll(site, TWIN, 1, takes=(2,))
    for person in (2, 3):
        enroll(site, f"p{person}", person, takes=(0, 1))
    ok(site.post(f"/subjects/{ID}/merge", json={"other": TWIN}))
    own, confirmed = sighted(site, ID, ["p2"], take=50), sighted(site, None, ["p2"], take=51)
    ok(site.post(f"/sightings/{confirmed}/review", json={"decision": "confirmed", "subject": ID}))
    others = sighted(site, "p2", [ID, "p3"], person=2)
    assert settled_model(site)["fitted_walks"] == 7
    blobs = [b for w in rows(site, "walks", subject_uid=uid) for b in (w.frames, w.signature)]
    blobs += [rows(site, "live_walks", id=id_)[0].frames for id_ in (own, confirmed)]
    [old_model] = rows(site, "models")
    wait_for(lambda: len(rows(site, "deliveries")) == 5)

    with open_site(settings) as replica:
        assert ID in ranked(match(replica, 1))
        ok(site.delete(f"/subjects/{ID}"), 204)
        assert ID not in ranked(match(replica, 1)) + ranked(match(site, 1))

    assert rows(site, "walks", subject_uid=uid) == []
    assert [sighting["id"] for sighting in items(site, "/sightings")] == [others]
    assert [walk.id for walk in rows(site, "live_walks")] == [others]
    assert ranked(ok(site.get(f"/sightings/{others}"))) == ["p2", "p3"]
    with listening(site, 0) as events:
        assert next(events).data["id"] == others
        erasure = next(events)
    assert (erasure.type, erasure.data) == ("erasure", {"subject_uid": uid, "visitor": None})
    assert len(rows(site, "events")) == 2
    wait_for(lambda: len(rows(site, "deliveries")) == 2)
    assert settled_model(site)["fitted_walks"] == 4
    assert [model.data != old_model.data for model in rows(site, "models")] == [True]
    everything = str([rows(site, table) for table in metadata.tables]).casefold()
    assert not [text for text in (ID, TWIN, NAME) if text.casefold() in everything]

    if site.context.database.is_embedded:
        # Short pieces, since a long value is split over pages.
        traces = [ID.encode(), TWIN.encode(), NAME.encode(), NAME.casefold().encode()]
        traces += [blob[at : at + 24] for blob in blobs for at in range(0, len(blob) - 24, 200)]
        kept = b"".join(
            b for t in ("walks", "models") for r in rows(site, t) for b in r if isinstance(b, bytes)
        )
        kept += rows(site, "live_walks")[0].frames + rows(site, "live_walks")[0].signature
        traces = [trace for trace in traces if trace not in kept and len(set(trace)) > 8]
        folder = b"".join(file.read_bytes() for file in settings.data_dir.iterdir())
        assert len(traces) > 100
        assert not [trace for trace in traces if trace in folder]


def test_erasing_the_last_subject_leaves_no_model(site):
    enroll(site, "ada", 1)
    settled_model(site)
    ok(site.delete("/subjects/ada"), 204)
    settled_model(site)
    with site.context.database.read() as connection:
        assert models.load(connection) is None


def test_an_expiry_erases_the_subject_by_itself(site):
    enroll(site, "bob", 2, expires_at="2999-01-01T00:00:00Z")
    uid = enroll(site, "ada", 1)["uid"]
    age(site, "subjects", "expires_at", timedelta(0), id="ada")
    wait_for(lambda: site.get("/subjects/ada").status_code == 404)
    assert ranked(match(site, 1)) == ["bob"]
    [entry] = items(site, "/audit", action="erase")
    assert (entry["subject_uid"], entry["key_id"], entry["detail"]) == (
        uid,
        None,
        {"cause": "expired"},
    )


def age(site, table, column, by, **equal):
    with site.context.database.write() as connection:
        update = metadata.tables[table].update().filter_by(**equal)
        connection.execute(update.values({column: now() - by}))


def test_retention_takes_frames_and_passers_by_after_a_day_and_sightings_after_thirty(site):
    enroll(site, "ada", 1)
    made = {
        "fresh stranger": (sighted(site), 23),
        "stranger": (sighted(site), 25),
        "wrong match": (sighted(site, "ada"), 25),
        "confirmed unknown": (sighted(site), 25),
        "match": (sighted(site, "ada"), 29 * 24),
        "old match": (sighted(site, "ada"), 31 * 24),
    }
    ids = {name: sighting for name, (sighting, _) in made.items()}
    ok(site.post(f"/sightings/{ids['wrong match']}/review", json={"decision": "wrong"}))
    as_ada = {"decision": "confirmed", "subject": "ada"}
    ok(site.post(f"/sightings/{ids['confirmed unknown']}/review", json=as_ada))
    counts = items(site, "/sightings/counts")
    for sighting, hours in made.values():
        age(site, "sightings", "created_at", timedelta(hours=hours), id=sighting)
        age(site, "live_walks", "stored_at", timedelta(hours=hours), id=sighting)
    age(site, "events", "at", timedelta(minutes=2))

    kept = {ids[name] for name in ("fresh stranger", "confirmed unknown", "match")}
    wait_for(lambda: {sighting["id"] for sighting in items(site, "/sightings")} == kept)

    assert [walk.id for walk in rows(site, "live_walks")] == [ids["fresh stranger"]]
    assert site.get(f"/sightings/{ids['match']}/frames").status_code == 404
    assert {event.sighting_id for event in rows(site, "events")} == kept
    assert items(site, "/sightings/counts") == counts
    assert ok(site.get("/subjects/ada"))["walks"] == 1

    ok(site.patch("/settings", json={"sightings_days": 2, "passers_by_hours": 1}))
    retention.sweep(site.context.database)
    assert [sighting["id"] for sighting in items(site, "/sightings")] == [ids["confirmed unknown"]]


def test_a_site_can_keep_only_the_count_of_passers_by(site):
    ok(site.patch("/settings", json={"passers_by_hours": 0}))
    hand_over(site, live_walk(walk_of(5)), live_walk(walk_of(6)))
    wait_for(lambda: sum(count["sightings"] for count in items(site, "/sightings/counts")) == 2)
    assert [rows(site, table) for table in ("sightings", "live_walks", "events")] == [[], [], []]


@pytest.mark.parametrize("by", ["the rest of the walk", "a review", "an undone review"])
def test_a_sighting_that_loses_its_name_stays_until_listeners_can_have_heard(site, by):
    add_subjects(site, "ada")
    add_rule(site)
    sighting = passes(site, None if by == "an undone review" else "ada")
    if by == "an undone review":
        ok(review(site, sighting, "confirmed", "ada"))
    assert [alert["withdrawn"] for alert in alerts_of(site)] == [False]
    ok(site.patch("/settings", json={"passers_by_hours": 0}))
    if by == "the rest of the walk":
        passes(site, id=sighting)
        passes(site, id=sighting)
    else:
        ok(review(site, sighting, "wrong" if by == "a review" else "unreviewed"))

    retention.sweep(site.context.database)
    assert [alert["withdrawn"] for alert in alerts_of(site)] == [True]
    assert len(logged(site, "alert-update")) == 1

    age(site, "events", "at", timedelta(seconds=61))
    retention.sweep(site.context.database)
    assert [rows(site, table) for table in ("sightings", "alerts", "events")] == [[], [], []]


def test_the_audit_log_says_which_visitor_was_searched_for(site):
    ok(site.patch("/settings", json={"link_visitors": True}))
    passes(site, visitor="v1", linking="linked")
    items(site, "/sightings", visitor="v1")
    site.get("/sightings.csv?visitor=v1").raise_for_status()
    items(site, "/sightings", visitor=NAME)
    details = [entry["detail"] for entry in items(site, "/audit")[:3]]
    assert details == [{}, {"visitor": "v1"}, {"visitor": "v1"}]


def test_a_sighting_that_loses_its_name_is_no_stranger_where_they_are_only_counted(embedded_site):
    site = embedded_site
    add_subjects(site, "ada")
    ok(site.patch("/settings", json={"passers_by_hours": 0}))
    add_rule(site, on="stranger")
    sighting = passes(site, "ada")
    assert alerts_of(site) == []

    passes(site, id=sighting)

    assert ok(site.get(f"/sightings/{sighting}"))["cause"] == "stranger"
    assert alerts_of(site) == []


def test_the_audit_log_says_who_did_what_and_names_nobody(site):
    uid = enroll(site, ID, 1, name=NAME)["uid"]
    sighting = sighted(site, ID)
    with client_with_role(site, "operator") as operator:
        match(operator, 1)
        items(operator, "/sightings", subject=ID)
        ok(operator.post(f"/sightings/{sighting}/review", json={"decision": "confirmed"}))
    ok(site.get(f"/subjects/{ID}/export"))
    ok(site.delete(f"/subjects/{ID}"), 204)

    log = items(site, "/audit")[::-1]

    assert [(entry["key_name"], entry["action"]) for entry in log] == [
        *(("GAITWAY_ADMIN_KEY", action) for action in ("create-subject", "enroll", "create-key")),
        *(("desk", action) for action in ("match", "search-sightings", "review")),
        *(("GAITWAY_ADMIN_KEY", action) for action in ("export", "erase")),
    ]
    assert len(items(site, "/audit", key_id=operator.key_id)) == 3
    assert items(site, "/audit", subject_uid=uid)[0]["action"] == "erase"
    assert ID not in str(log)
    assert NAME not in str(log)


@pytest.mark.parametrize("change", [audit.audit.delete(), audit.audit.update().values(action="x")])
def test_the_database_refuses_to_rewrite_the_audit_log(database, change):
    with database.write() as connection:
        audit.record(connection, None, "erase")
    with pytest.raises(exc.DBAPIError, match="append-only"), database.write() as connection:
        connection.execute(change)
    with database.read() as connection:
        assert connection.scalar(select(func.count()).where(audit.audit.c.action == "erase")) == 1
