"""Keeps the broker's retained topics equal to what the store says."""

from collections.abc import Iterable, Mapping
from itertools import islice

from gaitway_matching.mqtt.entities import DISCOVERY
from gaitway_matching.mqtt.link import Link, Message

TOPICS_AT_A_TIME = 200


class Retained:
    """What one connection's broker holds. The broker itself says what earlier ones left there."""

    def __init__(self, link: Link) -> None:
        self._link = link
        # The payload is None where it is not known to be the right one.
        self._held: dict[str, str | None] = {}
        self._changes: dict[str, str] = {}

    def note_held(self, topics: Iterable[str]) -> None:
        for topic in topics:
            self._held.setdefault(topic, None)

    def doubt_all(self) -> None:
        self._held = dict.fromkeys(self._held)

    def aim_at(self, wanted: Mapping[str, str]) -> list[str]:
        """Returns the topics that will be cleared."""
        # An entity goes before its state does, or Home Assistant would try to read an empty one.
        stale = sorted(self._held.keys() - wanted, key=lambda t: not t.startswith(f"{DISCOVERY}/"))
        changed = {topic: text for topic, text in wanted.items() if self._held.get(topic) != text}
        self._changes = dict.fromkeys(stale, "") | changed
        return stale

    def send_some(self) -> bool:
        """Sends a few changes, so that events need not wait for all. Returns whether more wait."""
        some = dict(islice(self._changes.items(), TOPICS_AT_A_TIME))
        self._link.publish([Message(topic, payload, True) for topic, payload in some.items()])
        for topic, payload in some.items():
            del self._changes[topic]
            if payload:
                self._held[topic] = payload
            else:
                del self._held[topic]
        return bool(self._changes)
