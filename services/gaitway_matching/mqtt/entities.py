"""What Home Assistant is told: an entity for each camera, subject and rule.

Topics hold only ids, and templates are constants. Names are sent as JSON strings and nowhere else.
"""

import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from sqlalchemy import Connection, select

from gaitway import limits
from gaitway.crossing import Direction
from gaitway.documents.events import AlertEvent, EventType
from gaitway.documents.sightings import Presence
from gaitway.recognition.results import Cause
from gaitway.store import cameras, presence, rules
from gaitway.store.subjects import subjects
from gaitway_matching.mqtt.link import Message

DISCOVERY = "homeassistant"
HOME_ASSISTANT_STATUS = f"{DISCOVERY}/status"

_KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "camera": (
        "binary_sensor",
        {
            "device_class": "connectivity",
            "value_template": "{{ 'ON' if value_json.online else 'OFF' }}",
        },
    ),
    "subject": ("sensor", {"icon": "mdi:walk", "value_template": "{{ value_json.camera }}"}),
    "rule": ("event", {"icon": "mdi:bell", "event_types": ["alert", "corrected", "withdrawn"]}),
}
_VERBS = {Direction.IN: "came in at", Direction.OUT: "went out at", None: "passed"}
_NEVER_SEEN = dict.fromkeys(Presence.model_fields)


class Entities:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._labels: Mapping[str, str] = {}
        self.status_topic = f"{prefix}/status"
        self._common = {
            "availability_topic": self.status_topic,
            "qos": 1,
            "device": {"identifiers": [prefix], "name": prefix.capitalize(), "model": "Gaitway"},
            "origin": {"name": "Gaitway", "sw_version": version("gaitway")},
        }

    @property
    def retained_filters(self) -> list[str]:
        """They match all that `retained` can return, and nobody else's topics."""
        states = [self._state_topic(kind, "+") for kind in ("camera", "subject")]
        return [f"{DISCOVERY}/+/{self._prefix}/+/config", *states]

    def topics_of_subject(self, uid: str) -> list[str]:
        return [self._config_topic("subject", uid), self._state_topic("subject", uid)]

    def retained(self, snapshot: Connection) -> dict[str, str]:
        """Returns the payloads that the broker should hold now, by topic."""
        heard = cameras.every(snapshot)
        self._labels = {health.name: health.label or health.name for health, _ in heard}
        topics: dict[str, str] = {}
        for rule_id, name in rules.names(snapshot).items():
            topics |= self._entity("rule", rule_id, name)
        for health, online in heard:
            state = {"camera": health.name, "online": online}
            topics |= self._entity("camera", health.name, self._labels[health.name], state)
        first = select(*subjects.c["uid", "id", "name"]).order_by(*subjects.c["created_at", "uid"])
        people = snapshot.execute(first.limit(limits.ANNOUNCED_SUBJECTS)).all()
        places = presence.of_subjects(snapshot, [person.uid for person in people])
        seen = {place.subject: place.model_dump(mode="json") for place in places}
        for uid, subject, name in people:
            state = seen.get(subject) or _NEVER_SEEN | {"subject": subject, "name": name}
            topics |= self._entity("subject", uid, name or subject, state)
        return topics

    def alert(self, event: AlertEvent) -> Message:
        """Returns the message that fires the rule's event entity."""
        alert, seen = event.data, event.data.sighting
        kind = "alert" if event.type == EventType.ALERT else "corrected"
        kind = "withdrawn" if alert.withdrawn else kind
        nobody = "A stranger" if seen.cause == Cause.STRANGER else "Somebody"
        walker = (seen.who.name or seen.who.subject) if seen.who else nobody
        sentence = (
            f"{walker} {_VERBS[seen.direction]} {self._labels.get(seen.camera, seen.camera)}."
        )
        if kind != "alert" or alert.late:
            sentence = f"{'Late' if kind == 'alert' else 'Correction'}: {sentence}"
        facts = {
            "event_type": kind,
            "message": sentence,
            "alert": alert.id,
            "late": alert.late,
            "sighting": seen.id,
            "subject": seen.who and seen.who.subject,
            **seen.model_dump(
                mode="json", include={"visitor", "camera", "direction", "started_at"}
            ),
        }
        return Message(self._state_topic("rule", alert.rule.id), json.dumps(facts))

    def removal(self, topic: str) -> list[Message]:
        """Returns what removes the entity of a topic that was cleared in Home Assistant's absence.

        After a restart it ignores the end of an entity that it has not heard of since, and keeps
        that in its registry. So the entity is first announced once more, without its name.
        """
        kind, _, id_ = topic.removesuffix("/config").rpartition("/")[2].partition("-")
        if kind not in _KINDS or topic != self._config_topic(kind, id_):
            return []
        return [Message(topic, self._entity(kind, id_, "Removed")[topic]), Message(topic, "")]

    def _entity(
        self, kind: str, id_: str, name: str, state: dict[str, Any] | None = None
    ) -> dict[str, str]:
        topic = self._state_topic(kind, id_)
        config = {"name": name, "unique_id": f"{self._prefix}-{kind}-{id_}", "state_topic": topic}
        config |= {"json_attributes_topic": topic} if state else {}
        if kind == "subject":
            # Home Assistant would make the id of the name, and it keeps a deleted entity's id.
            config["default_entity_id"] = f"sensor.gaitway_subject_{id_}"
        topics = {
            self._config_topic(kind, id_): json.dumps(config | _KINDS[kind][1] | self._common)
        }
        return topics | {topic: json.dumps(state)} if state else topics

    def _config_topic(self, kind: str, id_: str) -> str:
        return f"{DISCOVERY}/{_KINDS[kind][0]}/{self._prefix}/{kind}-{id_}/config"

    def _state_topic(self, kind: str, id_: str) -> str:
        return f"{self._prefix}/{kind}s/{id_}"
