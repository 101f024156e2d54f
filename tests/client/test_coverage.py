"""Compares the requests that the client can make with the API's description."""

import inspect
import re
from collections import defaultdict
from pkgutil import resolve_name
from typing import Unpack, get_args, get_origin

import httpx
import pytest

from gaitway import Client
from gaitway.client.events import StreamedEvent
from gaitway.documents.events import EventType
from gaitway_cli.services import EVERYTHING
from tests.servers import serving

NO_REQUESTS = {"close", "request"}
# Lists are followed page by page, and `events` resumes with `after`.
NOT_NEEDED = {"limit", "cursor", "last-event-id"}


class SentError(Exception):
    pass


def request_made_by(client, name):
    """Calls the method with a value for every parameter, and returns what it would have sent."""
    method, arguments = getattr(client, name), {}
    for parameter in inspect.signature(method).parameters.values():
        if parameter.kind != parameter.VAR_KEYWORD:
            arguments[parameter.name] = {"recording": b"x", "timeout_s": 1}.get(parameter.name, "x")
        elif get_origin(parameter.annotation) is Unpack:
            arguments |= dict.fromkeys(get_args(parameter.annotation)[0].__optional_keys__, "x")
    with pytest.raises(SentError) as sent:
        next(method(**arguments))  # One that returns an iterator sends nothing until it is read.
    return sent.value.args[0]


def test_the_client_can_send_every_route_with_every_parameter(embedded_settings):
    with serving(embedded_settings, *map(resolve_name, EVERYTHING)) as site:
        paths = site.get("/openapi.json").json()["paths"]
    described = {
        (method.upper(), re.sub("{.*?}", "x", path)): {
            each["name"].lower() for each in operation.get("parameters", []) if each["in"] != "path"
        }
        - NOT_NEEDED
        for path, operations in paths.items()
        for method, operation in operations.items()
    }

    def intercept(request):
        raise SentError(request)

    sent = defaultdict(set)
    with Client("http://gaitway.invalid", "key") as client:
        client.http.close()
        client.http = httpx.Client(
            base_url=client.http.base_url, transport=httpx.MockTransport(intercept)
        )
        for name in {name for name in dir(Client) if not name.startswith("_")} - NO_REQUESTS:
            request = request_made_by(client, name)
            given = {*request.url.params, *({"if-match"} & {*request.headers})}
            sent[request.method, request.url.path] |= given - NOT_NEEDED
    assert sent == described


@pytest.mark.parametrize("kind", EventType)
def test_every_kind_of_event_has_a_document(kind):
    with pytest.raises(ValueError, match="validation error"):
        assert StreamedEvent(1, kind.value, {"subject_uid": 7}).document


def test_a_later_releases_event_keeps_its_data():
    assert StreamedEvent(1, "fall", {"camera": "lobby"}).document is None
