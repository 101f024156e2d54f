"""Links detections of people into tracks, one for each walker. In doubt, a new track starts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import hypot, inf

import numpy as np
from scipy.optimize import linear_sum_assignment

from gaitway.silhouette.alignment import Silhouette, stack
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.detections import Detection, Estimate, Flaw
from gaitway.silhouette.gait import legs_move
from gaitway.walk import Masks

LOST_AFTER_S = 0.8
# Somebody who has been hidden for longer may be somebody else when they reappear.
LONGEST_HIDDEN_S = 1.5
# A misfit that ends within this time was a bad outline, and not somebody else.
LONGEST_MISFIT_S = 0.5
# Boxes that share this much of the smaller one spoil each other's outlines.
CROWDED_FROM = 0.2
# To go on, a track needs a misfit under 1 less this much for each second that it was hidden, and
# lower by this margin than that of any other track.
STRICTER_PER_S = 0.3
RIVAL_MARGIN = 0.25
# A track is a walker's once it has this many whole frames and has gone this many body heights.
FRAMES_TO_CONFIRM = 6
TRAVEL_TO_CONFIRM = 0.3
SHORTEST_STREAK = 3
LONGEST_HELD_S = 3.0


@dataclass(frozen=True)
class TrackedFrame:
    """One walker in one picture, whole and apart from the others."""

    track: int
    time_s: float
    silhouette: Silhouette


@dataclass(eq=False)
class _Track:
    """`latest` says where to look. It can slip onto somebody else while a body is not whole, so
    `whole`, which only whole bodies update, decides whether it is still the same person."""

    id: int
    latest: Estimate
    whole: Estimate | None = None
    is_confirmed: bool = False
    held: list[TrackedFrame] = field(default_factory=list)
    streak: int = 0

    def break_streak(self) -> None:
        """Among spoilt frames, one or two that look whole are often not, or show somebody else."""
        if 0 < self.streak < SHORTEST_STREAK:
            del self.held[-self.streak :]
        self.streak = 0

    def release(self, frame: TrackedFrame) -> list[TrackedFrame]:
        """Frames are held back until several in a row are whole, and they show somebody walking."""
        self.held.append(frame)
        self.streak += 1
        if self.streak < SHORTEST_STREAK:
            return []
        self.is_confirmed = self.is_confirmed or _shows_walking(self.held)
        if not self.is_confirmed:
            return []
        released, self.held = self.held, []
        return released


class Tracker:
    """Follows people from picture to picture. `left_out` counts the detections with each flaw."""

    def __init__(self) -> None:
        self.left_out: Counter[Flaw] = Counter()
        self._ids = count(1)
        self._tracks: list[_Track] = []

    def expected(self, time_s: float) -> list[Box]:
        """Returns where each person should be, those seen last first."""
        tracks = sorted(self._alive(time_s), key=lambda track: -track.latest.time_s)
        return [track.latest.box_at(time_s) for track in tracks]

    def in_view(self) -> set[int]:
        return {track.id for track in self._tracks if track.is_confirmed}

    def held_from_s(self) -> float:
        """No frame from before this time is still to come."""
        return min((track.held[0].time_s for track in self._tracks if track.held), default=inf)

    def end_tracks(self) -> None:
        self._tracks = []

    def update(self, time_s: float, detections: Sequence[Detection]) -> list[TrackedFrame]:
        """Each track's frames come in order, though its first few come late and together."""
        self._tracks = self._alive(time_s)
        for track in self._tracks:
            track.held = [each for each in track.held if time_s - each.time_s <= LONGEST_HELD_S]
        owners = self._assign(time_s, detections)
        unseen = [t.latest.box_at(time_s) for t in self._tracks if t.whole and t not in owners]
        whole = []
        for track, detection in zip(owners, detections, strict=True):
            if detection.is_ignored:
                continue
            others = unseen + [other.box for other in detections if other is not detection]
            is_crowded = any(detection.box.overlap(box) > CROWDED_FROM for box in others)
            if flaw := "crowded" if is_crowded else detection.flaw:
                self.left_out[flaw] += not detection.is_still
                if flaw in ("crowded", "hidden"):
                    track.break_streak()
            else:
                whole.append((track, detection, self._is_same(track, detection, time_s)))
        return [frame for each in whole for frame in self._extend(*each, time_s)]

    def _alive(self, time_s: float) -> list[_Track]:
        return [track for track in self._tracks if time_s - track.latest.time_s <= LOST_AFTER_S]

    def _assign(self, time_s: float, detections: Sequence[Detection]) -> list[_Track]:
        """Returns each detection's track, by the Hungarian method on the distances between them."""
        expected = [track.latest.box_at(time_s) for track in self._tracks]
        distances = np.array([[_distance(d.box, box) for box in expected] for d in detections])
        distances = distances.reshape(len(detections), len(expected)).clip(max=1)
        pairs = dict(np.transpose(linear_sum_assignment(distances)).tolist())
        owners = []
        for row, detection in enumerate(detections):
            if row in pairs and distances[row, pairs[row]] < 1:
                track = self._tracks[pairs[row]]
                track.latest = track.latest.updated(detection, time_s)
            else:
                track = _Track(next(self._ids), Estimate.of(detection, time_s))
                self._tracks.append(track)
            owners.append(track)
        return owners

    def _is_same(self, track: _Track, detection: Detection, time_s: float) -> bool:
        if track.whole is None or (hidden_s := time_s - track.whole.time_s) > LONGEST_HIDDEN_S:
            return False
        misfit = track.whole.misfit(detection, time_s)
        rivals = [
            other.whole.misfit(detection, time_s)
            for other in self._tracks
            if other is not track and other.whole and time_s - other.whole.time_s < LONGEST_HIDDEN_S
        ]
        return misfit < min(1 - STRICTER_PER_S * hidden_s, min(rivals, default=inf) - RIVAL_MARGIN)

    def _extend(
        self, track: _Track, detection: Detection, is_same: bool, time_s: float
    ) -> list[TrackedFrame]:
        if track.whole and is_same:
            track.whole = track.whole.updated(detection, time_s)
        elif track.whole and time_s - track.whole.time_s < LONGEST_MISFIT_S:
            self.left_out["hidden"] += 1
            track.break_streak()
            return []
        else:
            track.id, track.is_confirmed, track.held, track.streak = next(self._ids), False, [], 0
            track.whole = Estimate.of(detection, time_s)
        if detection.is_still:
            return []
        return track.release(TrackedFrame(track.id, time_s, detection.silhouette))


def passes_among(frames: Iterable[TrackedFrame]) -> list[list[TrackedFrame]]:
    """Groups frames by their track. The tracks are in the order in which they start."""
    tracks = defaultdict(list)
    for frame in frames:
        tracks[frame.track].append(frame)
    return sorted(tracks.values(), key=lambda track: (track[0].time_s, track[0].track))


def masks_of(frames: Sequence[TrackedFrame]) -> Masks:
    return stack([frame.time_s for frame in frames], [frame.silhouette for frame in frames])


def _distance(box: Box, other: Box) -> float:
    """Returns 1 for boxes whose centres are half a body's height apart."""
    return 2 * hypot(box.x - other.x, box.y - other.y) / max(box.height, other.height)


def _shows_walking(frames: Sequence[TrackedFrame]) -> bool:
    """Somebody who walks at the camera hardly shifts, but grows. Somebody far away, or whom the
    camera follows, only moves their legs."""
    if len(frames) < FRAMES_TO_CONFIRM:
        return False
    first, last = (Box.at(*frames[end].silhouette.box_px) for end in (0, -1))
    grown_px = min(last.height - first.height, 2 * (last.bottom - first.bottom), key=abs)
    if hypot(last.x - first.x, last.y - first.y, 2 * grown_px) > TRAVEL_TO_CONFIRM * last.height:
        return True
    return frames[-1].time_s - frames[0].time_s > 1.5 and bool(
        legs_move(masks_of(frames)).mean() > 0.8
    )
