"""The passes in a recording of a scene, and the choice among them."""

from collections import defaultdict
from collections.abc import Iterable

from gaitway.errors import InvalidInputError, SeveralPeopleError, UnusableWalkError
from gaitway.silhouette.alignment import stack
from gaitway.silhouette.tracking import Seen
from gaitway.walk import Walk

MOST_LISTED = 20


def choose_passes(frames: Iterable[Seen], body: str | None) -> list[Walk]:
    """Every pass, unless two people were in view at once. `body` is numbers, such as "1,3"."""
    tracks = defaultdict(list)
    for seen in frames:
        tracks[seen.track].append(seen)
    if not tracks:
        raise UnusableWalkError(
            "Nobody walks through this recording. The camera must stand still, and see a walker"
            " from head to feet at an eighth of the picture's height or more.",
            "nobody",
        )
    in_order = sorted(tracks.values(), key=lambda track: track[0].time_s)
    passes = {str(number): track for number, track in enumerate(in_order, start=1)}
    chosen = list(passes) if body is None else [part.strip() for part in body.split(",")]
    if not passes.keys() >= set(chosen):
        raise InvalidInputError(f"There is no pass {body!r}. The passes are {_listed(passes)}.")
    wanted = [track for number, track in passes.items() if number in chosen]
    ids = {track[0].track for track in wanted}
    if any(seen.company & ids for track in wanted for seen in track):
        raise SeveralPeopleError(
            "Two people are in view at once. Set `body` to one person's passes, such as 1 or 1,3."
            f" The passes are {_listed(passes)}."
        )
    return [
        Walk(masks=stack([seen.time_s for seen in track], [seen.silhouette for seen in track]))
        for track in wanted
    ]


def _listed(passes: dict[str, list[Seen]]) -> str:
    lines = [
        f"{number}: {track[0].time_s:.1f} to {track[-1].time_s:.1f} s, {_way(track)}"
        for number, track in list(passes.items())[:MOST_LISTED]
    ]
    more = len(passes) - len(lines)
    return "; ".join(lines) + (f"; and {more} more" if more else "")


def _way(track: list[Seen]) -> str:
    (start, _, _, height), (end, _, _, last_height) = (track[i].silhouette.box_px for i in (0, -1))
    if abs(end - start) > 2 * abs(last_height - height):
        return "left to right" if end > start else "right to left"
    return "towards the camera" if last_height > height else "away from the camera"
