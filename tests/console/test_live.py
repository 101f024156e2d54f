import json
import re
from contextlib import closing
from datetime import datetime, timedelta
from email.utils import format_datetime

from playwright.sync_api import expect

from gaitway.simulation.masks import with_masks
from gaitway.walk import Walk
from tests.cable import Cable
from tests.console.browser import assert_moves, assert_whole, console_at
from tests.console.site import HOSTILE, wait_until_listed, walk_past, walking
from tests.site import walk_of


def test_live_shows_skeletons_masks_and_sightings_and_outlasts_an_outage(browser, server, http):
    with (
        closing(Cable(server.port)) as cable,
        console_at(browser, f"http://127.0.0.1:{cable.port}") as console,
    ):
        console.sign_in()
        console.is_at("Live")
        feed = console.card("Latest sightings")
        with walking(server.url, "bones", walk_of(1)):
            assert_moves(console.card("Camera bones"))
            expect(feed.get_by_role("link", name=f"{HOSTILE} bones").first).to_be_visible()
        expect(console.card("Camera bones")).to_contain_text("Nobody in view")

        console.foresee("net::ERR_")
        with cable.cut():
            console.sees("The connection is lost")
            walk_past(http, "meanwhile", walk_of(2))
        # Sooner than the list is fetched anew: it must come from the resumed stream.
        expect(feed.get_by_role("link", name="meanwhile")).to_have_count(1, timeout=30_000)
        expect(console.page.get_by_text("The connection is lost")).to_have_count(0)
        outline = Walk(masks=with_masks(walk_of(3, 20, heading_deg=90)).masks)
        with walking(server.url, "a-video", outline):
            assert_moves(console.card("Camera a-video"))

        with cable.cut():
            console.go("/subjects")
            console.sees("Gaitway cannot be reached.")
        console.sees("Person 2")


def test_a_tile_names_only_who_has_just_passed(console, http):
    old, new = (walk_past(http, camera, walk_of(2)) for camera in ("gate-2", "gate-10"))
    wait_until_listed(http, "gate-10")
    an_hour_on = datetime.fromisoformat(old["ended_at"]) + timedelta(hours=1)
    new["ended_at"] = an_hour_on.isoformat()
    missed = [
        ("sighting", old),
        ("sighting", new),
        ("review", new | {"review": "wrong", "who": None}),
    ]
    resumed = {
        "body": "".join(f"event: {kind}\ndata: {json.dumps(data)}\n\n" for kind, data in missed),
        "headers": {"Date": format_datetime(an_hour_on, usegmt=True)},
    }
    console.page.route("**/events", lambda route: route.fulfill(**resumed))
    console.sign_in()
    expect(console.card("Camera gate-10")).to_contain_text("Not Person 2")
    assert "Person 2" not in console.card("Camera gate-2").text_content()
    expect(console.page.get_by_role("heading", name="gate-")).to_have_text(["gate-2", "gate-10"])
    for width in (1280, 340):
        console.page.set_viewport_size({"width": width, "height": 800})
        for text in ("Just passed", "Not Person 2"):
            assert_whole(console.card("Camera gate-10").get_by_text(text))


def test_a_phone_shows_whole_rows_and_a_way_out_of_the_wall(browser, server, http):
    walk_past(http, "phone", walk_of(2))
    with console_at(browser, server.url, viewport={"width": 390, "height": 800}) as console:
        console.sign_in("/?wall=yes")
        console.press("Wall screen")
        console.follow("Sightings")
        expect(console.page.locator("tbody tr").first.locator("td").last).to_be_in_viewport(ratio=1)
        for width in (390, 1280):
            console.page.set_viewport_size({"width": width, "height": 800})
            for label in ("From: date", "From: time", "Until: date", "Until: time"):
                assert_whole(console.page.get_by_label(label))


def test_a_wall_keeps_its_last_data_and_says_since_when(console, http):
    walk_past(http, "stale", walk_of(2))
    wait_until_listed(http, "stale")
    console.page.clock.install()
    console.sign_in()
    feed, tile = console.card("Latest sightings"), console.card("Camera stale")
    expect(feed).to_contain_text("Person 2stale")
    expect(tile).to_contain_text("Online")

    console.foresee("net::ERR_")
    console.page.route(re.compile(r"/(sightings|cameras|model)\b"), lambda route: route.abort())
    console.page.clock.fast_forward("01:01")
    for part in (feed, tile, console.page.locator(".traffic")):
        expect(part).to_contain_text(re.compile(r"No fresh data since .*\d\d:\d\d"))
    expect(feed).to_contain_text("Person 2stale")
    expect(tile).to_contain_text("Status unknown")

    console.page.unroute_all()
    expect(console.page.get_by_text("No fresh data")).to_have_count(0)


def test_late_sightings_take_their_place_in_time_and_are_marked(console, http):
    older, newer = (walk_past(http, "order", walk_of(person)) for person in (2, 3))
    late = older | {"id": "late", "late": True, "camera": "cut-off"}
    late["started_at"] = _between(older, newer)
    resumed = f"event: sighting\ndata: {json.dumps(late)}\n\n"
    console.page.route("**/events", lambda route: route.fulfill(body=resumed))
    console.sign_in()
    rows = console.card("Latest sightings").get_by_role("listitem")
    places = rows.filter(has_text=re.compile("order|cut-off"))
    expect(places).to_contain_text(["Person 3order", "Person 2cut-off", "Person 2order"])
    assert_whole(places.nth(1).get_by_text("Arrived late"))


def _between(*sightings):
    first, second = (datetime.fromisoformat(each["started_at"]) for each in sightings)
    return (first + (second - first) / 2).isoformat()
