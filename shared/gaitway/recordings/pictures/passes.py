"""Chooses one person's passes among those in a recording of a scene."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from gaitway.errors import InvalidInputError, SeveralPeopleError, UnusableWalkError
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.detections import Flaw
from gaitway.silhouette.tracking import TrackedFrame, masks_of
from gaitway.walk import Walk

MOST_LISTED = 20
TWO_AT_ONCE = "Two people are in view at once. Set `body` to one person's passes, such as 1 or 1,3."
FLAW_ADVICE: dict[Flaw, str] = {
    "cut-off": "People are cut off by the picture's edge. Keep head and feet in view for a stride.",
    "hidden": "Feet or other parts of people are hidden. Aim at clear, well-lit floor.",
    "crowded": "People overlap each other. Watch a place where they walk apart.",
    "small": "People are too small. Move closer, zoom in, or use the camera's main stream.",
}

Track = Sequence[TrackedFrame]


def choose_passes(
    passes: Sequence[Track], body: str | None, left_out: Mapping[Flaw, int]
) -> list[Walk]:
    """Returns the passes that `body` numbers, such as "1,3", or else all of them.

    Raises if two of those are in view at once. `left_out` explains why there are none.
    """
    if not passes:
        advice = "A walker must be in view from head to feet for a stride."
        if left_out:
            advice = FLAW_ADVICE[max(left_out, key=lambda flaw: left_out[flaw])]
        raise UnusableWalkError(f"Nobody walks through this recording. {advice}", "nobody")
    wanted = [passes[number - 1] for number in pass_numbers(passes, body)]
    if any(later[0].time_s <= earlier[-1].time_s for earlier, later in pairwise(wanted)):
        raise SeveralPeopleError(f"{TWO_AT_ONCE} The passes are {_listed(passes)}.")
    return [Walk(masks=masks_of(track)) for track in wanted]


def pass_numbers(passes: Sequence[Track], body: str | None) -> list[int]:
    numbers = {str(number): number for number in range(1, len(passes) + 1)}
    chosen = numbers.keys() if body is None else {part.strip() for part in body.split(",")}
    if not numbers.keys() >= chosen:
        raise InvalidInputError(f"There is no pass {body!r}. The passes are {_listed(passes)}.")
    return sorted(numbers[name] for name in chosen)


def describe_pass(track: Track) -> str:
    return f"{track[0].time_s:.1f} to {track[-1].time_s:.1f} s, {_way(track)}"


def _listed(passes: Sequence[Track]) -> str:
    lines = [f"{n}: {describe_pass(track)}" for n, track in enumerate(passes[:MOST_LISTED], 1)]
    more = len(passes) - len(lines)
    return "; ".join(lines) + (f"; and {more} more" if more else "")


def _way(track: Track) -> str:
    first, last = (Box.at(*track[end].silhouette.box_px) for end in (0, -1))
    if abs(last.x - first.x) > 2 * abs(last.height - first.height):
        return "left to right" if last.x > first.x else "right to left"
    return "towards the camera" if last.height > first.height else "away from the camera"
