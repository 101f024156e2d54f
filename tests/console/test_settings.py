import re
import socket
from pkgutil import resolve_name

from playwright.sync_api import expect

from gaitway_cli.services import EVERYTHING
from tests.console.browser import console_at
from tests.console.site import HOSTILE, key_for, settings_changed
from tests.servers import serving
from tests.site import items, ok


def test_a_new_site_says_what_to_do_and_its_settings_can_be_changed(browser, embedded_settings):
    with (
        serving(embedded_settings, *map(resolve_name, EVERYTHING)) as http,
        console_at(browser, str(http.base_url)) as console,
        socket.create_server(("127.0.0.1", 0)) as receiver,
    ):
        console.sign_in()
        console.sees("No cameras yet")
        console.sees("Nobody yet")
        key_for(http, "camera", camera="desk")
        expect(console.card("Camera desk")).to_contain_text("has never sent anything")
        for page, words in {"Sightings": "No sightings yet", "Subjects": "No subjects yet"}.items():
            console.follow(page)
            console.sees(words)

        console.follow("Settings")
        console.page.get_by_role("slider").press("ArrowLeft")
        console.sees("1 in 200")
        console.press("Save")
        console.sees("Saved.")
        console.follow("Privacy")
        console.fill("Frames of live walks", "0")
        console.fill("Sightings of passers-by", "0")
        console.press("Save")
        console.sees("This deletes all sightings of passers-by now")
        console.close_dialog("Save and delete")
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
        console.fill("Address", f"http://door:hunter2@127.0.0.1:{receiver.getsockname()[1]}/hook")
        console.page.get_by_role("checkbox", name="Sighting").uncheck()
        console.dialog.locator("summary", has_text="Cameras").click()
        console.page.get_by_role("checkbox", name="desk").check()
        console.press("Add the webhook")
        expect(secret).to_have_value(re.compile("^whsec_"))
        (webhook,) = items(http, "/webhooks")
        assert "sighting" not in webhook["events"]
        assert (webhook["cameras"], webhook["subjects"]) == (["desk"], None)
        console.press("Close")
        console.sees("Not yet tried")
        assert "hunter2" not in console.page.content()
        receiver.close()
        ok(http.post("/subjects", json={"id": "gone"}), 201)
        ok(http.delete("/subjects/gone"), 204)
        console.sees("Failing")
        console.press(f"Delete {webhook['name']}")
        console.press("Delete the webhook")
        console.sees("No webhooks")

        for number in range(50):
            ok(http.post("/subjects", json={"id": str(number)}), 201)
        console.follow("Audit log")
        console.press("Show more")
        expect(console.page.get_by_role("cell", name="Revoked a key")).to_be_visible()
        console.sees(f"Key {HOSTILE}")
        console.sees("Webhook 127.0.0.1")
        expect(console.page.get_by_role("option", name=f"{HOSTILE} (revoked")).to_have_count(1)
        console.page.get_by_label("Action").select_option("change-settings")
        expect(console.page.locator("tbody tr")).to_have_count(2)
        console.go("/subjects/0/capture")
        console.sees("This site keeps no frames")


def test_saving_retention_never_undoes_a_colleagues_change(console, http):
    console.foresee("412")
    console.sign_in("/settings/retention")
    console.fill("Frames of live walks", "48")
    with settings_changed(http, sightings_days=365):
        console.press("Save")
        console.press("Show it as it is now")
        expect(console.page.get_by_label("Sightings of subjects")).to_have_value("365")
        console.fill("Frames of live walks", "48")
        console.press("Save")
        console.sees("Saved.")
        saved = ok(http.get("/settings"))
        assert (saved["frames_hours"], saved["sightings_days"]) == (48, 365)


def test_a_form_says_what_is_wrong_beside_the_field(console, http):
    console.foresee("409|422")
    key_for(http, "viewer", name="taken")
    console.sign_in("/settings/keys")
    console.press("New key")
    console.choose("Camera Only")
    for name, words in {" ": "Give the key a name.", "front door": "only letters, digits"}.items():
        console.fill("Name", name)
        console.press("Make the key")
        expect(console.dialog.locator(".field").get_by_role("alert")).to_contain_text(words)
    expect(console.page.get_by_label("Camera's name")).to_be_focused()
    console.fill("Name", "Taken")
    console.press("Make the key")
    expect(console.dialog.get_by_role("alert")).to_contain_text(re.compile("taken", re.I))

    console.go("/settings/retention")
    console.fill("Sightings of subjects", "99999")
    console.press("Save")
    console.sees("It must be less than or equal to 3650.")


def test_the_audit_log_names_subjects_and_takes_the_ids_that_it_shows(console, http):
    for subject in ("audited", "duplicate"):
        kept = ok(http.post("/subjects", json={"id": subject, "name": subject.title()}), 201)
    ok(http.post("/subjects/duplicate/merge", json={"other": "audited"}))
    console.sign_in("/subjects/duplicate")
    console.follow("Audit log")
    rows = console.page.locator("tbody tr")
    history = ["Merged subjectsDuplicate", "Added a subjectDuplicate", "Added a subjectDuplicate"]
    expect(rows).to_contain_text(history)

    ok(http.delete("/subjects/duplicate"), 204)
    console.fill("Internal id", kept["uid"][:8])
    expect(rows).to_have_count(4)
    expect(rows.first).to_contain_text(f"Erased a subject{kept['uid'][:8]} erased")


def test_misses_are_given_for_short_and_for_long_walks(console, http):
    model = ok(http.get("/model"))
    for expectation in model["expectations"]:
        assert {"miss_rate_short", "miss_rate_long"} < set(expectation)
        expectation |= {"miss_rate_short": 0.31, "miss_rate_long": 0.02}
    console.page.route("**/model?*", lambda route: route.fulfill(json=model))
    console.sign_in("/settings")
    console.sees("Short walks missed31%")
    console.sees("Long walks missed2%")
