"""Links detections of people into tracks, one for each walker. In doubt, a new track starts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import hypot, inf, log
from typing import Literal, Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from gaitway.arrays import Floats
from gaitway.silhouette.alignment import Silhouette, stack
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.gait import legs_move
from gaitway.walk import Masks

LOST_AFTER_S = 0.8
# Somebody who has been hidden for longer may be somebody else when they reappear.
LONGEST_HIDDEN_S = 1.5
# A misfit that passes this soon was a bad outline, and not somebody else.
LONGEST_MISFIT_S = 0.5
# Boxes that share this much of the smaller one spoil each other's outlines.
CROWDED_FROM = 0.2
# A detection may differ by this much from what its track expects: in place (body heights, and more
# for each second unseen), in height and bulk (as logarithms), and in colour (CIELAB units).
PLACE_TOLERANCE = 0.25
PLACE_TOLERANCE_PER_S = 0.3
HEIGHT_TOLERANCE = 0.25
BULK_TOLERANCE = 0.4
COLOUR_TOLERANCE = 22.0
# In units of those tolerances, the fit must be better by this much for each second hidden, and
# better by this margin than that of any other track.
STRICTER_PER_S = 0.3
RIVAL_MARGIN = 0.25
VELOCITY_SMOOTHING_S = 0.3
APPEARANCE_SMOOTHING_S = 1.0
# A track is a walker's once it has this many whole frames and has gone this many body heights.
FRAMES_TO_CONFIRM = 6
TRAVEL_TO_CONFIRM = 0.3
SHORTEST_STREAK = 3
LONGEST_HELD_S = 3.0

Flaw = Literal["cut-off", "hidden", "crowded", "small"]
"""Why the outline of somebody in view is left out."""


@dataclass(frozen=True, eq=False)
class Detection:
    """One person in one picture.

    box: around the whole body, also its hidden parts.
    colours: (3, 3), the CIELAB colours of the chest, the hips and the legs. A mask has none.
    is_still: nothing has moved, and this repeats the picture before.
    """

    box: Box
    silhouette: Silhouette
    flaw: Flaw | None = None
    colours: Floats = field(default_factory=lambda: np.zeros((3, 3)))
    is_still: bool = False

    @property
    def bulk(self) -> float:
        """The area of the outline at a standard height."""
        return float(self.silhouette.image.mean())


@dataclass(frozen=True)
class TrackedFrame:
    """One walker in one picture, whole and apart from the others."""

    track: int
    time_s: float
    silhouette: Silhouette


@dataclass(frozen=True, eq=False)
class _Estimate:
    """A constant-velocity model of a person, as of `time_s`."""

    time_s: float
    box: Box
    bulk: float
    colours: Floats
    velocity_px_s: tuple[float, float] = (0.0, 0.0)
    age_s: float = 0.0

    @classmethod
    def of(cls, detection: Detection, time_s: float) -> Self:
        return cls(time_s, detection.box, detection.bulk, detection.colours)

    def box_at(self, time_s: float) -> Box:
        return self.box.moved(*(speed * (time_s - self.time_s) for speed in self.velocity_px_s))

    def misfit(self, detection: Detection, time_s: float) -> float:
        """Returns 0 for exactly what is expected, and over 1 for somebody else."""
        expected, box = self.box_at(time_s), detection.box
        per_s = PLACE_TOLERANCE_PER_S if self.age_s else 1.0
        reach_px = expected.height * (PLACE_TOLERANCE + per_s * (time_s - self.time_s))
        return hypot(
            hypot(box.x - expected.x, box.y - expected.y) / reach_px,
            log(box.height / expected.height) / HEIGHT_TOLERANCE,
            log(detection.bulk / self.bulk) / BULK_TOLERANCE,
            np.linalg.norm(detection.colours - self.colours, axis=1).max() / COLOUR_TOLERANCE,
        )

    def updated(self, detection: Detection, time_s: float) -> "_Estimate":
        """Exponential smoothing, which is a plain mean until enough time has passed."""
        elapsed_s = max(time_s - self.time_s, 1e-3)
        age_s = self.age_s + elapsed_s
        gain = 1 / max(elapsed_s, min(age_s, VELOCITY_SMOOTHING_S))
        share = min(0.2, elapsed_s / min(age_s, APPEARANCE_SMOOTHING_S))
        expected, box, (across, down) = self.box_at(time_s), detection.box, self.velocity_px_s
        return _Estimate(
            time_s,
            box,
            self.bulk + share * (detection.bulk - self.bulk),
            self.colours + share * (detection.colours - self.colours),
            (across + gain * (box.x - expected.x), down + gain * (box.y - expected.y)),
            age_s,
        )


@dataclass(eq=False)
class _Track:
    """`latest` says where to look. It can slip onto somebody else while a body is not whole, so
    `whole`, which only whole bodies update, decides whether it is still the same person."""

    id: int
    latest: _Estimate
    whole: _Estimate | None = None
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
    """left_out: how many detections had each flaw."""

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
            others = unseen + [other.box for other in detections if other is not detection]
            is_crowded = any(detection.box.overlap(box) > CROWDED_FROM for box in others)
            if flaw := "crowded" if is_crowded else detection.flaw:
                self.left_out[flaw] += 1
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
                track = _Track(next(self._ids), _Estimate.of(detection, time_s))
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
            track.whole = _Estimate.of(detection, time_s)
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
