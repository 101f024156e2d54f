import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.servers import ADMIN_KEY, serving
from tests.site import open_site, sighted

PAGE = Path(__file__).parents[2] / "docs" / "events.md"


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_documented_example_hears_events_across_origins_and_resumes(
    embedded_settings, tmp_path
):
    [example] = re.findall(r"```js\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    with (
        serving(embedded_settings.model_copy(update={"data_dir": tmp_path / "wall"})) as wall,
        open_site(
            embedded_settings.model_copy(update={"cors_origins": [str(wall.base_url)]})
        ) as site,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{wall.base_url}/healthz")
        page.add_script_tag(content=f"{example}; var heard = [];")
        start = "([url, key]) => { listen(url, key, (type, data) => heard.push([type, data.id])) }"
        with page.expect_response(lambda answer: answer.request.method == "GET"):
            page.evaluate(start, [str(site.base_url), ADMIN_KEY])
        first = sighted(site)
        page.wait_for_function("heard.length == 1")

        # While this is set, the server ends each stream as it does before a restart.
        with page.expect_response(lambda answer: "last-event-id" in answer.request.headers):
            site.context.closing.set()
        missed = sighted(site)
        site.context.closing.clear()

        page.wait_for_function("heard.length == 2")
        assert page.evaluate("heard") == [["sighting", first], ["sighting", missed]]
