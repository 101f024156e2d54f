import csv
import re
from datetime import datetime, timedelta

from playwright.sync_api import expect

from gaitway.simulation.masks import with_masks
from gaitway.walk import Walk
from tests.console.site import (
    HOSTILE,
    key_for,
    review,
    wait_until_listed,
    walk_past,
)
from tests.site import ok, walk_of


def test_filtering_and_exporting_sightings(console, http):
    named = walk_past(http, "listed", walk_of(1))
    walk_past(http, "listed", walk_of(41))
    wait_until_listed(http, "listed")
    console.sign_in("/sightings")
    console.page.get_by_label("Camera").select_option("listed")
    rows = console.page.locator("tbody tr")
    expect(rows).to_have_count(2)
    console.fill("Who", HOSTILE)
    expect(rows).to_have_text([re.compile(re.escape(HOSTILE))])
    console.page.reload()
    expect(rows).to_have_count(1)
    [exported] = csv.DictReader(console.download("Export CSV").splitlines())
    in_kolkata = datetime.fromisoformat(named["started_at"]) + timedelta(hours=5.5)
    assert exported["id"] == named["id"]
    assert exported["started_local"] == f"{in_kolkata:%Y-%m-%d %H:%M:%S}"

    walk_past(http, "listed", walk_of(1, 1))
    console.press("Show new sightings")
    expect(rows).to_have_count(2)
    console.fill("Until: date", "2019-12-31")
    console.sees("No sighting fits")
    assert "until=2019-12-31T18%3A30" in console.page.url
    console.page.reload()
    expect(console.page.get_by_label("Until: date")).to_have_value("2020-01-01")
    expect(console.page.get_by_label("Until: time")).to_have_value("00:00")


def test_a_viewer_finds_who_walked_by_any_spelling_of_their_name(console, http):
    ok(http.post("/subjects", json={"id": "z-1", "name": "Zoë"}), 201)
    _, corrected = (walk_past(http, "spelling", walk_of(2, take)) for take in (0, 1))
    review(http, corrected, "confirmed", "z-1")
    console.sign_in("/sightings?camera=spelling", key_for(http, "viewer")["key"])
    rows = console.page.locator("tbody tr")
    for typed, found in {"zoe ": "Zoë", "PERSON 2": "Person 2", "Z-1": "Zoë"}.items():
        console.fill("Who", typed)
        expect(rows).to_have_text([re.compile(found)])
    [exported] = csv.DictReader(console.download("Export CSV").splitlines())
    assert exported["who_name"] == "Zoë"


def test_a_filter_is_honoured_or_refused(console):
    console.foresee("422")
    console.sign_in("/sightings")
    refusal = console.page.locator(".failure")
    console.type("From: date", "01")
    expect(refusal).to_contain_text("From: Give a day, a month and a year")
    console.press("Export CSV")
    expect(console.page.locator("#toasts")).to_contain_text("From: Give a day")

    console.fill("From: date", "2100-01-02")
    console.sees("No sighting fits")
    with console.page.expect_request(re.compile(r"csv\?since=2100-01-01T18%3A30")):
        assert len(console.download("Export CSV").splitlines()) == 1
    console.fill("Until: date", "2099-01-01")
    expect(refusal).to_contain_text("Until: It must be after From.")
    console.press("Clear the filters")
    console.fill("From: time", "10:00")
    expect(refusal).to_contain_text("From: Give a day")

    for query, words in {
        "camera=a&camera=b": '"camera" more than once',
        "since=yesterday": "not a date and time",
        "camra=a": "These filters cannot be applied",
    }.items():
        console.go(f"/sightings?{query}")
        console.sees(words)


def test_an_unknown_says_why_and_can_be_found_by_that(console, http):
    walk_past(http, "causes", walk_of(2))
    outline = Walk(masks=with_masks(walk_of(3, 20, heading_deg=90)).masks)
    unknown = walk_past(http, "causes", outline)
    console.sign_in("/sightings?camera=causes")
    rows = console.page.locator("tbody tr")
    expect(rows).to_have_count(2)
    console.page.get_by_label("Why unknown").select_option("Not compared")
    expect(rows).to_have_text([re.compile("Unknown personNot compared")])
    console.follow("Unknown person")
    console.sees(f"Nobody was named. {unknown['reason']}")
