"""The tests share one `gaitway up`, so each has its own cameras and changes only its own people.

A walk that must be recognised is one that was enrolled: accuracy is not what is tested here.
"""

import csv
import json
import re
import socket
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from email.utils import format_datetime
from pkgutil import resolve_name
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

from gaitway.recordings import to_json
from gaitway.simulation.masks import with_masks
from gaitway.walk import Walk
from gaitway_cli.services import EVERYTHING
from tests.cable import Cable
from tests.console.browser import Console, assert_moves, chromium, figure_in, walk_past, walking
from tests.servers import ADMIN_KEY, Gaitway, serving, wait_for
from tests.site import enroll, items, ok, path_of, walk_of

HOSTILE = "<img src=x onerror=alert(1)>"
HOSTILE_ID = f"{HOSTILE} 100% #?&"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    # These cameras send no heartbeats.
    with Gaitway("up", data_dir=tmp_path_factory.mktemp("data"), camera_offline_s=600) as server:
        enroll(server.http, HOSTILE_ID, 1, range(3), name=HOSTILE, attributes={HOSTILE: HOSTILE})
        for person in (2, 3, 4):
            enroll(server.http, f"p{person}", person, range(3), name=f"Person {person}")
        wait_for(lambda: not ok(server.http.get("/model"))["pending"], "the fit")
        yield server


@pytest.fixture
def http(server):
    return server.http


@contextmanager
def console_at(browser, url, **options):
    with browser.new_context(locale="en-GB", timezone_id="Asia/Kolkata", **options) as context:
        console = Console(context, url)
        yield console
        assert console.page.locator("img[src=x]").count() == 0
        assert console.unforeseen_faults() == []


@pytest.fixture
def console(browser, server):
    with console_at(browser, server.url) as console:
        yield console


def key_for(http, role):
    return ok(http.post("/keys", json={"role": role, "name": "desk"}), 201)


def wait_until_listed(http, camera):
    """A camera's health is stored every few seconds, so its first sighting may come sooner."""
    wait_for(lambda: camera in [each["name"] for each in items(http, "/cameras")])


def review_of(http, sighting):
    now = ok(http.get(f"/sightings/{sighting['id']}"))
    return now["review"], now["reviewed_subject"]


def test_signing_in_and_out(console, http):
    console.foresee("401")
    console.sign_in(key="not-a-real-key")
    console.sees("This key is unknown or has been revoked.")
    console.sign_in(key=key_for(http, "camera")["key"])
    console.sees("That is a camera's key.")

    console.sign_in("/subjects")
    console.is_at("Subjects")
    console.page.reload()
    console.is_at("Subjects")
    assert ADMIN_KEY not in console.page.url + console.page.evaluate("JSON.stringify(localStorage)")
    console.press("Sign out")
    console.is_at("Sign in")
    assert ADMIN_KEY not in console.page.evaluate("JSON.stringify(sessionStorage)")

    issued = key_for(http, "operator")
    console.page.get_by_label("Stay signed in").check()
    console.sign_in("/subjects", issued["key"])
    console.is_at("Subjects")
    assert issued["key"] in console.page.evaluate("JSON.stringify(localStorage)")
    ok(http.delete(f"/keys/{issued['id']}"), 204)
    console.go("/sightings")
    console.sees("That key no longer works.")
    assert issued["key"] not in console.page.evaluate("JSON.stringify(localStorage)")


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


def test_late_answers_neither_spoil_a_page_nor_go_unheard(console, http):
    console.foresee("409|422")
    sighting, _ = (walk_past(http, "slow", walk_of(4, take)) for take in (0, 1))
    for subject in ("gone-1", "gone-2"):
        ok(http.post("/subjects", json={"id": subject}), 201)
    console.sign_in(f"/sightings/{sighting['id']}")
    console.is_at("Person 4")
    address = f"**/sightings/{sighting['id']}"
    with (
        console.delaying(address, lambda: http.delete("/subjects/gone-1")),
        console.page.expect_response(address),
    ):
        http.delete("/subjects/gone-2")
    expect(console.button("Confirm")).to_be_visible()

    with console.delaying("**/sightings?*", lambda: console.press("Next to review")):
        console.go("/subjects/p4")
        console.sees("Enrol walks")
    expect(console.page).to_have_url(re.compile("/subjects/p4$"))

    console.page.get_by_label("Drop recordings").focus()
    with console.page.expect_request("**/frames"):
        console.drop(again=walk_of(4))
    expect(console.page.get_by_label("Drop recordings")).to_be_focused()
    with console.delaying("**/p4/walks", lambda: console.drop(letter="no walk at all")):
        console.go("/subjects")
        console.is_at("Subjects")
    console.sees("letter was not enrolled.")

    console.press("Add a subject")
    console.fill("Id", "p2")
    with console.delaying("**/subjects", lambda: console.press("Add subject")):
        console.press("Cancel")
        expect(console.page.locator("dialog")).to_have_count(0)
    expect(console.page.get_by_role("alert").filter(has_text="p2")).to_be_visible()


def test_a_late_answer_does_not_take_the_user_from_another_page(console, http):
    def leave_while_waiting(address, button):
        with console.delaying(address, lambda: console.press(button)):
            console.go("/match")
            console.is_at("Match a file")
        expect(console.page).to_have_url(re.compile("/match$"))

    console.sign_in("/subjects")
    console.press("Add a subject")
    console.fill("Id", "hasty")
    leave_while_waiting("**/subjects", "Add subject")

    console.go("/subjects/hasty")
    console.press("Rename or edit")
    console.fill("Id", "hastier")
    leave_while_waiting("**/subjects/hasty", "Save")

    console.go("/subjects/hastier")
    console.press("Erase")
    console.fill("Type their id", "hastier")
    leave_while_waiting("**/subjects/hastier", "Erase for good")
    assert http.get("/subjects/hastier").status_code == 404


def test_a_tile_names_only_who_has_just_passed(console, http):
    old, new = (walk_past(http, camera, walk_of(2)) for camera in ("gate-2", "gate-10"))
    wait_until_listed(http, "gate-10")
    an_hour_on = datetime.fromisoformat(old["ended_at"]) + timedelta(hours=1)
    new["ended_at"] = an_hour_on.isoformat()
    missed = [("sighting", old), ("sighting", new), ("review", new | {"review": "wrong"})]
    resumed = {
        "body": "".join(f"event: {kind}\ndata: {json.dumps(data)}\n\n" for kind, data in missed),
        "headers": {"Date": format_datetime(an_hour_on, usegmt=True)},
    }
    console.page.route("**/events", lambda route: route.fulfill(**resumed))
    console.sign_in()
    expect(console.card("Camera gate-10")).to_contain_text("Not Person 2")
    assert "Person 2" not in console.card("Camera gate-2").text_content()
    expect(console.page.get_by_role("heading", name="gate-")).to_have_text(["gate-2", "gate-10"])
    # A tile that is too narrow for the name keeps its health.
    console.page.set_viewport_size({"width": 340, "height": 800})
    expect(console.card("Camera gate-10").get_by_text("1 walk")).to_be_visible()


def test_a_phone_shows_whole_rows_and_a_way_out_of_the_wall(browser, server, http):
    walk_past(http, "phone", walk_of(2))
    with console_at(browser, server.url, viewport={"width": 390, "height": 800}) as console:
        console.sign_in("/?wall=yes")
        console.press("Wall screen")
        console.follow("Sightings")
        expect(console.page.locator("tbody tr").first.locator("td").last).to_be_in_viewport(ratio=1)


def test_enrolling_a_stranger_from_a_sighting_and_then_at_a_camera(console, http):
    sighting = walk_past(http, "door", walk_of(11, 0))
    console.sign_in(f"/sightings/{sighting['id']}")
    console.is_at("Unknown person")
    a_pageful = [f"a-newcomer-{number}" for number in range(20)]
    for subject in a_pageful:
        ok(http.post("/subjects", json={"id": subject}), 201)
    console.press("Enrol as…")
    console.press("New subject")
    console.fill("Id", "newcomer")
    console.press("Add subject")
    expect(console.page.get_by_role("radio", name="newcomer", exact=True)).to_be_checked()
    console.press("Enrol")
    console.sees("Enrol a walk away from the camera.")
    assert review_of(http, sighting) == ("confirmed", "newcomer")
    for subject in a_pageful:
        ok(http.delete(path_of(subject)), 204)

    walk_past(http, "door", walk_of(12, 0))
    wait_until_listed(http, "door")
    console.go("/subjects/newcomer")
    console.follow("Walk past a camera now")
    console.page.get_by_label("Watch").select_option("door")
    walk_past(http, "elsewhere", walk_of(3))
    walk_past(http, "door", walk_of(2))
    wanted = walk_past(http, "door", walk_of(11, 1, heading_deg=180))
    tracks = console.card("Captured walks").get_by_role("listitem")
    expect(tracks).to_contain_text(["This looks like Person 2.", "Away from the camera"])
    expect(tracks).to_have_count(2)
    assert_moves(tracks.last)
    tracks.last.get_by_role("button", name="Enrol this walk").click()
    expect(tracks.last).to_contain_text("is enrolled")
    assert review_of(http, wanted) == ("confirmed", "newcomer")
    expect(console.card("Camera")).not_to_contain_text("away from the camera")


def test_a_subject_from_adding_to_erasing(console, http):
    console.foresee("404|409|422")
    console.sign_in("/subjects")
    console.press("Add a subject")
    console.fill("Name", "Visitor")
    console.fill("Id", "p2")
    console.fill("Consent", HOSTILE)
    next_week = f"{datetime.now().astimezone() + timedelta(days=7):%Y-%m-%d}"
    console.fill("Erase on", f"{next_week}T12:00")
    console.press("Add subject")
    expect(console.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("p2")
    console.fill("Id", "visitor")
    console.press("Add subject")
    console.sees("will be erased on")
    assert ok(http.get("/subjects/visitor"))["expires_at"] == f"{next_week}T06:30:00Z"

    console.drop(**{HOSTILE: "no walk at all", "own": walk_of(21), "other": walk_of(2)})
    console.sees(f"{HOSTILE} was not enrolled.")
    console.sees("It looks like p2.")
    walks = console.card("Enrolled walks").get_by_role("listitem")
    expect(walks).to_have_count(2)
    console.press("Remove it")
    expect(walks).to_have_count(1)
    expect(console.card("What the enrolment lacks")).to_contain_text("Enrol 2 more")

    seen = walk_past(http, "visit", walk_of(21, 1))
    confirmed = {"decision": "confirmed", "subject": "visitor"}
    ok(http.post(f"/sightings/{seen['id']}/review", json=confirmed))
    console.press("Refresh from sightings")
    console.press("Refresh the enrolment")
    expect(walks).to_have_count(2)

    enroll(http, "visitor-again", 21, [2])
    console.press("Merge")
    console.choose("visitor-again")
    console.press("Merge")
    expect(walks).to_have_count(3)
    console.press("Delete walk 1")
    console.press("Delete the walk")
    expect(walks).to_have_count(2)

    console.press("Rename or edit")
    console.fill("Name", "Guest")
    console.fill("Id", "guest #1")
    console.press("Save")
    console.is_at("Guest")
    export = json.loads(console.download("Export"))
    assert (export["subject"]["consent"], len(export["walks"])) == (HOSTILE, 2)

    console.press("Erase")
    console.fill("Type their id", "guest")
    console.press("Erase for good")
    console.sees("That is not this subject's id.")
    console.fill("Type their id", "guest #1")
    console.press("Erase for good")
    console.is_at("Subjects")
    assert http.get(path_of("guest #1")).status_code == 404
    console.fill("Search by name or id", "onerror")
    expect(console.page.get_by_role("row")).to_contain_text(["Subject", HOSTILE])
    expect(console.page.get_by_role("row")).to_have_count(2)


def test_a_walk_is_drawn_upright_whichever_axis_is_up(browser, server, http):
    body = walk_of(31).skeletons
    y_down, z_up = np.diag([1, -1, -1]), np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    turned = [
        replace(body, joints_m=body.joints_m @ turn + 5, floor=None) for turn in (y_down, z_up)
    ]
    boxes = []
    # With reduced motion, a replay waits at its first frame.
    with console_at(browser, server.url, reduced_motion="reduce") as console:
        console.sign_in()
        for number, skeletons in enumerate([body, *turned]):
            ok(http.post("/subjects", json={"id": f"turned-{number}"}), 201)
            ok(http.post(f"/subjects/turned-{number}/walks", content=to_json(Walk(skeletons))), 201)
            console.go(f"/subjects/turned-{number}")
            console.is_at(f"turned-{number}")
            boxes.append(figure_in(console.card("Enrolled walks")))
        console.page.get_by_text("Front", exact=True).click()
        wait_for(lambda: figure_in(console.card("Enrolled walks")) != boxes[-1], "it to turn")
    left, top, right, bottom = boxes[0]
    assert bottom - top > max(0.5, 1.5 * (right - left))
    assert np.allclose(boxes, boxes[0], atol=0.04)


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


def test_matching_a_file(console):
    console.foresee("422")
    console.sign_in("/match")
    file = {"name": "walk.json", "mimeType": "text/plain", "buffer": to_json(walk_of(1))}
    console.page.get_by_label("Drop a recording").set_input_files(file)
    expect(console.page.get_by_role("heading", name=HOSTILE)).to_be_visible()
    console.page.get_by_text("Options").click()
    console.fill("Only check against", "p2")
    console.page.keyboard.press("Tab")
    console.sees("Not recognised as p2")
    console.drop(short=walk_of(1, duration_s=0.2))
    console.sees("Unusable walk")
    console.drop(letter="no walk at all")
    expect(console.page.get_by_role("alert")).to_be_visible()


def test_a_result_does_not_outlast_a_subject_in_it(console, http):
    console.foresee("404")
    enroll(http, "leaver", 51, [0], name="The Leaver")
    ok(http.post("/subjects", json={"id": "bystander"}), 201)
    console.sign_in("/match")
    console.drop(walk=walk_of(51))
    expect(console.card("Nearest subjects")).to_contain_text("The Leaver")
    with console.page.expect_response("**/subjects/leaver"):
        ok(http.delete("/subjects/bystander"), 204)
    expect(console.card("Nearest subjects")).to_contain_text("The Leaver")
    ok(http.delete("/subjects/leaver"), 204)
    console.sees("Match the file again.")
    expect(console.page.get_by_text("The Leaver")).to_have_count(0)


@pytest.mark.parametrize("role", ["viewer", "operator"])
def test_a_key_is_offered_only_what_it_may_do(console, http, role):
    """A request that the role may not make would be a fault of the tab."""
    sighting = walk_past(http, role, walk_of(1))
    is_operator = role == "operator"
    console.sign_in(key=key_for(http, role)["key"])
    pages = ["Live", "Sightings", *["Subjects", "Match a file"] * is_operator, "Settings"]
    expect(console.page.get_by_role("navigation").get_by_role("link")).to_have_text(pages)
    console.press(f"About {role}")
    console.follow("Its sightings")
    console.follow(HOSTILE)
    expect(console.card("Nearest subjects")).to_contain_text(HOSTILE)
    expect(console.page).to_have_url(re.compile(sighting["id"]))
    expect(console.button("Confirm")).to_have_count(int(is_operator))
    expect(console.button("Enrol as…")).to_have_count(0)
    console.go(f"/subjects/{quote(HOSTILE_ID)}")
    console.sees("Enrolled walks" if is_operator else "Not for this key")
    expect(console.page.get_by_role("button", name=re.compile("Erase|Delete"))).to_have_count(0)
    console.go("/settings")
    console.sees("What it costs on Kinect v2")
    expect(console.button("Save")).to_have_count(0)
    expect(console.page.get_by_role("link", name="Keys")).to_have_count(0)


def test_a_new_site_says_what_to_do_and_its_settings_can_be_changed(browser, embedded_settings):
    with (
        serving(embedded_settings, *map(resolve_name, EVERYTHING)) as http,
        console_at(browser, str(http.base_url)) as console,
        socket.create_server(("127.0.0.1", 0)) as receiver,
    ):
        console.sign_in()
        console.sees("No cameras yet")
        console.sees("Nobody yet")
        key_for(http, "camera")
        expect(console.card("Camera desk")).to_contain_text("has never sent anything")
        for page, words in {"Sightings": "No sightings yet", "Subjects": "No subjects yet"}.items():
            console.follow(page)
            console.sees(words)

        console.follow("Settings")
        console.page.get_by_role("slider").press("ArrowLeft")
        console.sees("1 in 200")
        console.press("Save")
        console.sees("Saved.")
        console.follow("Retention")
        console.fill("Sightings of passers-by", "0")
        console.press("Save")
        console.press("Save and delete")
        # The dialog stays open until its request is answered, and meanwhile no link takes a key.
        expect(console.page.get_by_role("dialog")).to_have_count(0)
        assert ok(http.get("/settings"))["passers_by_hours"] == 0
        assert ok(http.get("/settings"))["false_alarm_rate"] == 0.005

        console.follow("Keys")
        console.press("New key")
        console.fill("Name", HOSTILE)
        console.choose("Operator")
        console.press("Make the key")
        secret = console.page.get_by_role("textbox", name="Secret")
        as_new = {"Authorization": f"Bearer {secret.input_value()}"}
        assert ok(http.get("/me", headers=as_new))["role"] == "operator"
        console.page.keyboard.press("Escape")
        console.page.get_by_role("row", name=HOSTILE).get_by_role("button").click()
        console.press("Revoke the key")
        expect(console.page.get_by_role("row", name=HOSTILE)).to_have_count(0)
        assert http.get("/me", headers=as_new).status_code == 401

        console.follow("Webhooks")
        console.press("New webhook")
        console.fill("Address", f"http://127.0.0.1:{receiver.getsockname()[1]}/hook")
        console.page.get_by_role("checkbox", name="Sighting").uncheck()
        console.press("Add the webhook")
        expect(secret).to_have_value(re.compile("^whsec_"))
        (webhook,) = items(http, "/webhooks")
        assert "sighting" not in webhook["events"]
        console.press("Close")
        console.press("Delete")
        console.press("Delete the webhook")
        console.sees("No webhooks")

        for number in range(50):
            ok(http.post("/subjects", json={"id": str(number)}), 201)
        console.follow("Audit log")
        console.press("Show more")
        expect(console.page.get_by_role("cell", name="Revoked a key")).to_be_visible()
        console.page.get_by_label("Action").select_option("change-settings")
        expect(console.page.locator("tbody tr")).to_have_count(2)
