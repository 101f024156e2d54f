import re
import shutil
from posixpath import dirname, normpath

import pytest

from gaitway_console.service import STATIC, service
from tests.servers import http_client, serving


@pytest.fixture
def anybody(embedded_settings):
    with serving(embedded_settings, service) as admin, http_client(admin.base_url, None) as http:
        yield http


def test_the_page_leads_to_every_file_and_to_no_other_host(anybody):
    reached, waiting = set(), {"/"}
    while waiting:
        reached.add(address := waiting.pop())
        answer = anybody.get(address).raise_for_status()
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert "unsafe" not in answer.headers["content-security-policy"]
        assert not re.search(r"https?://(?!www\.w3\.org/2000/svg)\w", answer.text)
        # A preload is no use of a module.
        text = re.sub('<link rel="modulepreload".*?>', "", answer.text)
        named = re.findall(r'(?:from |href=|src=)"([^"]+\.(?:js|css|svg))"', text)
        waiting |= {normpath(f"{dirname(address).rstrip('/')}/{name}") for name in named} - reached
    shipped = {path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.*")}
    assert {address.split("/", 3)[3] for address in reached - {"/"}} == shipped - {"index.html"}


def test_files_are_cached_but_never_past_an_upgrade(
    anybody, embedded_settings, tmp_path, monkeypatch
):
    page = anybody.get("/")
    assert page.headers["cache-control"] == "no-store"
    old = re.findall(r'(?:href|src)="([^"]+)"', page.text)
    assert sum(address.endswith(".js") for address in set(old)) == len(list(STATIC.rglob("*.js")))
    assert "immutable" in anybody.get(old[0]).headers["cache-control"]

    changed = shutil.copytree(STATIC, tmp_path / "static")
    (changed / "core" / "dom.js").write_text("// Another release.")
    monkeypatch.setattr("gaitway_console.service.STATIC", changed)
    with serving(embedded_settings, service) as upgraded:
        assert not any(address in upgraded.get("/").text for address in old)
        assert upgraded.get(old[0]).headers["cache-control"] == "no-store"


def test_only_the_static_files_are_served(anybody):
    for address in ("/console/1/%2e%2e/service.py", "/console/1/core", "/console/1/", "/console/"):
        assert anybody.get(address).json()["code"] == "not-found"
