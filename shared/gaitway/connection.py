"""Connects to Gaitway over HTTP, for the client and for camera nodes."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import msgspec

from gaitway import errors
from gaitway.errors import GaitwayError, InvalidInputError, UnauthenticatedError, UnavailableError

DEFAULT_URL = "http://127.0.0.1:8600"

_ERRORS = {
    error.code: error
    for error in vars(errors).values()
    if isinstance(error, type) and issubclass(error, GaitwayError)
}


class _Problem(msgspec.Struct):
    code: str
    detail: str


def connect(
    url: str | None, key: str | None, ca_file: str | Path | None, timeout_s: float, needs: str
) -> httpx.Client:
    """Returns an HTTP client. Arguments that are None come from the environment.

    needs: describes the key, for the error that is raised when there is none.
    """
    url = url or os.environ.get("GAITWAY_URL") or DEFAULT_URL
    key = (key or os.environ.get("GAITWAY_KEY") or "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise UnauthenticatedError(f"Set GAITWAY_KEY to {needs}.")
    if not url.lower().startswith(("http://", "https://")):
        raise InvalidInputError("GAITWAY_URL must start with http:// or https://.")
    try:
        return httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"},
            timeout=httpx.Timeout(timeout_s, connect=10),
            verify=_tls_context(ca_file or os.environ.get("GAITWAY_CA_FILE")),
        )
    except httpx.InvalidURL as error:
        raise InvalidInputError(f"GAITWAY_URL is no address: {error}") from None


@contextmanager
def reaching(url: httpx.URL) -> Iterator[None]:
    """Turns a network error into an `UnavailableError` that says what to check."""
    try:
        yield
    except httpx.RequestError as error:
        cause = str(error) or type(error).__name__
        way_out = (
            "If the site has its own certificate authority, name its file in GAITWAY_CA_FILE."
            if "CERTIFICATE_VERIFY_FAILED" in cause
            else "Check that it runs (`gaitway up`), and that GAITWAY_URL names it."
        )
        raise UnavailableError(
            f"Cannot reach Gaitway at {_without_password(url)}: {cause.rstrip('.')}. {way_out}"
        ) from error


def raise_problem(answer: httpx.Response) -> None:
    """Raises the error that the server raised."""
    if answer.is_success:
        return
    with suppress(ValueError):
        if answer.headers.get("content-type") == "application/problem+json":
            problem = msgspec.json.decode(answer.read(), type=_Problem)
            raise _ERRORS.get(problem.code, GaitwayError)(problem.detail)
    # The answer comes from a proxy in front of Gaitway, or from another server altogether.
    kind = UnavailableError if answer.is_server_error else GaitwayError
    url = _without_password(answer.url)
    raise kind(f"{url} answered {answer.status_code} {answer.reason_phrase}.")


def _without_password(url: httpx.URL) -> httpx.URL:
    return url.copy_with(userinfo=b"")


def _tls_context(ca_file: str | Path | None) -> ssl.SSLContext | bool:
    try:
        return ssl.create_default_context(cafile=ca_file) if ca_file else True
    except OSError as error:
        raise InvalidInputError(f"{ca_file} holds no certificate authority: {error}") from None
