import csv
import re

from playwright.sync_api import expect

from tests.console.site import (
    HOSTILE,
    HOSTILE_ID,
    wait_until_listed,
    walk_past,
)
from tests.site import walk_of


def test_filtering_and_exporting_sightings(console, http):
    named = walk_past(http, "listed", walk_of(1))
    walk_past(http, "listed", walk_of(41))
    wait_until_listed(http, "listed")
    console.sign_in("/sightings")
    console.page.get_by_label("Camera").select_option("listed")
    rows = console.page.locator("tbody tr")
    expect(rows).to_have_count(2)
    console.fill("Subject's id", HOSTILE_ID)
    expect(rows).to_have_text([re.compile(re.escape(HOSTILE))])
    console.page.reload()
    expect(rows).to_have_count(1)
    exported = csv.DictReader(console.download("Export CSV").splitlines())
    assert [row["id"] for row in exported] == [named["id"]]

    walk_past(http, "listed", walk_of(1, 1))
    console.press("Show new sightings")
    expect(rows).to_have_count(2)
    console.fill("Until", "2020-01-01T00:00")
    console.sees("No sighting fits")
    assert "until=2019-12-31T18%3A30" in console.page.url
    console.page.reload()
    expect(console.page.get_by_label("Until")).to_have_value("2020-01-01T00:00")
