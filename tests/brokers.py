"""A real Mosquitto on a free loopback port, and a client that keeps what it hears there."""

import json
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from paho.mqtt.client import Client, topic_matches_sub
from paho.mqtt.enums import CallbackAPIVersion

from tests.servers import Process, free_port, install_from_conda_forge, wait_for


class Mosquitto(Process):
    """It keeps retained messages through a `stop` and a `start`.

    `settings` are further lines of its configuration, such as those of another listener.
    """

    def __init__(self, *settings):
        port = free_port()
        self.url = f"mqtt://127.0.0.1:{port}"
        self.folder = Path(tempfile.mkdtemp(prefix="gaitway-test-mosquitto-"))
        self.program = shutil.which("mosquitto") or (
            install_from_conda_forge("mosquitto") / "sbin" / "mosquitto"
        )
        lines = [
            "per_listener_settings true",
            # Started as root, it would otherwise become a user who cannot read the tests' files.
            "user root",
            f"persistence true\npersistence_location {self.folder}/",
            f"listener {port} 127.0.0.1\nallow_anonymous true",
            *settings,
        ]
        (self.folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        super().__init__([self.program, "-c", self.folder / "mosquitto.conf"], port)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def close(self):
        super().close()
        shutil.rmtree(self.folder)

    def password_file(self, user, password):
        beside = Path(self.program).parent.parent / "bin" / "mosquitto_passwd"
        file = self.folder / "passwords"
        command = [shutil.which("mosquitto_passwd") or beside, "-b", "-c", file, user, password]
        subprocess.run(command, check=True, capture_output=True)
        return file

    @contextmanager
    def listener(self):
        """Yields a `Listener` to all topics. Make a new one after the broker restarts."""
        listener = Listener(self.port)
        try:
            yield listener
        finally:
            listener.client.disconnect()
            listener.client.loop_stop()

    def retained(self):
        """The payloads that the broker holds now, by topic."""
        with self.listener() as listener:
            # Retained messages are queued at the subscription, so they come before this one.
            listener.say("end", "of the retained")
            wait_for(lambda: listener.on("end"))
        return {each.topic: each.payload.decode() for each in listener.heard if each.retain}


class Listener:
    def __init__(self, port):
        heard, subscribed = [], []
        self.heard, self.client = heard, Client(CallbackAPIVersion.VERSION2)
        self.client.on_message = lambda _, __, message: heard.append(message)
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.connect("127.0.0.1", port)
        self.client.subscribe("#", qos=1)
        self.client.loop_start()
        wait_for(lambda: subscribed, "the subscription")

    def say(self, topic, payload, retain=False):
        self.client.publish(topic, payload, 1, retain).wait_for_publish(30)

    def on(self, topics):
        """The payloads so far on a topic or a filter, as text."""
        return [m.payload.decode() for m in list(self.heard) if topic_matches_sub(topics, m.topic)]

    def documents(self, topics):
        return [json.loads(payload) for payload in self.on(topics) if payload]
