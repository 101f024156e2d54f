"""Remembers the alerts and removals that Home Assistant may have missed while it was away.

The broker retains entities and their states, but not these, so Gaitway sends them again.
"""

import math
import time
from collections import deque
from collections.abc import Iterable

RETURN_S = 120
"""How long after Gaitway's own return to a broker Home Assistant may still be on its way back."""

WILL_DELAY_S = 90
"""A broker gives a silent client 1.5 times its keep-alive, which is 60 s for Home Assistant."""

ALERTS_KEPT = 100
TOPICS_KEPT = 10_000


class Absence:
    """The period in which Home Assistant may not be listening, and what was sent lately."""

    def __init__(self) -> None:
        self._since_s = self._until_s = -math.inf
        self._alerts: deque[tuple[float, int]] = deque(maxlen=ALERTS_KEPT)
        self._cleared: deque[tuple[float, str]] = deque(maxlen=TOPICS_KEPT)

    def suspect(self) -> None:
        """Counts Home Assistant as away for a while, since it may reconnect after Gaitway."""
        self._include(time.monotonic(), time.monotonic() + RETURN_S)

    def begin(self) -> None:
        """Counts Home Assistant as away until it returns, from shortly before its will came."""
        self._include(time.monotonic() - WILL_DELAY_S, math.inf)

    def note_alert(self, event_id: int) -> None:
        self._alerts.append((time.monotonic(), event_id))

    def note_cleared(self, topics: Iterable[str]) -> None:
        self._cleared.extend((time.monotonic(), topic) for topic in topics)

    def end(self) -> tuple[list[int], list[str]]:
        """Returns the ids of the events that were sent, and the topics that were cleared."""
        since_s = self._since_s if time.monotonic() < self._until_s else math.inf
        alerts = [event_id for at_s, event_id in self._alerts if at_s >= since_s]
        cleared = sorted({topic for at_s, topic in self._cleared if at_s >= since_s})
        self._until_s = -math.inf
        self._alerts.clear()
        self._cleared.clear()
        return alerts, cleared

    def _include(self, since_s: float, until_s: float) -> None:
        is_under_way = time.monotonic() < self._until_s
        self._since_s = min(since_s, self._since_s) if is_under_way else since_s
        self._until_s = max(until_s, self._until_s)
