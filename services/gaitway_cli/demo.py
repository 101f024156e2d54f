"""`gaitway up --demo`: simulated people on simulated cameras, through the public API alone."""

import logging
import random
import shlex
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gaitway.client import Client
from gaitway.documents.events import EventType
from gaitway.documents.keys import Role
from gaitway.documents.sightings import Sighting
from gaitway.errors import GaitwayError, NotFoundError
from gaitway.recordings import to_json
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import simulate_masks
from gaitway.streams.batch import Kind
from gaitway.walk import Walk
from gaitway_capture.agent import Agent
from gaitway_capture.links import open_link
from gaitway_capture.replay import ticks_of
from gaitway_capture.source import Tick
from gaitway_cli.output import complain, say

SUBJECTS = {f"walker-{number:02}": number for number in range(1, 13)}
REGULARS = {"the first regular": 101, "the second regular": 102}
"""People who are not enrolled and keep coming back. Each number is the seed of a simulated body."""
HEADINGS_DEG = {"entrance": 0, "corridor": 35, "exit": 180, "yard": 90}
"""The cameras, in the order in which everybody passes them, and which way people walk there."""
VIDEO_CAMERA = "yard"

_FPS = 30
_TURN_S = 6


def walker_of(turn: int) -> tuple[str, int]:
    """Returns who comes in at that turn, and their seed."""
    chance = random.Random(turn)
    if turn % 3 == 0:
        return list(REGULARS.items())[turn // 3 % len(REGULARS)]
    if turn % 9 == 5:
        return "a stranger", chance.randrange(1000, 100_000)
    return chance.choice(list(SUBJECTS.items()))


def walk_past(camera: str, person: int, seed: int) -> Walk:
    heading_deg = HEADINGS_DEG[camera] + random.Random(seed).uniform(-8, 8)
    if camera == VIDEO_CAMERA:
        masks = simulate_masks(person, seed, heading_deg=heading_deg).masks
        assert masks is not None
        # A video camera's boxes lie between pixels. Whole ones would pass for another tool's.
        return Walk(masks=replace(masks, boxes_px=masks.boxes_px + np.float32(0.5)))
    return simulate_walk(Person.random(person), seed, heading_deg=heading_deg)


@dataclass
class SimulatedCamera:
    """Shows one walker after another, for ever. `passes` says when the last few set off."""

    name: str
    passes: dict[float, str] = field(default_factory=dict)
    live = False

    @property
    def kinds(self) -> Sequence[Kind]:
        return ["silhouette" if self.name == VIDEO_CAMERA else "kinect-v2"]

    def __iter__(self) -> Iterator[Tick]:
        place, clock_s = list(HEADINGS_DEG).index(self.name), 0.0
        for turn in count():
            who, person = walker_of(turn - place)
            walk = walk_past(self.name, person, 100 + turn * len(HEADINGS_DEG) + place)
            while clock_s < turn * _TURN_S + place:
                yield Tick(clock_s := clock_s + 1 / _FPS)
            self.passes = dict(list(self.passes.items())[-9:]) | {time.time(): who}
            for tick in ticks_of(walk, "walker", clock_s + 1 / _FPS):
                yield tick
            clock_s = tick.time_s

    def who_passed(self, at_s: float) -> str:
        return min(self.passes.items(), key=lambda each: abs(each[0] - at_s))[1]


def run_demo(url: str, admin_key: str, stop: threading.Event) -> None:
    # The cameras lose their server when the demo ends, which needs no warning.
    logging.getLogger("gaitway_capture").setLevel(logging.ERROR)
    try:
        with Client(url, admin_key) as client, TemporaryDirectory(prefix="gaitway-demo-") as folder:
            client.change_settings(link_visitors=True)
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
    for subject, person in SUBJECTS.items():
        client.create_subject(subject, f"Simulated walker {person}", consent="Not a real person.")
        for seed, camera in enumerate([*HEADINGS_DEG, *HEADINGS_DEG, VIDEO_CAMERA]):
            client.enroll(subject, walk_past(camera, person, seed), camera=camera)


def _print_instructions(client: Client, url: str, file: Path) -> None:
    subject, person = next(iter(SUBJECTS.items()))
    file.write_bytes(to_json(walk_past("entrance", person, seed=99)))
    header = f"Authorization: Bearer {client.create_key(Role.OPERATOR, 'demo').key}"
    say("")
    say(f"Console: open {url}/ and sign in with the admin key. The API's docs: {url}/docs")
    say(f"Ask who this is (it is {subject}):")
    say(f'  curl -H "{header}" -F {shlex.quote(f"file=@{file}")} "{url}/match?top=3"')
    say("")
    say("Simulated people now walk past three Kinects and a camera that gives silhouettes.")
    say("Two who are not enrolled keep coming back: name them on the Visitors page.")
    say("Ctrl-C ends the demo.")


def _play(camera: SimulatedCamera, url: str, key: str, stop: threading.Event) -> None:
    # Somebody may revoke the camera's key in the console, which then shows it going offline.
    with suppress(GaitwayError), open_link(camera.name, url=url, key=key) as link:
        Agent(camera, link, stop).run()


def _print_sightings(client: Client, cameras: dict[str, SimulatedCamera]) -> None:
    with suppress(GaitwayError, RuntimeError):
        for event in client.events(after=0):
            if event.type == EventType.SIGHTING:
                sighting = Sighting.model_validate(event.data)
                say(_line(sighting, f"{sighting.verdict:<8} {sighting.subject or ''}", cameras))
            elif event.type == EventType.UPDATE:
                _print_return(client, Sighting.model_validate(event.data), cameras)


def _print_return(client: Client, sighting: Sighting, cameras: dict[str, SimulatedCamera]) -> None:
    # Somebody may have named or erased the visitor meanwhile.
    with suppress(NotFoundError):
        way = client.visitor(sighting.visitor).way if sighting.visitor else []
        if len(way) > 1 and way[-1].sighting == sighting.id:
            result = f"visitor  {sighting.visitor:.6}, last seen at {way[-2].camera}"
            say(_line(sighting, result, cameras))


def _line(sighting: Sighting, result: str, cameras: dict[str, SimulatedCamera]) -> str:
    line = f"{sighting.started_at.astimezone():%H:%M:%S}  {sighting.camera:<9} {result:<19}"
    if camera := cameras.get(sighting.camera):
        line += f" (it was {camera.who_passed(sighting.started_at.timestamp())})"
    return line
