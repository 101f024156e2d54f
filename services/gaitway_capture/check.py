"""Checks the server and the key for `gaitway capture --check`."""

from collections.abc import Iterator
from dataclasses import dataclass

from gaitway.errors import ForbiddenError, GaitwayError, UnauthenticatedError
from gaitway_capture.links import Connect


@dataclass(frozen=True)
class CheckResult:
    """ok: None where the part could not be tried."""

    part: str
    ok: bool | None
    detail: str

    def __str__(self) -> str:
        verdict = {True: "ok", False: "FAILED", None: "untried"}[self.ok]
        return f"{verdict:8}{self.part:12}{self.detail}"


def check_server(camera: str | None, connect: Connect) -> Iterator[CheckResult]:
    if camera is None:
        yield CheckResult("server", None, "Give --camera NAME to try the server and the key.")
        return
    answers = CheckResult("server", True, "It answers.")
    link = None
    try:
        with connect(camera) as link:
            link.check()
    except (UnauthenticatedError, ForbiddenError) as error:
        if link:  # with no key at all, nothing was asked
            yield answers
        yield CheckResult("key", False, str(error))
    except (GaitwayError, OSError) as error:
        yield CheckResult("server", False, str(error))
    else:
        yield answers
        yield CheckResult("key", True, f"It may publish as camera {camera}.")
