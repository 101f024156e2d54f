import pytest

from gaitway.recordings import to_json
from tests.console.browser import FIGURE_BOX
from tests.console.firefox import ENTER, firefox
from tests.console.site import review_of, walk_past, walking
from tests.servers import ADMIN_KEY, wait_for
from tests.site import items, walk_of


@pytest.fixture
def tab(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as tab:
        yield tab
        assert tab.errors == []


def assert_moves(tab, xpath):
    def figure():
        script = f"canvas => ({FIGURE_BOX})(canvas)?.join()"
        return tab.evaluate(script, tab.find(f"{xpath}//canvas"))

    first = wait_for(figure, "a figure")
    wait_for(lambda: figure() not in (first, None), "the figure to move")


def test_the_main_flows_work_in_firefox(tab, server, http, tmp_path):
    tab.go(server.url)
    tab.type("Key", ADMIN_KEY + ENTER)
    tab.sees("Latest sightings")
    with walking(server.url, "a-fox", walk_of(3)):
        assert_moves(tab, '//*[@aria-label = "Camera a-fox"]')
    tab.sees("Person 3a-fox")

    sighting = walk_past(http, "fox", walk_of(2))
    tab.go(f"{server.url}/#/sightings?camera=fox")
    tab.type("From: date", "01")
    tab.sees("These filters cannot be applied")
    tab.press("Clear the filters")
    tab.type("Who", "person 2")
    tab.follow(f"{sighting['id']}?q=person+2")
    assert_moves(tab, "//figure[1]")
    tab.press("Confirm Person 2")
    tab.sees("A person confirmed that this is Person 2.")
    tab.press("Wrong")
    tab.find('//dialog//label[contains(., "Person 3")]')
    tab.choose("Person 3")
    tab.press("Save the review")
    tab.sees("Corrected")
    assert review_of(http, sighting) == ("wrong", "p3")

    (file := tmp_path / "vixen.json").write_bytes(to_json(walk_of(61)))
    tab.press("Subjects")
    tab.press("Add a subject")
    tab.type("Id", "vixen" + ENTER)
    tab.sees("Enrol walks")
    tab.upload(file)
    tab.sees("vixen.json is enrolled")
    tab.press("Match a file")
    tab.sees("No file yet")
    tab.upload(file)
    tab.find('//*[@aria-label = "Nearest subjects"]//li[1][contains(., "vixen")]')

    tab.go(f"{server.url}/#/subjects/vixen")
    tab.press("Erase")
    tab.type("Type their id to go on: vixen", "vixen" + ENTER)
    tab.sees("Erased.")
    assert items(http, "/subjects", q="vixen") == []
    tab.press("Settings")
    tab.sees("What it costs on Kinect v2")
    tab.press("Audit log")
    tab.find('//td[. = "Erased a subject"]')
