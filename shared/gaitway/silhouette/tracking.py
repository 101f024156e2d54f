"""One track for each walker, from one foreground mask after another."""

from dataclasses import dataclass, field
from itertools import count
from math import inf

from gaitway.arrays import Bytes
from gaitway.silhouette.alignment import SMALLEST_HEIGHT_PX, Silhouette, align
from gaitway.silhouette.bodies import Body, Box, find_bodies

LOST_AFTER_S = 0.6
# After a longer overlap nobody can say who came out on which side, and after longer at the side of
# the picture it may be somebody else who comes in. Either starts a new track.
LONGEST_HIDDEN_S = 1.2
LONGEST_AT_THE_SIDE_S = 0.4
STILL_AFTER_S = 2.0
# Until something upright has been seen whole this often and has gone this far, in its own heights,
# it may be a door or a patch of light. Its frames are held back meanwhile.
FRAMES_TO_CONFIRM = 6
TRAVEL_TO_CONFIRM = 0.3
LONGEST_HELD_S = 2.0
WIDEST_BODY = 0.9
BULKIEST_BODY = 0.33


@dataclass(frozen=True)
class Seen:
    """One walker in one picture, whole and apart from the others.

    company: the other tracks in that picture, whether or not they turn out to be walkers.
    """

    track: int
    time_s: float
    silhouette: Silhouette
    company: frozenset[int]


@dataclass(eq=False)
class _Track:
    id: int
    box: Box
    seen_s: float
    moved_s: float
    whole_s: float
    rest: Box
    speed_px_s: float = 0.0
    first_whole: Box | None = None
    confirmed: bool = False
    held: list[Seen] = field(default_factory=list)

    def expected(self, time_s: float) -> Box:
        return self.box.moved(self.speed_px_s * (time_s - self.seen_s))

    def follow(self, box: Box, time_s: float) -> None:
        if time_s > self.seen_s:
            elapsed_s = time_s - self.seen_s
            speed_px_s = (box.x - self.box.x) / elapsed_s
            self.speed_px_s += min(1, elapsed_s / 0.3) * (speed_px_s - self.speed_px_s)
        if _travel(self.rest, box) > 0.1:
            self.rest, self.moved_s = box, time_s
        self.box, self.seen_s = box, time_s

    def coast(self, within: Box, time_s: float) -> None:
        """Carries on unseen at the last speed, inside the group that hides it."""
        box = self.expected(time_s)
        self.box = box.moved(max(0, within.left - box.left) + min(0, within.right - box.right))
        self.seen_s = time_s

    def release(self, silhouette: Silhouette, present: frozenset[int]) -> list[Seen]:
        self.first_whole, self.whole_s = self.first_whole or self.box, self.seen_s
        self.held.append(Seen(self.id, self.seen_s, silhouette, present - {self.id}))
        travelled = _travel(self.first_whole, self.box) > TRAVEL_TO_CONFIRM
        self.confirmed |= travelled and len(self.held) >= FRAMES_TO_CONFIRM
        if not self.confirmed:
            return []
        released, self.held = self.held, []
        return released


class Tracker:
    def __init__(self) -> None:
        self._ids = count(1)
        self._tracks: list[_Track] = []
        self.moving: list[Bytes] = []
        """The masks of all that moves in the last picture, which a background must not learn."""

    def in_view(self) -> set[int]:
        return {track.id for track in self._tracks if track.confirmed}

    def held_from_s(self) -> float:
        return min((track.held[0].time_s for track in self._tracks if track.held), default=inf)

    def forget(self) -> None:
        """Ends every track. Their ids are not used again."""
        self._tracks = []

    def update(self, time_s: float, foreground: Bytes) -> list[Seen]:
        """Each track's frames come in order, though its first few come late and together."""
        bodies = find_bodies(foreground, max(SMALLEST_HEIGHT_PX, len(foreground) / 8))
        self._tracks = [track for track in self._tracks if time_s - track.seen_s <= LOST_AFTER_S]
        for track in self._tracks:
            track.held = [seen for seen in track.held if time_s - seen.time_s <= LONGEST_HELD_S]
        alone = []
        self.moving = []
        for body, tracks in zip(bodies, self._claims(bodies, time_s), strict=True):
            if not tracks or any(time_s - track.moved_s < STILL_AFTER_S for track in tracks):
                self.moving.append(body.mask)
            if len(tracks) > 1:
                for track in tracks:
                    track.coast(body.box, time_s)
            elif tracks or not self._is_part_of_a_track(body):
                alone.append((self._follow(tracks[0] if tracks else None, body, time_s), body))
        present = frozenset(track.id for track in self._tracks if track.seen_s == time_s)
        return [
            seen
            for track, body in alone
            if _is_human(body) and (silhouette := align(body.mask)) and not silhouette.cut_off
            for seen in track.release(silhouette, present)
        ]

    def _claims(self, bodies: list[Body], time_s: float) -> list[list[_Track]]:
        """For each body, the tracks that expect to be there."""
        claims: list[list[_Track]] = [[] for _ in bodies]
        for track in sorted(self._tracks, key=lambda track: (not track.confirmed, -track.box.area)):
            expected = track.expected(time_s)
            shared = [expected.shared_area(body.box) for body in bodies]
            if not any(shared):
                continue
            rivals = claims[shared.index(max(shared))]
            if not rivals or track.confirmed or _is_apart(track, rivals[0]):
                rivals.append(track)
            else:  # It was a loose part of that body.
                self._tracks.remove(track)
        return claims

    def _is_part_of_a_track(self, body: Body) -> bool:
        return any(
            track.box.shared_area(body.box) > 0.8 * body.box.area
            and body.box.height < 0.7 * track.box.height
            for track in self._tracks
        )

    def _follow(self, track: _Track | None, body: Body, time_s: float) -> _Track:
        box = body.box
        at_the_side = box.left == 0 or box.right == body.mask.shape[1]
        patience_s = LONGEST_AT_THE_SIDE_S if at_the_side else LONGEST_HIDDEN_S
        if track and (track.first_whole is None or time_s - track.whole_s <= patience_s):
            track.follow(box, time_s)
            return track
        if track:
            self._tracks.remove(track)
        self._tracks.append(_Track(next(self._ids), box, time_s, time_s, time_s, rest=box))
        return self._tracks[-1]


def _is_apart(track: _Track, other: _Track) -> bool:
    """Whether a track that is not confirmed yet is somebody else, rather than a loose limb."""
    return track.box.height > 0.7 * other.box.height and (
        track.first_whole is not None or track.box.gaps(other.box)[0] > -track.box.width / 2
    )


def _is_human(body: Body) -> bool:
    height = body.box.height
    return body.box.width < WIDEST_BODY * height and body.area_px < BULKIEST_BODY * height**2


def _travel(start: Box, end: Box) -> float:
    """In body heights. Somebody who walks at the camera hardly shifts, but grows."""
    grown = min(end.bottom - start.bottom, end.height - start.height, key=abs)
    return max(abs(end.x - start.x), 2 * abs(grown)) / max(start.height, end.height)
