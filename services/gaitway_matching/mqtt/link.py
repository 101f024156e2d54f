"""One connection to a broker, driven by the thread that uses it.

It never reconnects: the library would then send its own copies of events, which may since have
been erased.
"""

import logging
import selectors
import socket
import ssl
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, cast

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from gaitway.errors import UnavailableError
from gaitway_matching.mqtt.address import Address

log = logging.getLogger(__name__)

TIMEOUT_S = 5
KEEP_ALIVE_S = 20
IN_FLIGHT = 20


class Message(NamedTuple):
    topic: str
    payload: str
    retain: bool = False


class Link:
    """Every method raises `UnavailableError` if the broker fails, and the link is then useless."""

    def __init__(self, address: Address, will: Message) -> None:
        self._name = f"The MQTT broker at {address.host}:{address.port}"
        self._welcome: tuple[ReasonCode, Any] | None = None
        self._answers: dict[int, ReasonCode] = {}
        self._received: list[Message] = []
        self._forbidden: set[str] = set()
        # With one client id for all replicas, the broker ends a dead one's session before ours.
        self._client = client = Client(CallbackAPIVersion.VERSION2, address.prefix, protocol=MQTTv5)
        client.username_pw_set(address.user, address.password)
        client.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        client.connect_timeout = TIMEOUT_S
        client.on_connect, client.on_publish = self._on_connect, self._on_publish
        client.on_subscribe, client.on_message = self._on_subscribe, self._on_message
        if address.uses_tls:
            client.tls_set_context(ssl.create_default_context())
        try:
            client.connect(address.host, address.port, KEEP_ALIVE_S, clean_start=True)
        except OSError as error:
            raise UnavailableError(f"{self._name} cannot be reached: {error}") from None
        self._socket = cast(socket.socket, client.socket())
        self._wait_until(lambda: self._welcome)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def subscribe(self, topics: Iterable[str]) -> None:
        """What this link publishes itself does not come back."""
        self._client.subscribe([(topic, SubscribeOptions(noLocal=True)) for topic in topics])

    def receive(self) -> list[Message]:
        """Returns what has arrived. It also keeps the connection alive, so call it often."""
        while self._exchange(0):
            pass
        received, self._received = self._received, []
        return received

    def publish(self, messages: Sequence[Message]) -> bool:
        """Waits for the broker to take the messages. Returns false if it forbids any of them.

        Those are not tried again, since an admin may let only some topics through.
        """
        window = min(
            IN_FLIGHT, getattr(self._welcome and self._welcome[1], "ReceiveMaximum", IN_FLIGHT)
        )
        parts = (messages[start : start + window] for start in range(0, len(messages), window))
        forbidden = [topic for part in parts for topic in self._send(part)]
        for level in {topic.rpartition("/")[0] for topic in forbidden} - self._forbidden:
            self._forbidden.add(level)
            log.warning("%s forbids publishing to topics under %s.", self._name, level)
        return not forbidden

    def close(self) -> None:
        self._client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        self._socket.close()

    def _send(self, messages: Sequence[Message]) -> list[str]:
        """Returns the topics that the broker forbids."""
        sent = {self._client.publish(m.topic, m.payload, 1, m.retain).mid: m for m in messages}
        self._wait_until(lambda: self._answers.keys() >= sent.keys())
        answers = [(message.topic, self._answers.pop(id_)) for id_, message in sent.items()]
        for _, answer in answers:
            if answer.is_failure and answer != "Not authorized":
                raise self._failure(f"refused a message: {answer}")
        return [topic for topic, answer in answers if answer.is_failure]

    def _wait_until(self, is_done: Callable[[], object]) -> None:
        deadline_s = time.monotonic() + TIMEOUT_S
        while not is_done():
            if (left_s := deadline_s - time.monotonic()) <= 0:
                raise self._failure("does not answer")
            self._exchange(left_s)

    def _exchange(self, wait_s: float) -> bool:
        """Returns whether there was anything to read.

        The library's own loop calls `select`, which fails in a process with over 1,024 sockets.
        """
        client, is_readable = self._client, False
        if client.socket():
            is_readable = isinstance(self._socket, ssl.SSLSocket) and self._socket.pending() > 0
            with selectors.DefaultSelector() as selector:
                writing = selectors.EVENT_WRITE if client.want_write() else 0
                selector.register(self._socket, selectors.EVENT_READ | writing)
                for _, ready in selector.select(0 if is_readable else wait_s):
                    is_readable |= bool(ready & selectors.EVENT_READ)
        if (is_readable and client.loop_read()) or client.loop_write() or client.loop_misc():
            if self._welcome and self._welcome[0].is_failure:
                raise self._failure(f"refused the connection: {self._welcome[0]}")
            hint = "" if self._welcome else ". It may need mqtts://, or may not speak MQTT 5"
            raise self._failure(f"closed the connection{hint}")
        return is_readable

    def _failure(self, what: str) -> UnavailableError:
        self.close()
        return UnavailableError(f"{self._name} {what}.")

    def _on_connect(self, _: Client, __: Any, ___: Any, answer: ReasonCode, limits: Any) -> None:
        self._welcome = answer, limits

    def _on_publish(self, _: Client, __: Any, id_: int, answer: ReasonCode, ___: Any) -> None:
        self._answers[id_] = answer

    def _on_subscribe(self, _: Client, __: Any, ___: int, answers: Any, ____: Any) -> None:
        if any(answer.is_failure for answer in answers):
            log.warning("%s forbids subscribing, so stale entities may remain.", self._name)

    def _on_message(self, _: Client, __: Any, message: Any) -> None:
        payload = message.payload.decode(errors="replace")
        self._received.append(Message(message.topic, payload, message.retain))
