"""The client's methods for cameras."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gaitway.client.requests import Requests, parse, route
from gaitway.documents.base import Document, Page
from gaitway.documents.cameras import Camera, RejectedEntry
from gaitway.streams.transport import Receipt


class LiveView(Document):
    camera: str
    skeleton: str | None
    floor: tuple[float, float, float, float] | None
    frames: list[dict[str, Any]]
    """As in the JSON frame format."""


class CameraMethods(Requests):
    def cameras(self) -> Iterator[Camera]:
        return self._list(Page[Camera], "/cameras")

    def forget_camera(self, camera: str) -> None:
        """Takes a retired camera off the list. Its sightings and its key stay."""
        self._send("DELETE", route("/cameras/{}", camera))

    def rejected_entries(self, camera: str) -> Iterator[RejectedEntry]:
        return self._list(Page[RejectedEntry], route("/cameras/{}/rejected", camera))

    def live_views(self, cameras: Sequence[str], cursor: str | None = None) -> Page[LiveView]:
        """Returns the last second's frames, or those since the answer whose `next` is `cursor`."""
        return self._get(Page[LiveView], "/cameras/live", camera=cameras, cursor=cursor)

    def push_frames(self, camera: str, batch: Mapping[str, Any]) -> Receipt:
        """Sends one frame batch, in its JSON form. It does not try again as an agent would."""
        return parse(Receipt, self._send("POST", route("/cameras/{}/frames", camera), batch))

    def check_pushing(self, camera: str) -> None:
        """Raises unless this key could push that camera's frames now."""
        self._send("GET", route("/cameras/{}/frames", camera))
