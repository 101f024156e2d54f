"""The interface that carries batches from cameras to workers, in one stream for each camera."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from gaitway import limits
from gaitway.errors import InvalidInputError, SlowDownError

CAMERA_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
LEASE_S = 6.0
"""How long a silent worker keeps its cameras."""

PREVIEW_MS = 1_000
"""How far back a preview reaches."""


class Entry(NamedTuple):
    """`received_s` is the Unix time of its arrival, by the server's clock."""

    id: str
    received_s: float
    data: bytes


@dataclass(frozen=True)
class Receipt:
    """The answer to a batch.

    epoch: changes when the stream may have lost what it held, which the camera then sends again.
    backlog: how many of the camera's newest batches, this one included, are not yet stored.
    durable: whether those outlive the process that took them.
    """

    epoch: str
    backlog: int
    durable: bool


class Reader(Protocol):
    """One worker's view of the streams."""

    def lease(self) -> set[str]:
        """Renews the worker's hold on its fair share of the cameras, and names them."""

    def read(self, wait_s: float) -> dict[str, list[Entry]]:
        """Returns those cameras' next entries, in order. Unacknowledged ones may come again."""

    def acknowledge(self, ids: Mapping[str, Sequence[str]]) -> None:
        """Removes entries, by camera. Nothing else ever does."""

    def leave(self) -> None:
        """Hands the cameras over at once."""


class Streams(Protocol):
    """Any method raises `UnavailableError` while the transport cannot be reached."""

    is_durable: bool
    """Whether entries outlive this process."""

    def publish(self, camera: str, data: bytes) -> Receipt:
        """Raises `SlowDownError`, and adds nothing, where the workers are far behind."""

    def reader(self, worker: str) -> Reader: ...

    def preview(
        self, cameras: Collection[str], since_ms: int
    ) -> tuple[dict[str, list[Entry]], int]:
        """Returns recent entries that are still held, and the `since_ms` of the next call."""

    def admit(self, cameras: Mapping[str, Collection[str]]) -> None:
        """Lets these cameras and no others write directly, by the SHA-256 of each of their keys."""

    def ping(self) -> None: ...


def check_camera_name(name: str) -> str:
    if not CAMERA_NAME.fullmatch(name):
        raise InvalidInputError(
            f"A camera's name is 1 to 64 letters, digits, `-` and `_`, not {name!r:.80}."
        )
    return name


def check_backlog(camera: str, backlog: int) -> None:
    if backlog >= limits.BACKLOG_BATCHES:
        raise SlowDownError(
            f"{backlog:,} batches of camera {camera} wait for a feature worker."
            " Keep this one and send it again shortly."
        )
