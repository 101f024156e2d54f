"""Drives the machine's own Firefox over WebDriver BiDi. Playwright needs a build of its own."""

import itertools
import json
import shutil
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

from tests.servers import Process, free_port, wait_for

ENTER = "\ue007"
# With no name lookups, Firefox's own services reach nobody.
PREFERENCES = 'user_pref("network.dns.disabled", true);'


class _Firefox(Process):
    def answers(self):
        return "WebDriver BiDi listening" in self.output


@contextmanager
def firefox(profile):
    """Yields a tab in a new Firefox, whose profile goes into the folder `profile`."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("There is no Firefox on PATH.")
    (profile / "user.js").write_text(PREFERENCES)
    port = free_port()
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", port]
    with (
        _Firefox(command, port),
        connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket,
    ):
        yield Tab(socket)


class Tab:
    """Clicks and types as a user does. `errors` gathers what the page logs or throws."""

    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 900}
        self.call("browsingContext.setViewport", context=self.context, viewport=size)

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(60)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def evaluate(self, function, *nodes):
        """Returns the result of a script's function, which must be a string, number or boolean."""
        answer = self.call(
            "script.callFunction",
            functionDeclaration=function,
            arguments=nodes,
            target={"context": self.context},
            awaitPromise=True,
        )
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def go(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def find(self, xpath):
        """Waits for the last element that matches, which is the topmost dialog's if it has one."""
        query = {"context": self.context, "locator": {"type": "xpath", "value": xpath}}
        nodes = wait_for(lambda: self.call("browsingContext.locateNodes", **query)["nodes"], xpath)
        return {"sharedId": nodes[-1]["sharedId"]}

    def sees(self, text):
        self.find(f'//body[contains(., "{text}")]')

    def press(self, name):
        self._focus(f'//*[self::button or self::a][normalize-space() = "{name}"]')
        self._type(ENTER)

    def follow(self, address):
        self._focus(f'//a[contains(@href, "{address}")]')
        self._type(ENTER)

    def choose(self, name):
        origin = {"type": "element", "element": self.find(f'//label[contains(., "{name}")]')}
        self.evaluate("label => label.scrollIntoView({ block: 'center' })", origin["element"])
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        clicks = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [move, *clicks])

    def type(self, label, text):
        self._focus(f'//input[@aria-label = "{label}" or ../span = "{label}"]')
        self._type(text)

    def upload(self, path):
        field = self.find('//input[@type = "file"]')
        self.call("input.setFiles", context=self.context, element=field, files=[str(path)])

    def _focus(self, xpath):
        """Tries again if the page replaces the element meanwhile."""
        focus = "element => (element.focus(), element === document.activeElement)"
        wait_for(lambda: self.evaluate(focus, self.find(xpath)), f"the focus on {xpath}")

    def _type(self, text):
        self._perform("key", [{"type": t, "value": k} for k in text for t in ("keyDown", "keyUp")])

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self.context, actions=[source])
