"""What the sensor's thread hands over: plain values, with nothing of the SDK's left in them."""

from dataclasses import dataclass

from gaitway.arrays import Bytes, Floats


@dataclass(frozen=True, eq=False)
class Body:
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
    bodies: tuple[Body, ...]


@dataclass(frozen=True, eq=False)
class IndexReading:
    """slots: (424, 512), the slot of the body that each pixel shows, or 255."""

    time_s: float
    slots: Bytes


@dataclass(frozen=True)
class Fault:
    """An exception that pykinect2 would have hidden."""

    text: str


Reading = BodyReading | IndexReading | Fault
