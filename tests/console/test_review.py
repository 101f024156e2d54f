import re

from playwright.sync_api import expect

from tests.console.browser import assert_moves
from tests.console.site import HOSTILE, HOSTILE_ID, review_of, walk_past
from tests.site import items, ok, walk_of


def test_reviewing_a_sighting(console, http):
    earlier, sighting = (walk_past(http, "review", walk_of(1, take)) for take in (0, 1))
    console.sign_in(f"/sightings/{sighting['id']}")
    console.is_at(HOSTILE)
    console.sees("This is a candidate until a person confirms it.")
    for caption in ("This walk", HOSTILE):
        assert_moves(console.page.get_by_role("figure", name=caption))
    measured = ok(http.get(f"/sightings/{sighting['id']}/measurements"))["measurements"]
    expect(console.card("Measurements")).to_contain_text(f"{100 * measured['height_m']:.1f} cm")
    bars = console.card("Nearest subjects").get_by_role("meter")
    expect(bars).to_have_count(sum(len(each["cues"]) for each in sighting["candidates"]))

    console.card("Nearest subjects").get_by_role("radio").first.press("ArrowDown")
    second = sighting["candidates"][1]
    expect(console.page.get_by_role("figure", name=second["name"])).to_be_visible()

    console.press("Confirm")
    console.sees(f"A person confirmed that this is {HOSTILE}.")
    assert review_of(http, sighting) == ("confirmed", HOSTILE_ID)
    expect(console.button("Confirm")).to_be_focused()
    console.press("Wrong")
    console.choose("Person 2")
    console.press("Mark as wrong")
    console.is_at("Person 2")
    assert review_of(http, sighting) == ("wrong", "p2")
    console.sees("Corrected")
    expect(console.page.locator(".candidate.walker")).to_contain_text(["Person 2"])
    looks = [e["action"] for e in items(http, "/audit") if sighting["id"] in e["detail"].values()]
    # The test has read the measurements once too.
    assert (looks.count("replay"), looks.count("measure")) == (1, 2)

    console.press("Next to review")
    expect(console.page).to_have_url(re.compile(earlier["id"]))
    console.is_at(HOSTILE)
    console.follow("Open subject")
    expect(console.card("Timeline").get_by_role("table")).to_contain_text("review")
    expect(console.card("Record")).to_contain_text(HOSTILE * 2)


def test_confirming_records_the_name_that_was_shown(console, http):
    sighting = walk_past(http, "rematched", walk_of(2))
    before_the_rest_arrived = sighting | {"subject": "p3", "subject_name": "Person 3"}
    address = f"**/sightings/{sighting['id']}"
    console.page.route(address, lambda route: route.fulfill(json=before_the_rest_arrived), times=1)
    console.sign_in(f"/sightings/{sighting['id']}")
    console.is_at("Person 3")
    console.press("Confirm")
    console.sees("A person confirmed that this is")
    assert review_of(http, sighting) == ("wrong", "p3")
