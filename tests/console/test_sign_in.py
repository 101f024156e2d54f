import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.console.site import HOSTILE, HOSTILE_ID, key_for, walk_past
from tests.servers import ADMIN_KEY
from tests.site import ok, walk_of


def test_signing_in_and_out(console, http):
    console.foresee("401")
    console.sign_in(key="not-a-real-key")
    console.sees("This key is unknown or has been revoked.")
    console.sign_in(key=key_for(http, "camera", camera="desk")["key"])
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


@pytest.mark.parametrize("role", ["viewer", "operator"])
def test_a_key_is_offered_only_what_it_may_do(console, http, role):
    """A request that the role may not make would be a fault of the tab."""
    sighting = walk_past(http, role, walk_of(1))
    is_operator = role == "operator"
    console.sign_in(key=key_for(http, role)["key"])
    operators = ["Visitors", "Subjects", "Match a file"] * is_operator
    pages = ["Live", "Alerts", "Presence", "Sightings", *operators, "Settings"]
    expect(console.page.get_by_role("navigation").get_by_role("link")).to_have_text(pages)
    console.press(f"About {role}")
    console.follow("Its sightings")
    console.follow(HOSTILE)
    expect(console.card("Nearest subjects")).to_contain_text(HOSTILE)
    expect(console.page).to_have_url(re.compile(sighting["id"]))
    expect(console.button(f"Confirm {HOSTILE}")).to_have_count(int(is_operator))
    expect(console.button("Where else?")).to_have_count(int(is_operator))
    expect(console.button("Enrol as…")).to_have_count(0)
    console.go(f"/subjects/{quote(HOSTILE_ID)}")
    console.sees("Enrolled walks" if is_operator else "Not for this key")
    expect(console.page.get_by_role("button", name=re.compile("Erase|Delete"))).to_have_count(0)
    console.go("/alerts")
    console.sees("One appears here the moment that a rule fires.")
    console.go("/visitors")
    console.sees("Only an admin can switch it." if is_operator else "Not for this key")
    console.go("/settings")
    console.sees("What it costs on Kinect v2")
    expect(console.button("Save")).to_have_count(0)
    expect(console.page.get_by_role("link", name="Keys")).to_have_count(0)
