import threading
import zlib

import pytest
from sqlalchemy import select

from gaitway.runtime import replica
from gaitway.store import models, state
from gaitway.store.walks import walks
from gaitway_gallery import fitter
from tests.servers import wait_for
from tests.site import (
    enroll,
    hand_over,
    items,
    live_walk,
    match,
    ok,
    open_site,
    ranked,
    settled_model,
    sighted,
    upload_of,
    walk_of,
)


def test_an_empty_gallery_has_no_fit_pending(site):
    report = ok(site.get("/model"))
    assert (report["pending"], report["version"], report["subjects"]) == (False, 0, 0)


def test_a_burst_of_enrolments_is_fitted_once_and_replicas_then_agree(settings):
    with open_site(settings) as first, open_site(settings) as second:
        for person in range(1, 5):
            enroll((first, second)[person % 2], f"p{person}", person, takes=range(3))
        assert ok(first.get("/model"))["pending"]
        assert ranked(match(second, 3))[0] == "p3"

        report = settled_model(first)

        assert (report["version"], report["fitted_walks"]) == (1, 12)
        assert report["subjects_by_kind"] == {"kinect-v2": 4}
        assert match(second, 3) == match(first, 3)
        assert match(second, 3)["model_version"] == 1


def test_a_fit_that_changes_nothing_keeps_the_model_in_use(site):
    enroll(site, "ada", 1)
    before = settled_model(site)
    [walk] = ok(site.post("/subjects/ada/walks", files=upload_of(1, 1)), 201)["walks"]
    ok(site.delete(f"/subjects/ada/walks/{walk['id']}"), 204)
    after = settled_model(site)
    assert after["version"] == before["version"]
    assert after["fitted_at"] != before["fitted_at"]


def test_matches_are_neither_held_up_nor_stale_while_a_new_index_is_built(site, monkeypatch):
    building, may_finish = threading.Event(), threading.Event()

    class SlowMirror(replica.GalleryReplica):
        def __init__(self, snapshot):
            super().__init__(snapshot)
            building.set()
            may_finish.wait(60)

    monkeypatch.setattr(replica, "GalleryReplica", SlowMirror)
    monkeypatch.setattr(fitter, "QUIET_S", 0)
    enroll(site, "ada", 1)
    assert building.wait(60)
    try:
        assert ok(site.get("/model"))["pending"]
        enroll(site, "bob", 2)
        ok(site.delete("/subjects/ada"), 204)
        meanwhile = match(site, 2)
    finally:
        may_finish.set()
    assert (ranked(meanwhile), meanwhile["model_version"]) == (["bob"], 0)
    after = wait_for(lambda: (result := match(site, 2))["model_version"] and result)
    assert ranked(after) == ["bob"]


def test_an_older_releases_walks_are_measured_again_while_it_says_how_far_it_is(
    settings, monkeypatch
):
    with open_site(settings) as site:
        for person in (1, 2, 3):
            enroll(site, f"p{person}", person, takes=(0, 1))
        settled_model(site)
        before = match(site, 2)
    database = site.context.database
    with database.write() as connection:
        older = {"signature_version": 0, "signature": b"of old", "samples": b"of old"}
        connection.execute(walks.update().values(older))
        connection.execute(models.models.update().values(signature_version=0, data=b"of old"))
    database.close()

    monkeypatch.setattr(fitter, "MEASURED_AT_A_TIME", 0)
    monkeypatch.setattr(fitter.Fitter, "_fit", lambda _: None)
    with open_site(settings) as site:
        report, meanwhile = ok(site.get("/model")), match(site, 2)
        assert (report["pending"], report["outdated_walks"]) == (True, 6)
        assert (meanwhile["verdict"], meanwhile["cause"]) == ("unknown", "unsure")
        assert "still to measure again: 6." in meanwhile["reason"]
        hand_over(site, passing := live_walk(walk_of(2, 99)))

        monkeypatch.setattr(fitter, "MEASURED_AT_A_TIME", 4)
        wait_for(lambda: ok(site.get("/model"))["outdated_walks"] == 0)
        meanwhile = match(site, 2)
        assert sorted(ranked(meanwhile)) == ["p1", "p2", "p3"]
        assert "being fitted" in meanwhile["reason"]
        assert items(site, "/sightings") == []

        monkeypatch.undo()
        settled_model(site)
        assert match(site, 2)["candidates"] == before["candidates"]
        [sighting] = wait_for(lambda: items(site, "/sightings"))
        assert (sighting["id"], sighting["evidence"]) == (passing[0].id, before["evidence"])
        with site.context.database.read() as connection:
            assert not {b"of old", None} & set(connection.scalars(select(walks.c.samples)))
            assert not state.read(connection).is_fit_due


def test_an_old_walk_that_cannot_be_measured_holds_no_other_up(embedded_site):
    site = embedded_site
    enroll(site, "ada", 1)
    damaged = {"signature_version": 0, "frames": zlib.compress(b"no walk")}
    with site.context.database.write() as connection:
        connection.execute(walks.update().values(damaged))
    wait_for(lambda: ok(site.get("/model"))["outdated_walks"] == 0)
    assert [walk["measurements"] for walk in items(site, "/subjects/ada/walks")] == [{}]


def test_the_false_alarm_rate_moves_the_threshold_and_the_wrong_names_a_day(embedded_site):
    site = embedded_site
    for person in range(1, 9):
        enroll(site, f"p{person}", person, takes=range(3))
    for _ in range(4):
        sighted(site, person=20)  # The second look would name an enrolled person.
    settled_model(site)
    cautious = match(site, 1)

    preview = ok(site.get("/model", params={"false_alarm_rate": 0.25}))
    assert ok(site.get("/settings"))["false_alarm_rate"] == 0.01
    changed = ok(site.patch("/settings", json={"false_alarm_rate": 0.25}))

    assert (changed["false_alarm_rate"], changed["sightings_days"]) == (0.25, 30)
    assert match(site, 1)["threshold"] < cautious["threshold"]
    assert ok(site.get("/model"))["expectations"] == preview["expectations"]
    outlook = preview["expectations"][0]
    assert preview["traffic"] == {"match": 0, "unknown": 4, "named": 0, "unusable": 0}
    assert outlook["wrong_names_per_day"] == pytest.approx(4 * outlook["false_alarm_rate"])
    for bad in ({"false_alarm_rate": 0}, {"sightings_days": -1}, {"false_alarms": 0.1}):
        assert site.patch("/settings", json=bad).status_code == 422


def test_verify_answers_for_the_claimed_subject_alone(embedded_site):
    site = embedded_site
    for person in range(1, 7):
        enroll(site, f"p{person}", person, takes=range(3))
    settled_model(site)
    genuine = ok(site.post("/subjects/p1/verify", files=upload_of(1, 0)))
    impostor = ok(site.post("/subjects/p1/verify", files=upload_of(2, 0)))
    assert (genuine["verdict"], genuine["subject"], ranked(genuine)) == ("match", "p1", ["p1"])
    assert (impostor["verdict"], impostor["subject"], ranked(impostor)) == ("unknown", None, ["p1"])
    assert site.post("/subjects/nobody/verify", files=upload_of(1)).status_code == 404
    assert len(items(site, "/audit", action="verify")) == 2
