"""Connects a camera to the server, straight to Redis, over HTTP, or within its process."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Protocol

import msgspec

from gaitway import errors
from gaitway.connection import connect, raise_problem, reaching
from gaitway.streams.transport import Receipt, Streams, check_camera_name

TIMEOUT_S = 10.0

_REFUSALS = (
    errors.UnauthenticatedError,
    errors.ForbiddenError,
    errors.TooLargeError,
    errors.InvalidInputError,
    errors.SlowDownError,
)


class Link(Protocol):
    destination: str
    """The server's address with the credentials, which tell two servers at one address apart."""

    def send(self, data: bytes) -> Receipt: ...

    def check(self) -> None:
        """Raises unless the server answers and takes the credentials. It sends no batch."""

    def close(self) -> None: ...


Connect = Callable[[str], AbstractContextManager[Link]]
"""Opens the link of the camera with this name."""


@contextmanager
def open_link(
    camera: str,
    *,
    url: str | None,
    key: str | None = None,
    redis_url: str | None = None,
    ca_file: Path | None = None,
) -> Iterator[Link]:
    """`ca_file` holds the site's own certificate authority."""
    check_camera_name(camera)
    link: Link = (
        RedisLink(camera, redis_url, ca_file) if redis_url else HttpLink(camera, url, key, ca_file)
    )
    with closing(link):
        yield link


def as_user_of(camera: str, redis_url: str) -> str:
    """Returns the URL with this camera's Redis user in place of another camera's.

    Cameras that share a key each have their own user, and the key is the password of them all.
    """
    return re.sub(r"^(\w+://camera-)[\w-]+:", rf"\g<1>{camera}:", redis_url)


class StreamsLink:
    """For a camera that the server runs itself, and that therefore needs no key."""

    def __init__(self, camera: str, streams: Streams, destination: str) -> None:
        self._camera, self._streams, self.destination = camera, streams, destination

    def send(self, data: bytes) -> Receipt:
        return self._streams.publish(self._camera, data)

    def check(self) -> None:
        self._streams.ping()

    def close(self) -> None:
        """The streams are the server's."""


class RedisLink:
    def __init__(self, camera: str, url: str, ca_file: Path | None) -> None:
        from gaitway.streams.redis_publisher import RedisPublisher

        self._camera, self.destination = camera, url
        self._publisher = RedisPublisher(url, ca_file)

    def send(self, data: bytes) -> Receipt:
        return self._publisher.publish(self._camera, data)

    def check(self) -> None:
        self._publisher.backlog(self._camera)

    def close(self) -> None:
        self._publisher.close()


class HttpLink:
    def __init__(self, camera: str, url: str | None, key: str | None, ca_file: Path | None) -> None:
        self._path = f"/cameras/{camera}/frames"
        self._http = connect(url, key, ca_file, TIMEOUT_S, "this camera's key")
        address = str(self._http.base_url).rstrip("/")
        self.destination = f"{address} {self._http.headers['Authorization']}"

    def send(self, data: bytes) -> Receipt:
        answer = self._request("POST", data)
        try:
            return msgspec.json.decode(answer, type=Receipt)
        except msgspec.DecodeError as error:
            host = self._http.base_url.host
            raise errors.UnavailableError(f"{host} is not a Gaitway server.") from error

    def check(self) -> None:
        self._request("GET", None)

    def close(self) -> None:
        self._http.close()

    def _request(self, method: str, data: bytes | None) -> bytes:
        headers = {"Content-Type": "application/msgpack"}
        with reaching(self._http.base_url):
            answer = self._http.request(method, self._path, content=data, headers=headers)
        try:
            raise_problem(answer)
        except _REFUSALS:
            raise
        except errors.GaitwayError as error:
            # This comes from a proxy or a server fault, so the batch is kept and tried again.
            raise errors.UnavailableError(str(error)) from error
        return answer.content
