import re
import socket
from pkgutil import resolve_name

from playwright.sync_api import expect

from gaitway_cli.services import EVERYTHING
from tests.console.browser import console_at
from tests.console.site import HOSTILE, key_for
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
