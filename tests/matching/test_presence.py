import csv
from datetime import timedelta

from gaitway.store.schema import now
from tests.site import client_with_role, enroll, items, ok, review, sighted


def seen(site, subject, minutes_ago, camera, direction=None):
    end = now() - timedelta(minutes=minutes_ago)
    times = {"started_at": end - timedelta(seconds=3), "ended_at": end}
    return sighted(site, subject, camera=camera, direction=direction, **times)


def whereabouts(site, **query):
    return [
        (each["subject"], each["camera"], (each["last_crossing"] or {}).get("direction"))
        for each in items(site, "/presence", **query)
    ]


def test_presence_follows_who_walked_last_and_keeps_the_last_crossing(site):
    for subject in ("ada", "bob", "cy", "unseen"):
        enroll(site, subject, 0, takes=())
    seen(site, "ada", 9, "door", "in")
    seen(site, "ada", 5, "hall")
    seen(site, "ada", 20, "door", "out")  # It arrived late.
    left = seen(site, "bob", 3, "door", "out")
    seen(site, "cy", 7, "hall")
    seen(site, None, 1, "door", "in")

    ada, cy = ("ada", "hall", "in"), ("cy", "hall", None)
    with client_with_role(site, "viewer") as viewer:
        assert whereabouts(viewer) == [("bob", "door", "out"), ada, cy]
    assert whereabouts(site, direction="in") == whereabouts(site, q="AD") == [ada]
    assert [entry["subject"] for entry in items(site, "/audit", action="search-sightings")] == [
        "ada"
    ]
    first = ok(site.get("/presence", params={"limit": 2}))
    assert whereabouts(site, cursor=first["next"]) == [cy]
    assert ok(site.get("/presence", params={"limit": 3}))["next"] is None

    ok(review(site, left, "wrong", "ada"))
    assert whereabouts(site) == [("ada", "door", "out"), cy]
    latest = items(site, "/presence")[0]
    assert (latest["sighting"], latest["basis"], latest["direction"]) == (left, "corrected", "out")
    ok(site.delete("/subjects/ada"), 204)
    assert whereabouts(site) == [cy]


def test_sightings_are_filtered_and_exported_by_direction(embedded_site):
    site = embedded_site
    came, *_ = (seen(site, None, 1, "door", direction) for direction in ("in", "out", None))
    assert [each["id"] for each in items(site, "/sightings", direction="in")] == [came]
    rows = csv.DictReader(site.get("/sightings.csv").text.splitlines())
    assert sorted(row["direction"] for row in rows) == ["", "in", "out"]
    assert site.get("/sightings?direction=up").status_code == 422
