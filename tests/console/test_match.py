from playwright.sync_api import expect

from gaitway.recordings import to_json
from tests.console.site import HOSTILE
from tests.site import enroll, ok, walk_of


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
    console.drop(whole=walk_of(1), scrap=walk_of(1, duration_s=0.2))
    console.sees("Ignored: scrap")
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
