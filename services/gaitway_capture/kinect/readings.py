"""The values that the sensor's thread hands over. They hold no reference to the SDK's objects."""

from dataclasses import dataclass

from gaitway.arrays import Bytes, Floats


@dataclass(frozen=True, eq=False)
class TrackedBody:
    """slot: 0 to 5, the value of this body's pixels in the body-index image of the same tick."""

    slot: int
    tracking_id: str
    joints_m: Floats
    states: Bytes


@dataclass(frozen=True, eq=False)
class BodyReading:
    """The tracked bodies of one tick. An empty room gives these too, with no bodies."""

    time_s: float
    floor: tuple[float, float, float, float]
    bodies: tuple[TrackedBody, ...]


@dataclass(frozen=True, eq=False)
class IndexReading:
    """slots: (424, 512), the slot of the body that each pixel shows, or 255."""

    time_s: float
    slots: Bytes


@dataclass(frozen=True)
class ReadError:
    """An exception that pykinect2 would have hidden."""

    text: str


Reading = BodyReading | IndexReading | ReadError
