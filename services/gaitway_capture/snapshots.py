"""Chooses the moments at which a walker's snapshot is taken."""

from dataclasses import dataclass

from gaitway import limits
from gaitway.continuity import GAP_S
from gaitway.silhouette.boxes import Box
from gaitway.silhouette.tracking import TrackedFrame
from gaitway.streams.snapshots import to_jpeg
from gaitway.video.decoding import Picture

MARGIN = 0.08
"""What a snapshot shows around the body, in body heights."""

RETAKE_FROM = 1.15
"""A new snapshot is taken once the walker would be this many times as tall in it."""

RETAKE_S = 10.0
"""A new snapshot is also taken after this long, since the server cuts a long track into walks."""


@dataclass
class _Best:
    height_px: float
    taken_s: float
    seen_s: float


class Snapshots:
    """The tracker gives only walkers who are whole and apart from others. Of those frames, the
    largest shows most. Each better one is sent at once, since a walk may be closed at any time."""

    def __init__(self) -> None:
        self._best: dict[int, _Best] = {}

    def take(self, picture: Picture, frame: TrackedFrame) -> bytes | None:
        """Returns a JPEG if this frame shows its walker better than those before."""
        if frame.time_s != picture.time_s:
            return None
        # After a gap the server may start another walk, which needs a snapshot of its own.
        self._best = {n: b for n, b in self._best.items() if frame.time_s - b.seen_s < GAP_S}
        best = self._best.setdefault(frame.track, _Best(0, 0, 0))
        best.seen_s = frame.time_s
        body = Box.at(*frame.silhouette.box_px)
        crop = body.padded(MARGIN * body.height)
        height_px = min(crop.height, limits.SNAPSHOT_PX)
        if height_px < RETAKE_FROM * best.height_px and frame.time_s < best.taken_s + RETAKE_S:
            return None
        best.height_px, best.taken_s = height_px, frame.time_s
        return to_jpeg(picture.pixels()[crop.window()])
