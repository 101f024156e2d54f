"""Publishes the event log to a broker, at least once, from whichever replica holds the lease."""

import logging
import time
from datetime import timedelta

from prometheus_client import Gauge

from gaitway.documents.events import AlertEvent, ErasureEvent
from gaitway.errors import UnavailableError
from gaitway.runtime.service import Context, Job
from gaitway.store import cursors, events, feed
from gaitway.store.schema import random_id
from gaitway_matching.mqtt.absence import Absence
from gaitway_matching.mqtt.address import Address, parse
from gaitway_matching.mqtt.entities import HOME_ASSISTANT_STATUS, Entities
from gaitway_matching.mqtt.link import Link, Message
from gaitway_matching.mqtt.retained import Retained

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=12)
RENEW_EVERY_S = 2
COMPARE_EVERY_S = 1.0
COMPARING_SHARE = 0.02
"""On a large site, entities are compared with the store less often, to take this share of time."""


def jobs(context: Context) -> list[Job]:
    if context.settings.mqtt_url is None:
        return []
    publisher = Publisher(context, parse(context.settings.mqtt_url))
    return [Job("publish to MQTT", publisher.step, 0.1, finish=publisher.finish)]


class Publisher:
    def __init__(self, context: Context, address: Address) -> None:
        self._database, self._address = context.database, address
        self._id, self._entities, self._absence = random_id(), Entities(address.prefix), Absence()
        self._session: tuple[Link, Retained] | None = None
        self._compare_at_s = 0.0
        Gauge(
            "gaitway_mqtt_connected", "1 on the replica that publishes.", registry=context.registry
        ).set_function(lambda: self._session is not None)
        # Taking the lease creates the cursor, which must exist before the first event does.
        self._renew_lease()

    def step(self) -> bool:
        try:
            if time.monotonic() > self._renew_at_s:
                self._renew_lease()
            if not self._holds_lease:
                self._disconnect()
                return False
            link, retained = self._session = self._session or self._connect()
            self._listen(link, retained)
            if time.monotonic() > self._compare_at_s:
                self._compare(retained)
            return retained.send_some() | self._publish_events(link, retained)
        except Exception:
            # The broker then sends the will, and Home Assistant shows the entities as unavailable.
            self._disconnect()
            raise

    def finish(self) -> None:
        self._disconnect()
        if self._holds_lease:
            with self._database.write() as connection:
                cursors.lease(connection, cursors.MQTT, self._id, timedelta(0))

    def _renew_lease(self) -> None:
        with self._database.write(synced=False) as connection:
            self._holds_lease = cursors.lease(connection, cursors.MQTT, self._id, LEASE)
        self._renew_at_s = time.monotonic() + RENEW_EVERY_S

    def _connect(self) -> tuple[Link, Retained]:
        status = self._entities.status_topic
        link = Link(self._address, will=Message(status, "offline", True))
        link.subscribe([HOME_ASSISTANT_STATUS, *self._entities.retained_filters])
        if not link.publish([Message(status, "online", True)]):
            link.close()
            raise UnavailableError(f"The MQTT broker forbids publishing to {status}.")
        log.info("Connected to the MQTT broker.", extra={"host": self._address.host})
        self._absence.suspect()
        self._compare_at_s = 0
        return link, Retained(link)

    def _disconnect(self) -> None:
        if self._session:
            self._session[0].close()
            self._session = None

    def _listen(self, link: Link, retained: Retained) -> None:
        for message in link.receive():
            if message.topic != HOME_ASSISTANT_STATUS:
                retained.note_held([message.topic] if message.retain else [])
            elif message.payload == "offline":
                self._absence.begin()
            elif message.payload == "online":
                retained.doubt_all()
                self._compare_at_s = 0
                self._repeat(link, *self._absence.end())

    def _compare(self, retained: Retained) -> None:
        started_s = time.monotonic()
        with self._database.snapshot() as snapshot:
            wanted = self._entities.retained(snapshot)
        self._absence.note_cleared(retained.aim_at(wanted))
        took_s = time.monotonic() - started_s
        self._compare_at_s = started_s + max(COMPARE_EVERY_S, took_s / COMPARING_SHARE)

    def _publish_events(self, link: Link, retained: Retained) -> bool:
        with self._database.read() as connection:
            if not cursors.is_behind(connection, cursors.MQTT):
                return False
        with self._database.snapshot() as snapshot:
            entries, last_id = cursors.unread(snapshot, cursors.MQTT)
            batch = feed.describe(snapshot, entries)
        messages = []
        for event in batch:
            topic = f"{self._address.prefix}/events/{event.type}"
            messages.append(Message(topic, event.model_dump_json()))
            if isinstance(event, AlertEvent):
                messages.append(self._entities.alert(event))
                self._absence.note_alert(event.id)
            elif isinstance(event, ErasureEvent) and event.data.subject_uid:
                retained.note_held(self._entities.topics_of_subject(event.data.subject_uid))
                self._compare_at_s = 0
        link.publish(messages)
        with self._database.write(synced=False) as connection:
            cursors.advance(connection, cursors.MQTT, last_id)
        return len(entries) == events.AT_A_TIME

    def _repeat(self, link: Link, event_ids: list[int], cleared: list[str]) -> None:
        with self._database.snapshot() as snapshot:
            missed = feed.describe(snapshot, events.by_ids(snapshot, event_ids))
        # All events of one alert describe it as it is now. The first is the one that may be news.
        firsts: dict[str, AlertEvent] = {}
        for event in missed:
            if isinstance(event, AlertEvent):
                firsts.setdefault(event.data.id, event)
        link.publish([self._entities.alert(event) for event in firsts.values()])
        link.publish([message for topic in cleared for message in self._entities.removal(topic)])
