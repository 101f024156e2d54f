import re

from playwright.sync_api import expect

from tests.console.browser import assert_moves
from tests.console.site import HOSTILE, HOSTILE_ID, review, review_of, settings_changed, walk_past
from tests.site import items, ok, walk_of


def test_reviewing_a_sighting(console, http):
    console.page.emulate_media(reduced_motion="no-preference")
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
    caption = second["name"] or second["subject"]
    expect(console.page.get_by_role("figure", name=caption)).to_be_visible()

    console.card("Nearest subjects").get_by_role("radio").first.press("Space")
    console.press(f"Confirm {HOSTILE}")
    console.sees(f"A person confirmed that this is {HOSTILE}.")
    assert review_of(http, sighting) == ("confirmed", HOSTILE_ID)
    expect(console.button(f"Confirm {HOSTILE}")).to_be_focused()
    console.press("Wrong")
    console.choose("Person 2")
    # An event that arrives before the answer redraws the bar behind the dialog, as this does.
    console.page.locator(".review-bar").evaluate("bar => bar.replaceWith(bar.cloneNode(true))")
    console.press("Save the review")
    console.is_at("Person 2")
    assert review_of(http, sighting) == ("wrong", "p2")
    console.sees("Corrected")
    expect(console.button("Wrong")).to_be_focused()
    expect(console.page.locator(".candidate.walker")).to_contain_text(["Person 2"])
    expect(console.page.get_by_role("figure", name="Person 2")).to_be_visible()
    expect(console.page.get_by_role("figure", name=HOSTILE)).to_have_count(0)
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
    before_the_rest_arrived = sighting | {
        "who": sighting["who"] | {"subject": "p3", "name": "Person 3"}
    }
    address = f"**/sightings/{sighting['id']}"
    console.page.route(address, lambda route: route.fulfill(json=before_the_rest_arrived), times=1)
    console.sign_in(f"/sightings/{sighting['id']}")
    console.is_at("Person 3")
    console.press("Confirm Person 3")
    console.sees("A person confirmed that this is")
    assert review_of(http, sighting) == ("wrong", "p3")


def test_a_correction_is_kept_until_a_person_changes_it(console, http):
    sighting = walk_past(http, "corrected", walk_of(2))
    console.sign_in(f"/sightings/{sighting['id']}")
    console.card("Nearest subjects").get_by_text("Person 3").click()
    console.press("Confirm Person 3")
    console.is_at("Person 3")
    assert review_of(http, sighting) == ("wrong", "p3")

    console.page.reload()
    with console.page.expect_response("**/review"):
        console.press("Confirm Person 3")
    assert review_of(http, sighting) == ("wrong", "p3")
    console.page.reload()
    console.press("Wrong")
    expect(console.dialog.get_by_role("radio", name="Person 3")).to_be_checked()
    console.close_dialog("Save the review")
    assert review_of(http, sighting) == ("wrong", "p3")

    console.press("Undo the review")
    console.is_at("Person 2")
    assert review_of(http, sighting) == ("unreviewed", None)


def test_a_review_never_replaces_a_colleagues_unseen(console, http):
    console.foresee("412")
    sighting = walk_past(http, "colleague", walk_of(2))
    console.sign_in(f"/sightings/{sighting['id']}")
    console.press("Wrong")
    console.choose("Person 4")
    review(http, sighting, "confirmed", "p3")
    console.press("Save the review")
    expect(console.dialog).to_contain_text("Nothing was done")
    assert review_of(http, sighting) == ("wrong", "p3")
    console.close_dialog("Show it as it is now")
    console.is_at("Person 3")


def test_an_unknown_can_be_called_a_stranger(console, http):
    sighting = walk_past(http, "strangers", walk_of(42))
    console.sign_in(f"/sightings/{sighting['id']}")
    console.press("A stranger")
    console.is_at("A stranger")
    assert review_of(http, sighting) == ("wrong", None)
    console.sees("No subject is chosen.")


def test_a_review_that_deletes_says_so_first(console, http):
    console.foresee("409")
    sighting = walk_past(http, "deleted", walk_of(2))
    console.sign_in(f"/sightings/{sighting['id']}")
    console.press("Wrong")
    expect(console.dialog).to_contain_text("This deletes the sighting, as a passer-by's, on ")
    console.close_dialog("Cancel")
    with settings_changed(http, passers_by_hours=0):
        console.press("Wrong")
        console.press("Save the review")
        expect(console.dialog).to_contain_text("Review and delete?")
        assert review_of(http, sighting) == ("unreviewed", None)
        console.close_dialog("Review and delete")
        assert review_of(http, sighting) == ("wrong", None)
    expect(console.button("Next to review")).to_be_visible()


def test_back_and_next_keep_the_filters_and_the_place(console, http):
    third = walk_past(http, "queue", walk_of(4))
    walk_past(http, "other-queue", walk_of(4))
    second, _ = (walk_past(http, "queue", walk_of(person)) for person in (3, 2))
    # With one row to a page, the place lies beyond the first page.
    console.page.route(
        "**/sightings?*limit=50",
        lambda route: route.continue_(url=route.request.url.replace("limit=50", "limit=1")),
    )
    console.sign_in("/sightings?camera=queue&review=unreviewed")
    console.press("Show more")
    console.follow("Person 3")
    console.page.go_back()
    expect(console.page.get_by_role("link", name="Person 3")).to_be_focused()
    console.follow("Person 3")
    console.press("Confirm Person 3")
    console.sees("A person confirmed")
    console.press("Next to review")
    expect(console.page).to_have_url(re.compile(f"{third['id']}.*camera=queue"))
    console.is_at("Person 4")
    console.page.locator("a.back").click()
    expect(console.page.get_by_role("link", name="Person 4")).to_be_focused()
    expect(console.page.get_by_label("Camera")).to_have_value("queue")
    expect(console.page.locator("tbody tr")).to_contain_text(["Person 2", "Person 4"])
    assert review_of(http, second) == ("confirmed", "p3")
