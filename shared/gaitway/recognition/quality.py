"""Describes how good a walk is, and what an enrolment still lacks."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaitway.walk import Direction

ENOUGH_WALKS = 3
ENOUGH_CYCLES = 6


@dataclass(frozen=True)
class Quality:
    """What was found in a walk. It holds no measurement of the body.

    kinds: the walk's skeleton model, `silhouette`, or both.
    direction: as seen from the camera; unknown where the coordinates are not the camera's.
    dropped: how many frames were left out, by cause.
    other_segmenter: its masks were cut from a scene, but not by the person model that reads video.
    """

    kinds: tuple[str, ...]
    frames: int
    duration_s: float
    cycles: int
    direction: Direction
    dropped: dict[str, int]
    other_segmenter: bool = False


def advice(walks: Sequence[Quality]) -> list[str]:
    """Returns tips that would help to recognise a subject with these walks, the best first."""
    tips = []
    if any(walk.other_segmenter for walk in walks):
        tips.append(
            "If video is to recognise this person, enrol them again from video and delete the"
            " older walks: masks from Gaitway 0.2.0 or another tool compare badly with today's."
        )
    if len(walks) < ENOUGH_WALKS:
        tips.append(f"Enrol {ENOUGH_WALKS - len(walks)} more of this person's walks.")
    if walks and sum(walk.cycles for walk in walks) < ENOUGH_CYCLES:
        tips.append("Enrol longer walks: start outside the camera's view and do not stop in it.")
    # A tracker fits a walker seen from behind differently, so neither view stands for the other.
    seen = {walk.direction for walk in walks if walk.kinds != ("silhouette",)}
    if seen & {"towards", "away"}:
        wanted = {"towards": "towards the camera", "away": "away from the camera"}
        tips += [f"Enrol a walk {words}." for way, words in wanted.items() if way not in seen]
    if any(sum(walk.dropped.values()) > walk.frames / 3 for walk in walks):
        tips.append("Many frames were dropped: keep the whole body in view, feet included.")
    return tips


def camera_advice(camera: str) -> str:
    return f"Enrol a walk from the camera {camera}, which has none of this person's walks yet."
