"""Checks the server and the key for `gaitway capture --check`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

from gaitway.errors import ForbiddenError, GaitwayError, UnauthenticatedError
from gaitway_capture.links import Link

Connect = Callable[[str], AbstractContextManager[Link]]


@dataclass(frozen=True)
class Finding:
    """ok: None where the part could not be tried."""

    part: str
    ok: bool | None
    detail: str

    def __str__(self) -> str:
        verdict = {True: "ok", False: "FAILED", None: "untried"}[self.ok]
        return f"{verdict:8}{self.part:12}{self.detail}"


def check_server(camera: str | None, connect: Connect) -> Iterator[Finding]:
    if camera is None:
        yield Finding("server", None, "Give --camera NAME to try the server and the key.")
        return
    answers = Finding("server", True, "It answers.")
    link = None
    try:
        with connect(camera) as link:
            link.check()
    except (UnauthenticatedError, ForbiddenError) as error:
        if link:  # with no key at all, nothing was asked
            yield answers
        yield Finding("key", False, str(error))
    except (GaitwayError, OSError) as error:
        yield Finding("server", False, str(error))
    else:
        yield answers
        yield Finding("key", True, f"It may publish as camera {camera}.")
