from pkgutil import resolve_name

from playwright.sync_api import expect

from gaitway_cli.services import EVERYTHING
from tests.console.browser import assert_moves, console_at
from tests.console.site import review_of, walk_past, walking
from tests.servers import serving
from tests.site import enroll, settled_model, walk_of


def test_the_console_works_through_a_redis_outage(browser, postgres_settings, redis_server):
    distributed = {"redis_url": redis_server.url, "camera_offline_s": 600}
    settings = postgres_settings.model_copy(update=distributed)
    with (
        serving(settings, *map(resolve_name, EVERYTHING)) as http,
        console_at(browser, url := str(http.base_url)) as console,
    ):
        enroll(http, "ada", 1, range(2), name="Ada")
        settled_model(http)
        before = walk_past(http, "hall", walk_of(1))
        console.sign_in()
        tile = console.card("Camera hall")
        expect(tile).to_contain_text("Nobody in view")

        console.foresee("503")
        redis_server.kill()
        expect(tile).to_contain_text("No fresh data since")
        expect(tile).not_to_contain_text("Nobody in view")
        expect(tile).not_to_contain_text("Online")
        # Reviews and their events need only Postgres.
        console.follow("Ada")
        console.press("Confirm Ada")
        console.sees("A person confirmed that this is Ada.")
        assert review_of(http, before) == ("confirmed", "ada")
        console.follow("Live")
        expect(tile).to_contain_text("No live view")

        redis_server.start()
        expect(tile).to_contain_text("Online")
        with walking(url, "hall", walk_of(1, 1)):
            assert_moves(tile)
        expect(console.card("Latest sightings")).to_contain_text("Candidate")
