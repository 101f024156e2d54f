"""The client, which joins the methods of each area of the API."""

from pathlib import Path
from typing import Self

from gaitway.client.cameras import CameraMethods
from gaitway.client.events import EventMethods
from gaitway.client.rules import RuleMethods
from gaitway.client.sightings import SightingMethods
from gaitway.client.site import SiteMethods
from gaitway.client.subjects import SubjectMethods
from gaitway.client.visitors import VisitorMethods
from gaitway.client.walks import WalkMethods
from gaitway.connection import connect

_ANY_KEY = (
    "a key. `gaitway up` printed the first; if that is lost, `gaitway keys recover` makes another"
)


class Client(
    SubjectMethods,
    WalkMethods,
    SightingMethods,
    VisitorMethods,
    RuleMethods,
    EventMethods,
    CameraMethods,
    SiteMethods,
):
    """A thread-safe client of a running Gaitway. It raises the errors of `gaitway.errors`.

    A method that takes `if_match` raises `PreconditionFailedError` if that `etag` is stale. One
    that returns an iterator fetches page after page as they are needed.

    url, key: by default `GAITWAY_URL` and `GAITWAY_KEY`.
    ca_file: the site's own certificate authority, as PEM; by default `GAITWAY_CA_FILE`.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        ca_file: str | Path | None = None,
        timeout_s: float = 300,
    ) -> None:
        self.http = connect(url, key, ca_file, timeout_s, _ANY_KEY)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.http.close()
