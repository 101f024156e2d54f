"""A camera's two ways to the server: straight to Redis, or over HTTP."""

import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

import httpx
import msgspec

from gaitway import errors
from gaitway.streams.transport import Receipt, check_camera_name

TIMEOUT_S = 10.0

_REFUSALS = {
    kind.status: kind
    for kind in (
        errors.UnauthenticatedError,
        errors.ForbiddenError,
        errors.TooLargeError,
        errors.InvalidInputError,
        errors.SlowDownError,
    )
}


class Link(Protocol):
    def send(self, data: bytes) -> Receipt: ...

    def check(self) -> None:
        """Raises unless the server answers and takes the credentials. It sends no batch."""

    def close(self) -> None: ...


@contextmanager
def open_link(
    camera: str,
    *,
    url: str,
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


class RedisLink:
    def __init__(self, camera: str, url: str, ca_file: Path | None) -> None:
        from gaitway.streams.redis_publisher import RedisPublisher

        self._camera = camera
        self._publisher = RedisPublisher(url, ca_file)

    def send(self, data: bytes) -> Receipt:
        return self._publisher.publish(self._camera, data)

    def check(self) -> None:
        self._publisher.backlog(self._camera)

    def close(self) -> None:
        self._publisher.close()


class HttpLink:
    def __init__(self, camera: str, url: str, key: str | None, ca_file: Path | None) -> None:
        if not key or not key.strip().isascii() or not key.strip().isprintable():
            raise errors.UnauthenticatedError("Set GAITWAY_KEY to this camera's key.")
        if not url.startswith(("http://", "https://")):
            raise errors.InvalidInputError("GAITWAY_URL must start with http:// or https://.")
        try:
            self._url = httpx.URL(f"{url.rstrip('/')}/cameras/{camera}/frames")
        except httpx.InvalidURL as error:
            raise errors.InvalidInputError(f"GAITWAY_URL is no address: {error}") from error
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {key.strip()}"},
            timeout=TIMEOUT_S,
            verify=ssl.create_default_context(cafile=ca_file) if ca_file else True,
        )

    def send(self, data: bytes) -> Receipt:
        answer = self._request("POST", data)
        try:
            return msgspec.json.decode(answer, type=Receipt)
        except msgspec.DecodeError as error:
            raise errors.UnavailableError(f"{self._url.host} is not a Gaitway server.") from error

    def check(self) -> None:
        self._request("GET", None)

    def close(self) -> None:
        self._http.close()

    def _request(self, method: str, data: bytes | None) -> bytes:
        headers = {"Content-Type": "application/msgpack"}
        try:
            answer = self._http.request(method, self._url, content=data, headers=headers)
        except httpx.RequestError as error:
            where = self._url.netloc.decode()
            raise errors.UnavailableError(f"Cannot reach {where}: {error}") from error
        if answer.is_success:
            return answer.content
        if answer.headers.get("Content-Type") != "application/problem+json":
            # Some proxy is speaking, and may be mended: nothing is given up on its word.
            raise errors.UnavailableError(f"{self._url.host} answered {answer.status_code}.")
        raise _REFUSALS.get(answer.status_code, errors.UnavailableError)(answer.json()["detail"])
