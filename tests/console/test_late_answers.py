import re

from playwright.sync_api import expect

from tests.console.site import walk_past
from tests.site import ok, walk_of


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
    expect(console.button("Confirm Person 4")).to_be_visible()

    with console.delaying("**/sightings?*", lambda: console.press("Next to review")):
        console.go("/subjects/p4")
        console.sees("Enrol walks")
    expect(console.page).to_have_url(re.compile("/subjects/p4$"))

    console.page.get_by_label("Drop recordings").focus()
    with console.page.expect_request("**/frames"):
        console.drop(again=walk_of(4))
    expect(console.page.get_by_label("Drop recordings")).to_be_focused()
    with console.delaying("**/p4/walks", lambda: console.drop(letter="no walk at all"), "POST"):
        console.go("/subjects")
        console.is_at("Subjects")
    console.sees("letter was not enrolled.")

    console.press("Add a subject")
    console.fill("Id", "p2")
    with console.delaying("**/subjects", lambda: console.press("Add subject"), "POST"):
        console.press("Cancel")
        expect(console.page.locator("dialog")).to_have_count(0)
    expect(console.page.get_by_role("alert").filter(has_text="p2")).to_be_visible()


def test_a_late_answer_does_not_take_the_user_from_another_page(console, http):
    def leave_while_waiting(method, address, button):
        with console.delaying(address, lambda: console.press(button), method):
            console.go("/match")
            console.is_at("Match a file")
        expect(console.page).to_have_url(re.compile("/match$"))

    console.sign_in("/subjects")
    console.press("Add a subject")
    console.fill("Id", "hasty")
    leave_while_waiting("POST", "**/subjects", "Add subject")

    console.go("/subjects/hasty")
    console.press("Rename or edit")
    console.fill("Id", "hastier")
    leave_while_waiting("PATCH", "**/subjects/hasty", "Save")

    console.go("/subjects/hastier")
    console.press("Erase")
    console.fill("Type their id", "hastier")
    leave_while_waiting("DELETE", "**/subjects/hastier", "Erase for good")
    assert http.get("/subjects/hastier").status_code == 404
