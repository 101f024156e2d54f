import json
import re
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
from playwright.sync_api import expect

from gaitway.recordings import to_json
from gaitway.skeleton.joints import Joint
from gaitway.skeleton.trackers import SkeletonModel
from gaitway.walk import Walk
from tests.console.browser import assert_moves, console_at, figure_in
from tests.console.site import HOSTILE, review_of, wait_until_listed, walk_past
from tests.servers import wait_for
from tests.site import enroll, items, ok, path_of, walk_of

LACKING_IN_COCO = [each for each in Joint if re.match("NECK|HAND|THUMB|FOOT", each.name)]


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
    console.press("Play")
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
    console.fill("Erase on: date", next_week)
    console.fill("Erase on: time", "12:00")
    expect(console.dialog).to_contain_text("This deletes the subject, with all their walks")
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
    console.page.get_by_label("Delete as many").check()
    expect(console.dialog).to_contain_text("This deletes up to 1 enrolled walk")
    console.page.get_by_label("Delete as many").uncheck()
    console.press("Refresh the enrolment")
    console.sees("The walk past visit is enrolled.")
    expect(walks).to_have_count(2)

    enroll(http, "visitor-again", 21, [2])
    console.press("Merge")
    console.choose("visitor-again")
    console.press("Merge")
    expect(walks).to_have_count(3)
    console.press("Delete walk 1. own")
    expect(console.dialog).to_contain_text("ownTowards the camera")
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


def test_a_walk_is_drawn_upright_whichever_axis_is_up_and_whichever_joints_it_has(
    browser, server, http
):
    body = walk_of(31).skeletons
    y_down, z_up = np.diag([1, -1, -1]), np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    turned = [
        replace(body, joints_m=body.joints_m @ turn + 5, floor=None) for turn in (y_down, z_up)
    ]
    # MediaPipe measures from the hips. Like it, COCO has no neck, nor has it hands and feet.
    centred, fewer = body.joints_m - body.joints_m[:, :1], body.joints_m.copy()
    centred[:, Joint.NECK] = fewer[:, LACKING_IN_COCO] = np.nan
    turned += [
        replace(body, model=SkeletonModel.MEDIAPIPE, joints_m=centred, floor=None),
        replace(body, model=SkeletonModel.COCO, joints_m=fewer, floor=None),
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


def test_a_stale_page_does_nothing_to_whoever_has_the_id_now(console, http):
    console.foresee("412")
    ok(http.post("/subjects", json={"id": "desk-7", "name": "Fay"}), 201)
    console.sign_in("/subjects/desk-7")
    console.is_at("Fay")
    ok(http.patch("/subjects/desk-7", json={"id": "fay"}))
    gus = ok(http.post("/subjects", json={"id": "desk-7", "name": "Gus"}), 201)

    console.drop(fays=walk_of(22))
    console.sees("fays was not enrolled. Nothing was done")
    console.press("Export")
    expect(console.page.locator("#toasts")).to_contain_text("Nothing was done")
    for opener, prepare, action in (
        ("Rename or edit", lambda: console.fill("Name", "Faye"), "Save"),
        ("Merge", lambda: console.choose("Fay"), "Merge"),
        ("Erase", lambda: console.fill("Type their id", "desk-7"), "Erase for good"),
    ):
        console.press(opener)
        prepare()
        console.press(action)
        expect(console.dialog).to_contain_text("Nothing was done")
        console.close_dialog("Cancel")
    assert ok(http.get("/subjects/desk-7")) == gus
    console.press("Show it as it is now")
    console.is_at("Gus")


def test_an_erase_date_is_never_set_or_cleared_silently(console, http):
    console.foresee("422")
    date = "2100-06-01T06:30:00Z"
    ok(http.post("/subjects", json={"id": "staff", "name": "Kim", "consent": "Form 1"}), 201)
    for guest in ("day-pass", "week-pass"):
        ok(http.post("/subjects", json={"id": guest, "consent": guest, "expires_at": date}), 201)
    console.sign_in("/subjects/staff")
    for guest, is_kept in {"day-pass": False, "week-pass": True}.items():
        console.press("Merge")
        console.fill("Search subjects", guest)
        console.choose(guest)
        expect(console.dialog).to_contain_text(re.compile("This deletes Kim, .* on 1 Jun 2100"))
        if not is_kept:
            console.page.get_by_label("Set no erase date").check()
            expect(console.dialog).not_to_contain_text("2100")
        console.close_dialog("Merge")
        expect(console.card("Record")).to_contain_text(re.compile(f"Form 1.*{guest}", re.S))
        assert ok(http.get("/subjects/staff"))["expires_at"] == (date if is_kept else None)

    for keys, words in {"010120277": "year of four digits", "01012020": "has passed"}.items():
        console.press("Rename or edit")
        console.type("Erase on: date", keys)
        console.press("Save")
        expect(console.dialog.locator(".date-time")).to_contain_text(words)
        console.close_dialog("Cancel")
    assert ok(http.get("/subjects/staff"))["expires_at"] == date


def test_an_enrolled_sighting_moves_and_comes_back_as_it_was(console, http):
    for subject in ("cy", "di"):
        ok(http.post("/subjects", json={"id": subject, "name": f"{subject.title()} Moss"}), 201)
    sighting = walk_past(http, "moved", walk_of(2, 2))
    console.sign_in(f"/sightings/{sighting['id']}")
    for name in ("Di Moss", "Cy Moss"):
        console.press("Enrol as…")
        console.fill("Search subjects", "moss")
        console.choose(name)
        if name == "Cy Moss":
            console.sees("This takes the walk away from Di Moss.")
        console.press("Enrol")
        console.sees(f"Enrolled as {name}")
        if name == "Di Moss":
            console.close_dialog("Close")
            console.is_at(name)
    assert items(http, "/subjects/di/walks") == []
    console.go("/subjects/cy")
    console.press("Delete walk 1. The walk past moved")
    console.sees("Its sighting gets back the review that it had before.")
    console.close_dialog("Delete the walk")
    assert review_of(http, sighting) == ("unreviewed", None)


def test_a_doubt_stays_on_a_subject_until_an_admin_settles_it(console, http):
    enroll(http, "mixed", 71, range(2))
    console.sign_in("/subjects/mixed")
    console.is_at("mixed")
    console.drop(somebody_else=walk_of(72))
    expect(console.button("These are all one person")).to_be_visible()
    console.follow("Subjects")
    console.follow("Show them")
    expect(console.page.locator("tbody tr").filter(has_text="mixed")).to_contain_text("In doubt")
    expect(console.page.get_by_role("row", name="Person 2")).to_have_count(0)

    console.follow("mixed")
    own, other = (console.page.get_by_role("group", name=f"Group {n}") for n in (1, 2))
    expect(own.get_by_role("listitem")).to_have_count(2)
    expect(other.get_by_role("listitem")).to_contain_text(["somebody_else"])
    assert figure_in(own) != figure_in(other)
    console.press("These are all one person")
    console.close_dialog("They are one person")
    expect(console.page.get_by_text("In doubt")).to_have_count(0)
    assert [walk["settled"] for walk in items(http, "/subjects/mixed/walks")] == [True] * 3
    ok(http.delete("/subjects/mixed"), 204)
