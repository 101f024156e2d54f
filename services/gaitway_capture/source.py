"""The interface through which the agent reads a Kinect, a video or a replay."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from gaitway.arrays import Bytes, Floats
from gaitway.crossing import LinePx
from gaitway.skeleton.trackers import SkeletonModel
from gaitway.streams.batch import Kind


@dataclass(frozen=True, eq=False)
class Frame:
    """One body at one instant, with a skeleton, a mask or both.

    track: the source's name for an unbroken track, such as the sensor's tracking id.
    joints_m: (25, 3), indexed by `Joint`. states: (25,) of `TrackingState`.
    mask: (64, 64), aligned. box_px: where it was in the picture.
    snapshot: a JPEG, if this frame shows the walker better than those before.
    """

    track: str
    joints_m: Floats | None = None
    states: Bytes | None = None
    mask: Bytes | None = None
    box_px: tuple[float, float, float, float] = (0, 0, 0, 0)
    snapshot: bytes | None = None


@dataclass(frozen=True, eq=False)
class Tick:
    """All that the sensor saw at one instant. An empty corridor gives ticks too, with no frames.

    time_s: on the sensor's own clock, which may jump when the sensor is opened again.
    ended: tracks that are certainly over, and so are never joined to another. A tracker that may
        merely have lost a body says nothing: the track then ends by its absence.
    """

    time_s: float
    frames: Sequence[Frame] = ()
    ended: Sequence[str] = ()
    skeleton: SkeletonModel = SkeletonModel.KINECT_V2
    floor: tuple[float, float, float, float] | None = None
    line_px: LinePx | None = None


@dataclass(frozen=True)
class SourceFault:
    """Why there are no ticks, in words for an operator. It holds until the next tick."""

    reason: str


class Source(Protocol):
    @property
    def kinds(self) -> Sequence[Kind]:
        """The kinds of frames that it gives."""

    @property
    def live(self) -> bool:
        """Whether ticks come in real time. The agent paces a recording, and may pause it."""

    def __iter__(self) -> Iterator[Tick | SourceFault]:
        """Blocks until the next tick or fault. Closing the iterator releases the device."""
