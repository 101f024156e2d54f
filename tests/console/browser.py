"""Drives the console in a real Chromium."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from gaitway.recordings import to_json
from tests.servers import ADMIN_KEY, wait_for

TIMEOUT_MS = 60_000
NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

# The floor and the shadows are faint, so the opaque pixels are a figure's.
FIGURE_BOX = """canvas => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const [xs, ys] = [[], []];
    for (let pixel = 0; pixel < width * height; pixel++) {
        if (data[4 * pixel + 3] > 200) xs.push(pixel % width), ys.push(Math.floor(pixel / width));
    }
    xs.sort((a, b) => a - b);
    return xs.length ? [xs[0], ys[0], xs.at(-1), ys.at(-1)].map((edge) => edge / height) : null;
}"""


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("The console's tests need `chromium` on PATH.")
    expect.set_options(timeout=TIMEOUT_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=NO_BACKGROUND_TRAFFIC) as browser,
    ):
        yield browser


class Console:
    """One tab. `faults` gathers its errors, its dialogs and any request that it must not make."""

    def __init__(self, context, url):
        self.url, self.key, self.faults = url, ADMIN_KEY, []
        self.page = page = context.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        page.on("dialog", lambda shown: (self.faults.append("a dialog"), shown.dismiss()))
        page.on("request", self._check_request)
        self._foreseen = []

    def _check_request(self, request):
        if not request.url.startswith(f"{self.url}/") or self.key in request.url:
            self.faults.append(f"a request for {request.url}")

    def foresee(self, cause):
        """Chromium logs each failed request as an error. A test names those that it provokes."""
        self._foreseen.append(f"Failed to load resource: .*({cause})")

    def unforeseen_faults(self):
        return [f for f in self.faults if not any(re.match(cause, f) for cause in self._foreseen)]

    def sign_in(self, place="/", key=ADMIN_KEY):
        self.go(place)
        self.key = key
        self.page.get_by_label("Key", exact=True).fill(key)
        self.page.keyboard.press("Enter")

    def go(self, place):
        self.page.goto(f"{self.url}/#{place}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        """The topmost dialog's, if it has one of this name."""
        self.button(name).last.press("Enter")

    def follow(self, name):
        """Returns once the page has been left, so that the next step finds nothing of it."""
        left = self.page.locator("main > *").first.element_handle()
        self.page.get_by_role("link", name=name).first.press("Enter")
        left.wait_for_element_state("hidden")

    def fill(self, label, text):
        self.page.get_by_label(re.compile(f"^{re.escape(label)}")).last.fill(text)

    def type(self, label, keys):
        """Unlike `fill`, it can leave a date or a time half filled in."""
        self.page.get_by_label(label).press_sequentially(keys)

    @property
    def dialog(self):
        return self.page.get_by_role("dialog").last

    def close_dialog(self, name):
        """Presses a button, and waits for the answer that closes all dialogs."""
        self.press(name)
        expect(self.page.get_by_role("dialog")).to_have_count(0)

    def choose(self, name):
        self.page.get_by_role("dialog").get_by_role("radio", name=name).check()

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def is_at(self, heading):
        expect(self.page.get_by_role("heading", level=1)).to_have_text(heading)

    def drop(self, **contents):
        """Drops files, named by the keywords, on the drop zone."""
        transfer = self.page.evaluate_handle(
            """files => {
                const transfer = new DataTransfer();
                for (const [name, text] of files) transfer.items.add(new File([text], name));
                return transfer;
            }""",
            [[name, _text_of(content)] for name, content in contents.items()],
        )
        self.page.locator(".drop-zone").dispatch_event("drop", {"dataTransfer": transfer})

    @contextmanager
    def delaying(self, address, action, method="GET"):
        """Holds the first such request that `action` causes until the block has ended."""
        held = []

        def hold(route):
            if held or route.request.method != method:
                route.continue_()
            else:
                held.append(route)

        self.page.route(address, hold)
        action()
        # Playwright calls its handlers only while it is being asked something.
        wait_for(lambda: self.page.title() and held, address)
        yield
        with self.page.expect_request_finished(lambda request: request == held[0].request):
            held[0].continue_()
        # Without a timeout, a browser need never call back.
        self.page.evaluate("new Promise((idle) => requestIdleCallback(idle, { timeout: 500 }))")

    def download(self, name):
        with self.page.expect_download() as coming:
            self.press(name)
        return coming.value.path().read_text("utf-8-sig")


def _text_of(content):
    return content if isinstance(content, str) else to_json(content).decode()


def figure_in(place):
    """Left, top, right and bottom of what is drawn, in heights of the canvas."""
    canvas = place.locator("canvas")
    canvas.scroll_into_view_if_needed()
    return wait_for(lambda: canvas.evaluate(FIGURE_BOX), "a figure")


def assert_whole(place):
    """Checks that the element shows, and is no narrower than its content would like to be."""
    expect(place).to_be_visible()
    missing_px = place.evaluate("""element => {
        const shown = element.offsetWidth;
        Object.assign(element.style, { position: "fixed", width: "max-content" });
        const wanted = element.offsetWidth;
        element.removeAttribute("style");
        return wanted - shown;
    }""")
    assert missing_px <= 1


def assert_moves(place):
    first = figure_in(place)
    wait_for(lambda: figure_in(place) != first, "the figure to move")


@contextmanager
def console_at(browser, url, **options):
    with browser.new_context(locale="en-GB", timezone_id="Asia/Kolkata", **options) as context:
        console = Console(context, url)
        yield console
        assert console.page.locator("img[src=x]").count() == 0
        assert console.unforeseen_faults() == []
