"""Times the console in Chromium, on a small site and a large one.

python -m benchmarks.speed.console

A time runs until the page shows all that it asked for. Chromium draws with no graphics card, and
shares the machine with the server and the cameras.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.speed import crowds, live, sites
from benchmarks.speed.rows import seconds
from benchmarks.speed.wide import add_sightings
from gaitway.recordings import to_json
from tests.console.browser import chromium
from tests.servers import ADMIN_KEY, Gaitway, Redis
from tests.site import items

Figures = Iterator[tuple[str, str]]

SITES = ((100, 1_000, 4), (100_000, 1_000_000, 50))
"""Each site is given as its numbers of subjects, sightings and cameras."""

REPEATS = 5
WATCHED_S = 60

_SHOWN = """async selector => {
    while (!document.querySelector(selector) || document.querySelector(".loading"))
        await new Promise(requestAnimationFrame);
}"""
# Each drawing starts with `reset`.
_COUNT_DRAWINGS = """() => {
    const { prototype } = CanvasRenderingContext2D, { reset } = prototype;
    window.drawings = new Map();
    prototype.reset = function () {
        drawings.set(this, (drawings.get(this) ?? 0) + 1);
        reset.call(this);
    };
}"""


def new_tab(browser: Browser) -> Page:
    """Returns a tab that is signed in and has an empty cache."""
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.add_init_script(f"sessionStorage.setItem('gaitway.key', '{ADMIN_KEY}')")
    return page


def until_shown(page: Page, action: Callable[[], object], selector: str) -> float:
    return seconds(lambda: (action(), page.evaluate(_SHOWN, selector)))


def in_ms(times_s: Iterable[float]) -> str:
    return f"{1000 * median(times_s):,.0f} ms"


def loads(browser: Browser, url: str) -> Figures:
    def load_twice(latency_ms: int) -> tuple[float, float]:
        with new_tab(browser) as page:
            network = page.context.new_cdp_session(page)
            network.send("Network.enable")
            unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
            network.send("Network.emulateNetworkConditions", {"latency": latency_ms, **unlimited})
            first_s = until_shown(page, lambda: page.goto(f"{url}/#/subjects"), "tbody")
            return first_s, until_shown(page, page.reload, "tbody")

    for where, latency_ms in (("over loopback", 0), ("40 ms away", 40)):
        first_s, again_s = zip(*(load_twice(latency_ms) for _ in range(REPEATS)), strict=True)
        yield f"First load, {where}", in_ms(first_s)
        yield f"Reload, {where}", in_ms(again_s)


def pages(page: Page, server: Gaitway) -> Figures:
    def visit(place: str, selector: str) -> float:
        until_shown(page, lambda: page.goto(f"{server.url}/#/match"), ".drop-zone")
        return until_shown(page, lambda: page.goto(f"{server.url}/#{place}"), selector)

    def search() -> float:
        visit("/subjects", "tbody")
        box = page.get_by_role("searchbox")
        return until_shown(page, lambda: box.fill("p99"), "tr:first-child a[href*=p99]")

    def match(person: int) -> float:
        visit("/settings", ".well")
        visit("/match", ".drop-zone")
        file = {"name": "walk", "mimeType": "", "buffer": to_json(crowds.walk_of(person, seed=1))}
        return until_shown(page, lambda: page.set_input_files("[type=file]", file), "canvas")

    seen = next(each for each in items(server.http, "/sightings") if each["candidates"])
    for work, place, selector in (
        ("Subjects", "/subjects", "tbody"),
        ("A subject", "/subjects/p3", "canvas"),
        ("Sightings", "/sightings", "tbody"),
        ("Sightings, filtered", "/sightings?camera=c1&review=unreviewed", "tbody"),
        ("A sighting, with both replays", f"/sightings/{seen['id']}", "canvas"),
        ("Live", "/", "canvas"),
    ):
        yield work, in_ms(visit(place, selector) for _ in range(REPEATS))
    yield "Searching subjects, from the last key", in_ms(search() for _ in range(REPEATS))
    yield "Matching a file", in_ms(map(match, range(REPEATS)))


def watching(page: Page, url: str, redis_url: str, cameras: int) -> Figures:
    """Measures Live while somebody walks before every camera, and then while nobody does."""
    tools = page.context.new_cdp_session(page)

    def heap_mb() -> float:
        tools.send("HeapProfiler.collectGarbage")
        return tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6

    def processor_s() -> float:
        system = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
        return sum(process["cpuTime"] for process in system["processInfo"])

    sending = threading.Thread(
        target=live.send, args=(redis_url, live.script(cameras, 100, WATCHED_S + 20))
    )
    sending.start()
    page.goto(url)
    page.wait_for_timeout(15_000)
    before_mb = heap_mb()
    page.evaluate(_COUNT_DRAWINGS)
    watched_s = seconds(lambda: page.wait_for_timeout(1000 * WATCHED_S))
    drawings = page.evaluate("[...drawings.values()]")
    yield "Live: views on a screen of 1920 by 1080", str(len(drawings))
    yield "Live: frames a second in each, of 30", f"{median(drawings) / watched_s:.0f}"
    yield "Live: script memory, and a minute later", f"{before_mb:.1f}, {heap_mb():.1f} MB"
    sending.join()
    page.wait_for_timeout(5_000)
    before_s = processor_s()
    idle_s = seconds(lambda: page.wait_for_timeout(5_000))
    yield "Live: cores used with nobody in view", f"{(processor_s() - before_s) / idle_s:.2f}"


def site(browser: Browser, subjects: int, sightings: int, cameras: int) -> Figures:
    with (
        sites.store("Postgres", subjects) as place,
        Redis() as broker,
        Gaitway("up", redis_url=broker.url, camera_offline_s=3600, **place) as server,
    ):
        with new_tab(browser) as page:
            yield from watching(page, server.url, broker.url, cameras)
        add_sightings(place, sightings)
        yield from loads(browser, server.url)
        with new_tab(browser) as page:
            yield from pages(page, server)


def main() -> None:
    with chromium() as browser:
        small, large = (dict(site(browser, *size)) for size in SITES)
    headings = ("{:,} subjects, {:,} sightings, {} cameras".format(*size) for size in SITES)
    print(f"| Work | {' | '.join(headings)} |\n| --- | ---: | ---: |")
    for work in small:
        print(f"| {work} | {small[work]} | {large[work]} |")


if __name__ == "__main__":
    main()
