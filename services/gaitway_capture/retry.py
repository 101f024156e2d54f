"""Decides how long the agent goes on trying when its link fails."""

import time
from collections.abc import Callable
from math import inf

from gaitway import errors

FIRST_CONTACT_S = 10.0
"""How long a recording waits for a server that has never answered. A sensor waits for ever."""

REFUSED_S = 30.0
"""How long credentials that used to work may be refused: a restarted Redis may lack its users."""


class Retry:
    def __init__(self, *, live: bool, warn: Callable[[str], None]) -> None:
        self._is_live, self._warn = live, warn
        self.has_worked = False
        self._failing: type[Exception] | None = None
        self._since_s = 0.0

    def note_success(self) -> None:
        if self._failing:
            self._warn("The server takes frames again.")
        self.has_worked, self._failing = True, None

    def note_failure(self, error: errors.GaitwayError) -> None:
        """Raises the error once retrying has lasted too long. Until then, logs it once."""
        is_new = self._failing is not type(error)
        if is_new:
            self._failing, self._since_s = type(error), time.monotonic()
        if time.monotonic() - self._since_s >= self._limit_s(error):
            raise error
        if is_new:
            self._warn(f"{str(error).rstrip('.')}. Frames are kept meanwhile.")

    def _limit_s(self, error: errors.GaitwayError) -> float:
        if isinstance(error, errors.UnauthenticatedError | errors.ForbiddenError):
            return REFUSED_S if self.has_worked else 0
        if self.has_worked or self._is_live or isinstance(error, errors.SlowDownError):
            return inf
        return FIRST_CONTACT_S
