"""Pairs bodies with body-index images by time. They come from two readers, in either order."""

from collections import deque
from collections.abc import Iterator

from gaitway.arrays import Bytes
from gaitway_capture.kinect.readings import BodyReading, IndexReading

_SAME_TICK_S = 0.01
_TICKS_TO_WAIT = 4

Pair = tuple[BodyReading, Bytes | None]


class Pairing:
    """Gives each body reading back, in order, with the image of its own tick or with none."""

    def __init__(self, *, masks: bool) -> None:
        self._may_wait = _TICKS_TO_WAIT if masks else 0
        self._bodies: deque[BodyReading] = deque()
        self._images: deque[IndexReading] = deque(maxlen=2 * _TICKS_TO_WAIT)

    def add(self, reading: BodyReading | IndexReading) -> Iterator[Pair]:
        if isinstance(reading, BodyReading):
            self._bodies.append(reading)
        else:
            self._images.append(reading)
        while self._bodies and (
            len(self._bodies) > self._may_wait or self._image_of(self._bodies[0]) is not None
        ):
            yield self._oldest()

    def flush(self) -> Iterator[Pair]:
        while self._bodies:
            yield self._oldest()

    def _oldest(self) -> Pair:
        bodies = self._bodies.popleft()
        return bodies, self._image_of(bodies)

    def _image_of(self, bodies: BodyReading) -> Bytes | None:
        same = (each for each in self._images if abs(each.time_s - bodies.time_s) < _SAME_TICK_S)
        return next((each.slots for each in same), None)
