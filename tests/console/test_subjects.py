import json
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
from playwright.sync_api import expect

from gaitway.recordings import to_json
from gaitway.walk import Walk
from tests.console.browser import assert_moves, console_at, figure_in
from tests.console.site import HOSTILE, review_of, wait_until_listed, walk_past
from tests.servers import wait_for
from tests.site import enroll, ok, path_of, walk_of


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
