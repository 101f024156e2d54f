import re
from pkgutil import resolve_name

from playwright.sync_api import expect

from gaitway_cli.services import EVERYTHING
from tests.console.browser import console_at, figure_in
from tests.console.site import HOSTILE, walk_past
from tests.servers import serving, wait_for
from tests.site import items, ok, walk_of


def visitor_of(http, sighting):
    return ok(http.get(f"/sightings/{sighting['id']}"))["visitor"]


def each_alone(http, sightings):
    """Undoes the server's links, since their accuracy is not what is tested here."""
    wait_for(lambda: all(visitor_of(http, each) for each in sightings), "the links")
    for each in sightings:
        address = f"/visitors/{visitor_of(http, each)}"
        if ok(http.get(address))["sightings"] > 1:
            ok(http.post(f"{address}/split", json={"sightings": [each["id"]]}), 201)


def join(http, first, second):
    other, own = wait_for(lambda: visitor_of(http, second), "the link"), visitor_of(http, first)
    if other != own:
        ok(http.post(f"/visitors/{own}/join", json={"other": other}))


def title_of(http, sighting):
    return f"Visitor {visitor_of(http, sighting)[:6]}"


def test_a_new_site_is_set_up_by_naming_a_visitor(browser, embedded_settings):
    with (
        serving(embedded_settings, *map(resolve_name, EVERYTHING)) as http,
        console_at(browser, str(http.base_url), reduced_motion="reduce") as console,
    ):
        walks = {"door": walk_of(1), "hall": walk_of(1, 1), "yard": walk_of(2)}
        door, hall, yard = (walk_past(http, camera, walk) for camera, walk in walks.items())
        console.foresee("503")
        console.sign_in()
        console.follow("Name your visitors")
        console.sees("A visitor goes with their last sighting, after 24 hours.")
        console.press("Turn linking on")
        console.sees("Linking is on")
        each_alone(http, [door, hall, yard])

        console.go(f"/sightings/{door['id']}")
        console.is_at(title_of(http, door))
        console.press("Where else?")
        found = console.card("Where else was this person?").get_by_role("listitem")
        expect(found).to_contain_text([re.compile("^hall.*% likely"), re.compile("^yard")])
        found.first.get_by_role("button", name="Join the two visitors").press("Enter")
        expect(console.dialog).to_contain_text(title_of(http, hall))
        console.close_dialog("Join them")
        assert visitor_of(http, hall) == visitor_of(http, door)

        console.follow("Open visitor")
        console.press("Join")
        console.choose(title_of(http, yard))
        expect(console.dialog.locator("canvas")).to_have_count(2)
        console.close_dialog("Join them")
        way = console.card("Their way").get_by_role("listitem")
        expect(way).to_contain_text(["door", "hall", "yard"])
        console.page.get_by_label("Somebody else: yard").check()
        console.press("Split off")
        expect(way).to_have_count(2)

        console.follow("Visitors")
        regulars = console.page.locator(".tracks > li")
        expect(regulars).to_contain_text(["2 sightings at 2 cameras"])
        expect(regulars).to_have_count(1)
        figure_in(regulars)
        console.press(f"Name {title_of(http, door)}")
        console.dialog.get_by_label("Name").fill(HOSTILE)
        console.press("Enrol")
        console.sees("Note their consent")
        console.fill("Consent", "Signed form 14")
        join(http, door, walk_past(http, "door", walk_of(1, 3)))
        expect(regulars).to_contain_text(["3 sightings at 2 cameras"])
        console.foresee("412")
        console.press("Enrol")
        console.sees("changed meanwhile, to 3 sightings")
        console.press("Enrol")
        console.sees(f"Enrolled as {HOSTILE}")
        console.close_dialog("Close")
        [subject] = items(http, "/subjects")
        assert (subject["id"], subject["consent"]) == (
            "img-src-x-onerror-alert-1",
            "Signed form 14",
        )
        assert [each["camera"] for each in subject["cameras"]] == ["door", "hall"]

        console.follow("Show all visitors")
        console.follow("All walks")
        console.press("Erase")
        console.close_dialog("Erase for good")
        console.sees("Nobody has come twice yet")
        assert http.get(f"/sightings/{yard['id']}").status_code == 404

        console.follow("Sightings")
        console.follow("Search by file")
        console.drop(walk=walk_of(1, 2))
        expect(found).to_contain_text([HOSTILE, HOSTILE])
