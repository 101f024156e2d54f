"""Remembers what Home Assistant may have missed. The broker keeps nothing for it but states."""

import math
import time
from collections import deque
from collections.abc import Iterable

RETURN_S = 120
"""How long after Gaitway's own return to a broker Home Assistant may still be on its way back."""

ALERTS_KEPT = 100


class Absence:
    def __init__(self) -> None:
        self._until_s = -math.inf
        self._alerts: deque[int] = deque(maxlen=ALERTS_KEPT)
        self._cleared: set[str] = set()

    def suspect(self) -> None:
        """The broker may have been down, and Home Assistant may reconnect after Gaitway."""
        if not self._lasts():
            self._forget()
        self._until_s = max(self._until_s, time.monotonic() + RETURN_S)

    def begin(self) -> None:
        """Home Assistant's will has come, so it was connected until now."""
        if self._until_s < math.inf:
            self._forget()
        self._until_s = math.inf

    def note_alert(self, event_id: int) -> None:
        if self._lasts():
            self._alerts.append(event_id)

    def note_cleared(self, topics: Iterable[str]) -> None:
        if self._lasts():
            self._cleared.update(topics)

    def end(self) -> tuple[list[int], list[str]]:
        """Returns the ids of the events that were sent, and the topics that were cleared."""
        missed = (list(self._alerts), sorted(self._cleared)) if self._lasts() else ([], [])
        self._until_s = -math.inf
        self._forget()
        return missed

    def _lasts(self) -> bool:
        return time.monotonic() < self._until_s

    def _forget(self) -> None:
        self._alerts.clear()
        self._cleared.clear()
