import json
import re

import cv2
import numpy as np
from playwright.sync_api import expect

from gaitway.simulation.masks import with_masks
from gaitway.streams.batch import Setup
from tests.console.site import HOSTILE, review, walk_past
from tests.servers import wait_for
from tests.site import enroll, items, ok, walk_of

LABEL = f"Porch {HOSTILE}"
RED_JPEG = cv2.imencode(".jpg", np.full((64, 32, 3), (0, 0, 255), np.uint8))[1].tobytes()
FIRST_PIXEL = "canvas => [...canvas.getContext('2d').getImageData(0, 0, 1, 1).data]"


def come_in(http):
    walk = with_masks(walk_of(71, heading_deg=90))
    setup = Setup(label=LABEL, has_line=True, snapshots=True)
    return walk_past(http, "porch", walk, setup, (256, 2000, 256, 0), RED_JPEG)


def test_from_a_rule_to_an_alert_its_snapshot_and_a_camera_that_knows_them(console, http):
    enroll(http, "homer", 71, [], name="The Homecomer")
    console.sign_in("/subjects/homer")
    console.fill("Recorded by the camera", "study")
    console.drop(walk=walk_of(71, heading_deg=90))
    known = console.card("Cameras that know them").get_by_role("listitem")
    expect(known.first).to_have_text("study1 walk")
    review(http, come_in(http), "confirmed", "homer")
    wait_for(lambda: LABEL in [each["label"] for each in items(http, "/cameras")], "the label")

    console.go("/alerts/rules")
    console.press("New rule")
    console.fill("Name", HOSTILE)
    console.page.get_by_label("Tell me of").select_option("subject")
    for title, name in {"Subjects": "The Homecomer", "Cameras": LABEL}.items():
        console.dialog.locator("summary", has_text=title).press("Enter")
        console.dialog.get_by_role("checkbox", name=name).check()
    for direction, times in {"out": "0 times", "in": "1 time"}.items():
        console.page.get_by_label("In or out").select_option(direction)
        console.sees(f"It would have fired {times} in")
    console.page.get_by_label("Cool-down").select_option("0")
    console.close_dialog("Add the rule")
    row = console.page.get_by_role("row", name="The Homecomer")
    expect(row).to_contain_text(f"The Homecomer, coming in, at {LABEL}On1 time")

    seen = come_in(http)
    review(http, seen, "confirmed", "homer")
    expect(console.page.locator("#toasts")).to_contain_text(f"{HOSTILE}The Homecomer · {LABEL}")
    console.follow("Alerts 1 new")
    expect(row).to_contain_text(f"Confirmed{LABEL} · Came in")
    review(http, seen, "confirmed", "p2")
    expect(console.page.get_by_role("row", name="Person 2")).to_contain_text("Withdrawn")

    console.follow("Presence")
    expect(row).to_contain_text(re.compile(r"Porch.*ConfirmedCame in"))
    console.follow("The Homecomer")
    console.sees(f"No walk of The Homecomer is enrolled from {LABEL} yet.")
    console.press("Enlarge the snapshot")
    red, green, *_ = console.dialog.locator("canvas").evaluate(FIRST_PIXEL)
    assert red - green > 200
    console.close_dialog("Close")
    console.follow("Open subject")
    console.press(f"Add it: the sighting at {LABEL}")
    console.close_dialog("Close")
    expect(known.first).to_have_text(f"{LABEL}1 walk")

    console.go("/alerts/rules")
    console.press(f"Edit {HOSTILE}")
    console.fill("From", "22:00")
    console.press("Save")
    expect(console.dialog.get_by_role("alert")).to_have_text("Give both times, or neither.")
    console.fill("Until", "06:00")
    console.close_dialog("Save")
    expect(row).to_contain_text("from 22:00 to 06:00 in Asia/")

    [alert] = items(http, "/alerts")
    late = alert | {"late": True, "withdrawn": False, "corrected_at": None}
    resumed = f"event: alert\ndata: {json.dumps(late)}\n\n"
    console.page.route("**/events", lambda route: route.fulfill(body=resumed))
    console.page.reload()
    console.sees(f"Arrived late: {HOSTILE}")
    console.press(f"Delete {HOSTILE}")
    console.close_dialog("Delete the rule")
    console.sees("No rules yet")
    ok(http.delete("/subjects/homer"), 204)
