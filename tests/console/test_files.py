import re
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
        named = re.findall(r'(?:from |href=|src=)"([^"]+\.(?:js|css|svg))"', answer.text)
        waiting |= {normpath(f"{dirname(address).rstrip('/')}/{name}") for name in named} - reached
    shipped = {f"/console/{path.relative_to(STATIC).as_posix()}" for path in STATIC.rglob("*.*")}
    assert reached - {"/"} == shipped - {"/console/index.html"}


def test_only_the_static_files_are_served(anybody):
    for address in ("/console/%2e%2e/service.py", "/console/core", "/console/"):
        assert anybody.get(address).json()["code"] == "not-found"
