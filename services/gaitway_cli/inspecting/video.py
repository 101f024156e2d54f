"""Looks at a video file or a live camera, and says what its installer should change."""

import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np

from gaitway.crossing import Direction, crossing_of
from gaitway.errors import InvalidInputError
from gaitway.recordings.pictures.passes import FLAW_ADVICE, Track, describe_pass
from gaitway.silhouette.detections import Flaw
from gaitway.silhouette.tracking import masks_of
from gaitway.video import models
from gaitway.video.watching import FEWEST_FPS, Survey, survey
from gaitway_capture.cameras_file import read_cameras
from gaitway_capture.video import VideoSource

SMALL_WALKER_PX = 60
SHORT_PASS_S = 1.2
# A flaw is worth mending if it costs this many frames for each one that is kept. Every walker is
# cut off on entering and on leaving, so more of that is normal.
TOLERATED: dict[Flaw, float] = {"cut-off": 1.0, "hidden": 0.25, "crowded": 0.25, "small": 0.25}


@dataclass(frozen=True)
class PassFacts:
    number: int
    when: str
    frames: int
    height_px: int
    direction: Direction | None


@dataclass(frozen=True)
class VideoFacts:
    """What `gaitway inspect` reports of a video. `left_out` counts unused outlines by cause."""

    width_px: int
    height_px: int
    duration_s: float
    fps: float | None
    passes: list[PassFacts]
    left_out: dict[Flaw, int]
    advice: list[str]


def camera_named(name: str, path: Path) -> VideoSource:
    sources = {camera.name: camera.source for camera in read_cameras(path)}
    if name not in sources:
        # What was given may be an address, and so is not quoted.
        raise InvalidInputError(f"Name one of the cameras in {path}: {', '.join(sources)}.")
    return sources[name]


def survey_camera(camera: VideoSource, seconds: float) -> Survey:
    """A file that stands for a camera is read to its end."""
    if camera.live:
        models.load(models.PERSON_MODEL)  # A download must not use up the time for watching.
        print(f"Watching for {seconds:g} s. Walk past now.", file=sys.stderr, flush=True)
    with closing(camera.pictures()) as pictures:
        wanted = takewhile(lambda picture: picture.time_s <= seconds or not camera.live, pictures)
        return survey(wanted, camera.layout)


def direction_of(track: Track, found: Survey) -> Direction | None:
    line, scene = found.layout.line, found.scene
    return crossing_of(masks_of(track), line.in_pixels(scene.size)) if line and scene else None


def video_facts(found: Survey) -> VideoFacts:
    fps = round((found.pictures - 1) / found.duration_s, 1) if found.duration_s else None
    passes = [
        PassFacts(
            number,
            describe_pass(track),
            len(track),
            round(float(np.median([frame.silhouette.box_px[3] for frame in track]))),
            direction_of(track, found),
        )
        for number, track in enumerate(found.passes, 1)
    ]
    size = found.scene.size if found.scene else (0, 0)
    advice = list(dict.fromkeys(_advice(found, fps, passes)))
    return VideoFacts(*size, round(found.duration_s, 1), fps, passes, found.left_out, advice)


def _advice(found: Survey, fps: float | None, passes: list[PassFacts]) -> Iterator[str]:
    if fps and round(fps) < FEWEST_FPS:
        yield f"There are too few frames: {fps:g} a second. Set the camera to {FEWEST_FPS} or more."
    kept = sum(each.frames for each in passes)
    for flaw, count in found.left_out.items():
        if count > TOLERATED[flaw] * kept:
            yield FLAW_ADVICE[flaw]
    if not passes:
        yield "Have somebody walk through the picture, in view from head to feet."
        return
    if found.layout.line and not any(each.direction for each in passes):
        yield "No pass crosses the line. Put it where the paths of the feet go on to both sides."
    if np.median([each.height_px for each in passes]) < SMALL_WALKER_PX:
        yield FLAW_ADVICE["small"]
    if np.median([track[-1].time_s - track[0].time_s for track in found.passes]) < SHORT_PASS_S:
        yield "Passes have too few frames for a whole stride. Show a longer stretch of the path."
