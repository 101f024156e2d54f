"""`gaitway up --demo`: simulated people on simulated cameras, through the public API alone."""

import logging
import random
import shlex
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from gaitway.client import Client
from gaitway.documents.events import EventType
from gaitway.documents.keys import Role
from gaitway.documents.sightings import Sighting
from gaitway.errors import GaitwayError
from gaitway.recordings import to_json
from gaitway.simulation import Person, simulate_walk
from gaitway.streams.batch import Kind
from gaitway_capture.agent import Agent
from gaitway_capture.links import open_link
from gaitway_capture.replay import ticks_of
from gaitway_capture.source import Tick
from gaitway_cli.output import complain, say

SUBJECTS = {f"walker-{number:02}": Person.random(number) for number in range(1, 13)}
STRANGER = "a stranger"
STRANGER_SHARE = 0.25
HEADINGS_DEG = {"entrance": 0, "exit": 180, "corridor": 35}
"""Each camera, and which way people pass it."""

_FPS = 30


@dataclass
class SimulatedCamera:
    """Shows one walker after another, for ever. `passes` says when the last few set off."""

    name: str
    passes: dict[float, str] = field(default_factory=dict)
    kinds: Sequence[Kind] = ("kinect-v2",)
    live = False

    def __iter__(self) -> Iterator[Tick]:
        chance, clock_s = random.Random(self.name), 0.0
        pause_s = 1.5 * list(HEADINGS_DEG).index(self.name)
        while True:
            for _ in range(round(pause_s * _FPS)):
                yield Tick(clock_s := clock_s + 1 / _FPS)
            who, person = chance.choice(list(SUBJECTS.items()))
            if self.passes and chance.random() < STRANGER_SHARE:
                who, person = STRANGER, Person.random(chance.randrange(1000, 2000))
            heading_deg = HEADINGS_DEG[self.name] + chance.uniform(-8, 8)
            walk = simulate_walk(person, chance.randrange(100, 2**30), heading_deg=heading_deg)
            self.passes = dict(list(self.passes.items())[-9:]) | {time.time(): who}
            for tick in ticks_of(walk, "walker", clock_s + 1 / _FPS):
                yield tick
            clock_s, pause_s = tick.time_s, chance.uniform(2, 5)

    def who_passed(self, at_s: float) -> str:
        return min(self.passes.items(), key=lambda each: abs(each[0] - at_s))[1]


def run_demo(url: str, admin_key: str, stop: threading.Event) -> None:
    # The cameras lose their server when the demo ends, which needs no warning.
    logging.getLogger("gaitway_capture").setLevel(logging.ERROR)
    try:
        with Client(url, admin_key) as client, TemporaryDirectory(prefix="gaitway-demo-") as folder:
            _enrol(client)
            client.wait_for_model()
            _print_instructions(client, url, Path(folder) / "walk.json")
            cameras = {name: SimulatedCamera(name) for name in HEADINGS_DEG}
            for camera in cameras.values():
                key = client.create_key(Role.CAMERA, "demo", camera.name).key
                threading.Thread(target=_play, args=(camera, url, key, stop), daemon=True).start()
            threading.Thread(target=_print_sightings, args=(client, cameras), daemon=True).start()
            stop.wait()
    except GaitwayError as error:
        if not stop.is_set():
            complain(f"The demo has stopped: {error}")


def _enrol(client: Client) -> None:
    say(f"Enrolling {len(SUBJECTS)} simulated people...")
    for number, (subject, person) in enumerate(SUBJECTS.items(), 1):
        client.create_subject(subject, f"Simulated walker {number}", consent="Not a real person.")
        for seed, heading_deg in enumerate(2 * [*HEADINGS_DEG.values()]):
            client.enroll(subject, simulate_walk(person, seed, heading_deg=heading_deg))


def _print_instructions(client: Client, url: str, file: Path) -> None:
    subject, person = next(iter(SUBJECTS.items()))
    file.write_bytes(to_json(simulate_walk(person, seed=99)))
    header = f"Authorization: Bearer {client.create_key(Role.OPERATOR, 'demo').key}"
    say("")
    say(f"Console: open {url}/ and sign in with the admin key. The API's docs: {url}/docs")
    say(f"Ask who this is (it is {subject}):")
    say(f'  curl -H "{header}" -F {shlex.quote(f"file=@{file}")} "{url}/match?top=3"')
    say("")
    say("Simulated people and strangers now walk past three cameras. Ctrl-C ends the demo.")


def _play(camera: SimulatedCamera, url: str, key: str, stop: threading.Event) -> None:
    # A visitor may revoke the camera's key in the console, which then shows it going offline.
    with suppress(GaitwayError), open_link(camera.name, url=url, key=key) as link:
        Agent(camera, link, stop).run()


def _print_sightings(client: Client, cameras: dict[str, SimulatedCamera]) -> None:
    with suppress(GaitwayError, RuntimeError):
        for event in client.events(after=0):
            if event.type == EventType.SIGHTING:
                say(_line(Sighting.model_validate(event.data), cameras))


def _line(sighting: Sighting, cameras: dict[str, SimulatedCamera]) -> str:
    line = (
        f"{sighting.started_at.astimezone():%H:%M:%S}  {sighting.camera:<9}"
        f" {sighting.verdict:<8} {sighting.subject or '':<10}"
    )
    if camera := cameras.get(sighting.camera):
        line += f" (it was {camera.who_passed(sighting.started_at.timestamp())})"
    return line
