"""Remembers the alerts that Home Assistant may have missed. The broker keeps none for it."""

import math
import time
from collections import deque

RETURN_S = 120
"""How long after Gaitway's own return to a broker Home Assistant may still be on its way back."""

ALERTS_KEPT = 100


class Absence:
    def __init__(self) -> None:
        self._until_s = -math.inf
        self._missed: deque[int] = deque(maxlen=ALERTS_KEPT)

    def suspect(self) -> None:
        """The broker may have been down, and Home Assistant may reconnect after Gaitway."""
        self._drop_if_over()
        self._until_s = max(self._until_s, time.monotonic() + RETURN_S)

    def begin(self) -> None:
        """Home Assistant's will has come, so it was connected until now."""
        if self._until_s < math.inf:
            self._missed.clear()
        self._until_s = math.inf

    def note_sent(self, event_id: int) -> None:
        if time.monotonic() < self._until_s:
            self._missed.append(event_id)

    def end(self) -> list[int]:
        """Returns the ids of the events to send again."""
        self._drop_if_over()
        missed, self._until_s = list(self._missed), -math.inf
        self._missed.clear()
        return missed

    def _drop_if_over(self) -> None:
        if time.monotonic() >= self._until_s:
            self._missed.clear()
